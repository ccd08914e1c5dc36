import { count, grouped } from '../core/words.ts';

interface Counted {
  path: string;
  change: string;
  added: number | null;
  removed: number | null;
}

/** "2 files, +14 -3". */
export function totalText(files: Counted[]): string {
  const sum = (side: 'added' | 'removed'): number => files.reduce((lines, file) => lines + (file[side] ?? 0), 0);
  return `${count(files.length, 'file')}, ${linesText({ added: sum('added'), removed: sum('removed') })}`;
}

/** A line for each file. The path comes last, so that a long one pushes nothing aside. */
export function statLines(files: Counted[]): string[] {
  const width = files.reduce((most, file) => Math.max(most, linesText(file).length), 0);
  return files.map((file) => `${file.change.padEnd(9)}${linesText(file).padEnd(width + 2)}${file.path}`);
}

function linesText({ added, removed }: Pick<Counted, 'added' | 'removed'>): string {
  return added === null || removed === null ? 'binary' : `+${grouped(added)} -${grouped(removed)}`;
}
