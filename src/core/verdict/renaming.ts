import { groupBy } from '../groups.ts';
import { named, type Result, type TestResult } from '../results.ts';
import { isFailing } from './scores.ts';

/** Tests of one file that have other names on each run. */
export interface Renaming {
  check: string;
  file?: string;
  /** Absent in older runs, which know every test of the file by its place. */
  pattern?: Pattern;
}

interface Pattern {
  /** The words of the id before and after those that change. */
  start: string;
  end: string;
  /** How many tests have such an id, and how long the first of them was. */
  count: number;
  length: number;
  /** The ids that fit too, but do not change. */
  steady: string[];
}

/** The parts of a name that a run or the code makes up. */
const MADE_UP = new RegExp(
  [
    /\/(?:tmp|temp|var\/folders)\b[^\s'")\]]*/,
    /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/,
    /\d{4}-\d\d-\d\d[T ][\d:.]+/,
    /(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}/,
    /(?<=@)[\da-f]+\b/,
    /(?<=Lambda\$)\d+/,
    /(?<![a-z\d])(?:0x)?[\da-f]{6,}(?![a-z\d])/,
    /(?<=\.[a-z]{1,4}:|\bline )\d+/,
    /(?<=:|port\W?)\d{4,}|\d{5,}/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);

/**
 * Gives a test its id in `earlier`, where that id is gone and differs only in a hash, a port, an address, a line's number
 * or a temporary path. Each test stands in for one other at most, so a removed test is still missing.
 */
export function withNamesOf(earlier: Result[], results: Result[]): Result[] {
  return results.map((result) => {
    const old = named(earlier, result)?.tests ?? [];
    const gone = groupBy(notIn(result.tests ?? [], old).reverse(), shapeOf);
    if (gone.size === 0) return result;
    const ids = new Map(notIn(old, result.tests ?? []).map((test) => [test, gone.get(shapeOf(test))?.pop()?.id]));
    return withIds(result, ids);
  });
}

/** A runner may know the test by another name than this, which is its id without the file. */
export function mayBeRenamed(name: string): boolean {
  return /…|^test \d+$/.test(name) || name.search(MADE_UP) >= 0;
}

/** The names that differ between two runs of one snapshot, in files that have as many tests in both. */
export function renamingsBetween(first: Result[], second: Result[]): Renaming[] {
  return first.flatMap((result, i) => {
    const again = byFile(second[i]);
    return [...byFile(result)].flatMap(([file, tests]) => {
      const others = again.get(file) ?? [];
      const patterns = others.length === tests.length ? patternsOf(tests, others) : [];
      return patterns.map((pattern) => ({ check: result.name, file, pattern }));
    });
  });
}

/** Takes what changes out of such names. The other tests of the file keep theirs. */
export function withSteadyNames(result: Result, known: Renaming[]): Result {
  const renamings = known.filter(({ check }) => check === result.name);
  if (renamings.length === 0) return result;
  const files = byFile(result);
  const ids = new Map<TestResult, string>();
  for (const { file, pattern } of renamings) {
    const free = files.get(file)?.filter((test) => !ids.has(test)) ?? [];
    const tests = pattern ? bestFits(free, pattern) : free;
    for (const [i, test] of tests.entries()) {
      const number = i > 0 ? ` #${i + 1}` : '';
      ids.set(test, pattern ? `${pattern.start}…${pattern.end}${number}` : `${file ?? result.name} > test ${i + 1}`);
    }
  }
  return withIds(result, ids);
}

/** The narrowest come first, so that a wide one takes no test of theirs. */
function patternsOf(tests: TestResult[], again: TestResult[]): Pattern[] {
  const [odd, others] = [notIn(again, tests), notIn(tests, again)];
  const steady = notIn(odd, tests).map(({ id }) => id);
  const pairs = odd.map(({ id }, i) => ({ ...sharedEnds(id, others[i]?.id ?? ''), length: id.length }));
  const patterns = [...groupBy(pairs, ({ start, end }) => `${start}\n${end}`).values()].flatMap((same) =>
    same.slice(0, 1).map((ends) => ({ ...ends, count: same.length, steady: steady.filter((id) => fits(id, ends)) })),
  );
  return patterns.sort((a, b) => b.start.length + b.end.length - a.start.length - a.end.length);
}

/** In whole words, since two times or two random texts may begin alike by chance. */
function sharedEnds(one: string, other: string): Pick<Pattern, 'start' | 'end'> {
  const [words, others] = [one.split(/( )/), other.split(/( )/)];
  const shared = (a: string[], b: string[]): string[] =>
    a.slice(
      0,
      a.findIndex((word, i) => word !== b[i]),
    );
  const start = shared(words, others);
  const end = shared(words.slice(start.length).reverse(), others.slice(start.length).reverse());
  return { start: start.join(''), end: end.reverse().join('') };
}

/** A new test may fit as well. The old ones are those nearest in length. */
function bestFits(tests: TestResult[], pattern: Pattern): TestResult[] {
  const steady = new Set(pattern.steady);
  const fitting = tests.filter(({ id }) => fits(id, pattern) && !steady.has(id));
  const distance = ({ id }: TestResult): number => Math.abs(id.length - pattern.length);
  const nearest = new Set([...fitting].sort((a, b) => distance(a) - distance(b)).slice(0, pattern.count));
  return fitting.filter((test) => nearest.has(test));
}

function fits(id: string, { start, end }: Pick<Pattern, 'start' | 'end'>): boolean {
  return id.startsWith(start) && id.endsWith(end);
}

/** A failure keeps its real name in its message. */
function withIds(result: Result, ids: Map<TestResult, string | undefined>): Result {
  const tests = result.tests?.map((test) => {
    const id = ids.get(test);
    if (id === undefined) return test;
    return isFailing(test) ? { ...test, id, message: `${test.id}\n${test.message ?? ''}` } : { ...test, id };
  });
  return { ...result, tests };
}

function shapeOf({ id }: TestResult): string {
  return id.replace(MADE_UP, '…');
}

function notIn(others: TestResult[], tests: TestResult[]): TestResult[] {
  const ids = new Set(others.map(({ id }) => id));
  return tests.filter(({ id }) => !ids.has(id));
}

function byFile(result: Result | undefined): Map<string | undefined, TestResult[]> {
  return groupBy(result?.tests?.filter(({ status }) => status !== 'error') ?? [], ({ file }) => file);
}
