import { groupBy } from '../../core/groups.ts';
import type { Part } from '../../core/results.ts';
import { type Clues, type Marked, partsOf, saturated, wordsOf } from './clues.ts';
import { passagesOf, spellingsOf } from './passages.ts';

/** Beside a test's words, their parts and its name, which count for up to 1 each. */
const WEIGHTS = { changed: 1000, file: 0.5 };

export type Test = Part['tests'][number];

/** A file that holds tests. `score` is how much it has to do with the change, and `change` its own part in that. */
export interface TestSource {
  path: string;
  lines: string[];
  score: number;
  change?: Marked;
}

/** The code of a test, which the rows of a table share. */
interface Code {
  words: string[];
  fileScore: number;
  isChanged: boolean;
}

/** Tests that run together. */
interface Unit {
  ids: string[];
  names: string[];
  code: Code;
}

/** `sources` are the files behind each of the runner's. A test that nothing links to the change is left out. */
export function ranked(tests: Test[], sources: Map<string, TestSource[]>, clues: Clues): string[][] {
  const units = [...groupBy(tests, ({ file }) => file ?? '')].flatMap(([file, own]) =>
    unitsOf(file, own, sources.get(file) ?? []),
  );
  const scoreOf = scorerOf(units, clues);
  // Each further row of a table is less likely to find something, and what runs together costs more.
  const scored = [...groupBy(units, ({ code }) => code).values()].flatMap((rows) =>
    rows
      .toSorted((a, b) => scoreOf(b) - scoreOf(a))
      .map((unit, place) => ({ ids: unit.ids, score: scoreOf(unit) / Math.sqrt(place + 1) / unit.ids.length })),
  );
  return scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ ids }) => ids);
}

function scorerOf(units: Unit[], clues: Clues): (unit: Unit) => number {
  const parts: Clues = new Map();
  for (const [word, weight] of clues)
    for (const part of partsOf(word)) parts.set(part, Math.max(weight, parts.get(part) ?? 0));
  const codes = [...new Set(units.map(({ code }) => code))];
  const byWords = matches(codes, ({ words }) => words, clues);
  const byParts = matches(codes, ({ words }) => words.flatMap(partsOf), parts);
  const byName = matches(units, ({ names }) => names.flatMap(partsOf), parts);
  // A file counts by its place, since a changed one would outweigh all else.
  const fileScores = [...new Set(codes.map(({ fileScore }) => fileScore))].filter(Boolean).sort((a, b) => b - a);
  const byFile = new Map(fileScores.map((score, place) => [score, WEIGHTS.file / (place + 1)]));
  return (unit) => {
    const { code } = unit;
    const byPlace = (code.isChanged ? WEIGHTS.changed : 0) + (byFile.get(code.fileScore) ?? 0);
    return byPlace + byWords(code) + byParts(code) + byName(unit);
  };
}

function unitsOf(file: string, tests: Test[], sources: TestSource[]): Unit[] {
  const codes = new Map(sources.flatMap(codesIn));
  const fileScore = Math.max(0, ...sources.map(({ score }) => score));
  const namesOf = ({ id }: Test): string[] =>
    (id.startsWith(`${file} > `) ? id.slice(file.length + 3) : id).split(' > ');
  // Go runs a subtest only with its siblings.
  const isGo = sources.some(({ path }) => path.endsWith('.go'));
  return [...groupBy(tests, (test) => (isGo ? namesOf(test)[0] : test.id)).values()].map((together) => {
    const names = together.flatMap(namesOf);
    const code = spellingsOf(isGo ? names.slice(0, 1) : names)
      .map((name) => codes.get(name))
      .find(Boolean);
    return { ids: together.map(({ id }) => id), names, code: code ?? { words: [], fileScore, isChanged: false } };
  });
}

/** Namesakes count as one. */
function codesIn({ lines, score, change }: TestSource): [string, Code][] {
  const edited = change?.marks.filter((mark) => change.lines[mark]?.trim()) ?? [];
  const changed = passagesOf(change?.lines ?? []).filter(({ start, end = Infinity }) =>
    edited.some((mark) => mark >= start && mark < end),
  );
  return [...groupBy(passagesOf(lines), ({ name }) => name)].map(([name, passages]) => {
    const words = passages.flatMap(({ start, end }) => wordsOf(lines.slice(start, end).join('\n')));
    return [name, { words, fileScore: score, isChanged: changed.some((one) => one.name === name) }];
  });
}

/** How well the words of each item match the clues, from 0 to 1 for the best. The fewer have a clue, the more it counts. */
function matches<T>(items: T[], wordsIn: (item: T) => string[], clues: Clues): (item: T) => number {
  const texts = items.map((item) => ({ item, words: wordsIn(item) }));
  const usualLength = texts.reduce((sum, { words }) => sum + words.length, 1) / texts.length;
  const mentions = texts.flatMap(({ item, words }) =>
    [
      ...groupBy(
        words.filter((word) => clues.has(word)),
        (word) => word,
      ),
    ].map(([word, all]) => ({ item, word, strength: saturated(all.length, words.length / usualLength) })),
  );
  const scores = new Map<T, number>();
  let best = 0;
  for (const [word, holders] of groupBy(mentions, ({ word }) => word)) {
    const weight = (clues.get(word) ?? 0) * Math.log((items.length + 1) / holders.length) ** 2;
    for (const { item, strength } of holders) {
      const score = (scores.get(item) ?? 0) + weight * strength;
      scores.set(item, score);
      best = Math.max(best, score);
    }
  }
  return (item) => (scores.get(item) ?? 0) / (best || 1);
}
