import { isTest } from '../kinds.ts';
import type { Difference } from '../store.ts';
import { type Clues, partsOf, saturated, stemOf, wordsOf } from './clues.ts';

/** Beside the words inside a test file, what its name and its place count for. */
const WEIGHTS = { changed: 1000, stem: 10, name: 1 };

interface TestFile {
  path: string;
  length: number;
  /** How often it has each clue. */
  counts: Map<string, number>;
  nameParts: Set<string>;
}

function testFileOf(file: string, text: string, clues: Clues): TestFile {
  const counts = new Map<string, number>();
  for (const word of wordsOf(text)) if (clues.has(word)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return { path: file, length: text.length, counts, nameParts: new Set(partsOf(file.replace(/\.\w+$/, ''))) };
}

/** How much each test file, given with its text, has to do with a change. */
export function fileScores(texts: Map<string, string>, clues: Clues, changed: Difference[]): Map<string, number> {
  const tests = [...texts].map(([file, text]) => testFileOf(file, text, clues));
  const scores = new Map<string, number>();
  const usualLength = tests.reduce((sum, { length }) => sum + length, 1) / tests.length;
  /** Shares out a clue's weight. The fewer files have it, the more each gets. */
  const credit = (weight: number, strengthIn: (test: TestFile) => number): void => {
    const holders = tests.filter((test) => strengthIn(test) > 0);
    const rarity = Math.log((tests.length + 1) / holders.length) ** 2;
    for (const test of holders)
      scores.set(test.path, (scores.get(test.path) ?? 0) + weight * rarity * strengthIn(test));
  };
  for (const [word, weight] of clues) {
    credit(weight, ({ counts, length }) => saturated(counts.get(word) ?? 0, length / usualLength));
    const parts = partsOf(word);
    for (const part of parts) credit((WEIGHTS.name * weight) / parts.length, (test) => +test.nameParts.has(part));
  }
  const paths = new Set(changed.map(({ path: file }) => file));
  const stems = new Set([...paths].map(subjectOf));
  credit(WEIGHTS.changed, (test) => +(paths.has(test.path) && isTest(test.path)));
  credit(WEIGHTS.stem, (test) => +stems.has(subjectOf(test.path)));
  return scores;
}

/** The same for `date-time.ts` and `test_date_time.py`. */
function subjectOf(file: string): string {
  return partsOf(stemOf(file))
    .filter((part) => part !== 'test' && part !== 'spec')
    .join('');
}
