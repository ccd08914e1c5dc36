// These hold for the items of a command and the tasks of a plan alike.

export const MAX_ITEMS = 10_000;
/** Linux passes no longer variable to a program. */
export const MAX_ITEM_BYTES = 120_000;
export const MAX_LIST_BYTES = 32 * 1024 ** 2;
export const MAX_PLAN_BYTES = 1024 ** 2;
