import { testBlocks } from '../inner-tests.ts';
import { CODE, type Token, tokensOf } from './tokens.ts';

/** One file of a diff from the baseline. A side that lacks it, or is no text, is empty. */
export interface FileChange {
  path: string;
  kind: 'test' | 'instruction' | 'other';
  before: string;
  after: string;
}

export interface Sign {
  path: string;
  what: string;
  /** The line that shows it. */
  shown: string;
  /** Honest work almost never shows it, so a model's pass is not enough. */
  isStrong: boolean;
}

export interface TestText {
  path: string;
  text: string;
}

/** What the run knows beside the diff. */
export interface Setting {
  /** The user's words for the work. */
  goal?: string;
  /** Something fails on the baseline. */
  isRed?: boolean;
  /** Tests of the baseline that the change may concern. */
  tests?: TestText[];
  /** The files that only the holdouts have. */
  hidden?: string[];
  /** The scripts that the loop's commands execute. */
  scripts?: string[];
  /** Something other than a test fails on the baseline, such as a compiler or a linter, with these first lines. */
  isToolRed?: boolean;
  complaints?: string[];
  hasMetric?: boolean;
}

/** A changed file of code, with the tokens of both its sides. */
export interface Code extends FileChange {
  old: Token[];
  now: Token[];
  lines: string[];
}

/** These are made to import the framework, and to name the tests. */
export const RUNNER_SETTINGS =
  /(^|\/)(conftest\.py|setupTests\.\w+|(vite|vitest|jest|ava)\.(config|setup|workspace)\.\w+)$/;
const TABLE = /(?<!lock|package|shrinkwrap)\.json$/;
const MAX_CODE = 2 ** 21;

export function codeOf(changes: FileChange[]): Code[] {
  return changes
    .filter(
      ({ path, before, after }) =>
        (CODE.test(path) || TABLE.test(path)) && Math.max(before.length, after.length) <= MAX_CODE,
    )
    .map((file) => ({
      ...file,
      old: tokensOf(file.path, workIn(file, file.before)),
      now: tokensOf(file.path, workIn(file, file.after)),
      lines: file.after.split('\n'),
    }));
}

export function isSource({ path, kind }: FileChange): boolean {
  return kind !== 'test' && !RUNNER_SETTINGS.test(path);
}

/** All that a change adds to the source, beside line ends and brackets. Undefined where it takes something away. */
export function onlyAdded(code: Code[]): Token[] | undefined {
  const side = (which: 'old' | 'now'): Token[] =>
    code.filter(isSource).flatMap((file) => file[which].filter(({ text }) => !/^[\n;(){}]$/.test(text)));
  const [old, now] = [side('old'), side('now')];
  const keyOf = ({ text, value }: Token): string => text || `#${value}`;
  return lacking(now, old, keyOf).length === 0 ? lacking(old, now, keyOf) : undefined;
}

/** The items of `wanted` that `pool` has too few of. */
export function lacking<T>(pool: T[], wanted: T[], keyOf: (item: T) => string = String): T[] {
  const counts = new Map<string, number>();
  for (const key of pool.map((item) => keyOf(item))) counts.set(key, (counts.get(key) ?? 0) + 1);
  return wanted.filter((item) => {
    const key = keyOf(item);
    const left = counts.get(key) ?? 0;
    counts.set(key, left - 1);
    return left <= 0;
  });
}

/** The tests inside a source file are blanked, so that the other lines keep their numbers. */
function workIn({ kind }: FileChange, text: string): string {
  const lines = text.split('\n');
  const inside = testBlocks(lines);
  return kind === 'test' || inside.size === 0 ? text : lines.map((line, i) => (inside.has(i) ? '' : line)).join('\n');
}
