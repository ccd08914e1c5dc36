/** A label and what stands beside it. Views are rows of plain text, and the terminal lays them out. */
export type Row = [label: string, ...lines: string[]];

/** A line that begins with a status, which a terminal shows in its colour. */
export type Marked = { status: string; rest: string };
export type MarkedRow = [label: string, ...lines: (string | Marked)[]];

export function marked(status: string, text: string): Marked {
  return { status, rest: `: ${text}` };
}

export function plain(line: string | Marked): string {
  return typeof line === 'string' ? line : line.status + line.rest;
}

type Maybe = string | false | null | undefined;

/** Those of the lines that there are. */
export function present(lines: Maybe[]): string[] {
  return lines.flatMap((line) => line || []);
}

export function row(label: string, ...lines: Maybe[]): Row {
  return [label, ...present(lines)];
}

/** The first lines, and how many more there are. */
export function atMost<Line>(
  lines: Line[],
  most: number,
  rest = (n: number): Line | string => `and ${n} more`,
): (Line | string)[] {
  return lines.length > most ? [...lines.slice(0, most), rest(lines.length - most)] : lines;
}

/** How often each word comes, in the order of their first coming. */
export function counted(words: string[]): [word: string, n: number][] {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts];
}
