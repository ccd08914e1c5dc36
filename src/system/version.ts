/** Filled in from package.json when the bundle is built. */
declare const PAWL_VERSION: string;

export const VERSION: string = PAWL_VERSION;
