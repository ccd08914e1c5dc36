import type { Contract } from '../contract.ts';
import type { Scores } from '../verdict/scores.ts';
import type { Item } from './item.ts';

const ID = 'last review';
const TEXT = 'The last review of the whole plan';

/** A plan's last item. Its run starts from all the tasks' work, and needs a maker only if that falls short. */
export const LAST_REVIEW: Item = {
  id: ID,
  json: JSON.stringify({ id: ID, text: TEXT }),
  task: { text: TEXT, line: -1, isUntestable: false },
};

export function isLastReview(item: Item | undefined): boolean {
  return item?.id === ID && item.task?.line === -1;
}

/** The items that discovery found. */
export function foundAmong<T extends Item>(items: T[]): T[] {
  return items.filter((item) => !isLastReview(item));
}

/** What a task's run knows of its plan. */
export interface PlanSoFar {
  file: string;
  /** The plan's text, on either side of where the task begins. */
  before: string;
  after: string;
  /** The snapshot from before the first task. */
  first: string;
  /** Those had no tests, so whatever can be tested is the plan's own making. */
  isNewProject: boolean;
  lessons: string[];
  /** For the last review: how each task was done, and a diff of the tests and settings that tasks have amended. */
  account?: string[];
  amendments?: string;
  red?: Debt;
}

/** What earlier tasks have left failing, for a later one to mend. */
export interface Debt {
  names: string[];
  /** The results from before. A test that does not load can hide others, which must all come back. */
  green: Scores;
  /** An amendment since then may explain a test that is gone. */
  isAmended: boolean;
}

/** A task that `prove: true` does not bind: it may leave its tests red, or change nothing. */
export function isFreeTask({ contract, baseline }: { contract: Contract; baseline: { plan?: PlanSoFar } }): boolean {
  return baseline.plan !== undefined && !isLastReview(contract.item) && (contract.sentence === true || !contract.prove);
}

/** A last review that has the plan's own red tests to mend. They are its proof. */
export function mendsDebt({ contract, baseline }: { contract: Contract; baseline: { plan?: PlanSoFar } }): boolean {
  return isLastReview(contract.item) && baseline.plan?.red !== undefined;
}
