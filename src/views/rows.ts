/** A label and what stands beside it. Views are rows of plain text, and the terminal lays them out. */
export type Row = [label: string, ...lines: string[]];

/** A row of those lines that there are. */
export function row(label: string, ...lines: (string | false | null | undefined)[]): Row {
  return [label, ...lines.flatMap((line) => line || [])];
}

/** The first lines, and how many more there are. */
export function atMost(lines: string[], most: number, rest = (n: number): string => `and ${n} more`): string[] {
  return lines.length > most ? [...lines.slice(0, most), rest(lines.length - most)] : lines;
}
