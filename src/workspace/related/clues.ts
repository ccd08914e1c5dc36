import path from 'node:path';

/** Words that a test of some change would use, each with how telling it is. */
export type Clues = Map<string, number>;

/** A file's lines, and the numbers of those that matter. */
export interface Marked {
  path: string;
  lines: string[];
  marks: number[];
}

const WEIGHTS = { definition: 3, file: 2, word: 1 };
/** What is left of a clue's weight in the code that uses it. */
const FADING = 0.4;
const HOPS = 2;
const MAX_MARKS = 200;

const DEFINITIONS = [
  /\b(?:def|fn|fun|func|function\*?|class|struct|enum|trait|interface|type) +(?:\([^)]*\) *)?(\w+)/,
  /(\w+) *[=:] *(?:async *)?(?:function\b|\([^()]*\) *=>|\w+ *=>)/,
  /^(?:export +)?(?:const|let|var) +(\w+)/,
  /^\s*(?!(?:if|for|while|switch|catch|return|else|match)\b)(?:[\w<>[\]*]+ +)*[#*]?(\w+)\([^;]*\{\s*$/,
];

export function wordsOf(text: string): string[] {
  return text.match(/[A-Za-z]\w{2,}/g) ?? [];
}

/** `parseHTTPDates` has `parse`, `http` and `date`. */
export function partsOf(name: string): string[] {
  const parts = name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [];
  return parts.map((part) => part.toLowerCase().replace(/(?<=...)s$/, ''));
}

/** The tenth mention says less than the first, and one in a long file less than one in a short file. */
export function saturated(count: number, relativeLength: number): number {
  return count / (count + 0.5 + 1.5 * relativeLength);
}

/** What other files call this one. */
export function stemOf(file: string): string {
  const name = path.posix.basename(file).replace(/(?<=.)\..*/, '');
  return /^(index|mod|lib|main|__init__)$/.test(name) ? path.posix.basename(path.posix.dirname(file)) : name;
}

/** The clues in the changed lines, and more faintly those in the code nearby that uses what changed. */
export function cluesOf(changes: Marked[], nearby: Omit<Marked, 'marks'>[]): Clues {
  const clues: Clues = new Map();
  const note = (word: string, weight: number): void => void clues.set(word, Math.max(weight, clues.get(word) ?? 0));
  for (const { lines, marks } of changes)
    for (const word of marks.flatMap((mark) => wordsOf(lines[mark] ?? ''))) note(word, WEIGHTS.word);

  let reached = changes;
  for (let hop = 0; hop <= HOPS; hop++) {
    const defined = reached.flatMap(definitionsAround);
    const stems = reached.map((file) => stemOf(file.path));
    for (const name of defined) note(name, WEIGHTS.definition * FADING ** hop);
    for (const stem of stems.flatMap(wordsOf)) note(stem, WEIGHTS.file * FADING ** hop);
    if (hop < HOPS) reached = usesOf(defined, stems, nearby);
  }
  return clues;
}

/** The lines that call one of `names`, or import one of `stems`. */
function usesOf(names: string[], stems: string[], files: Omit<Marked, 'marks'>[]): Marked[] {
  const anyOf = (words: string[]): string => [...new Set(words.flatMap(wordsOf))].join('|') || '(?!)';
  const use = new RegExp(`\\b_*(?:${anyOf(names)})\\(|\\b(?:import|from|require|use)\\b.*\\b(?:${anyOf(stems)})\\b`);
  return files
    .map((file) => ({ ...file, marks: file.lines.flatMap((line, index) => (use.test(line) ? index : [])) }))
    .filter(({ marks }) => marks.length > 0);
}

/** For each mark, the function that holds it: the nearest definition above that is indented less. */
function definitionsAround({ lines, marks }: Marked): string[] {
  return marks.slice(0, MAX_MARKS).flatMap((mark) => {
    let depth = Infinity;
    for (let index = mark; index >= 0 && depth > 0; index--) {
      const line = lines[index] ?? '';
      const indent = line.search(/\S/);
      // A closing bracket may end the parameters of the definition that is looked for.
      if (indent < 0 || indent >= depth || line[indent] === ')') continue;
      depth = indent;
      const name = DEFINITIONS.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);
      if (name) return wordsOf(name);
    }
    return [];
  });
}
