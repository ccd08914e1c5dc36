export type Query = Partial<Record<string, string>>;

/** A part of a long list. */
export interface Page<T> {
  rows: T[];
  /** From 0. */
  page: number;
  size: number;
  total: number;
}

/** A page that does not exist gives the nearest that does. */
export function pageOf<T, Shown>(
  all: T[],
  wanted: string | undefined,
  size: number,
  show: (row: T) => Shown,
): Page<Shown> {
  const page = Math.max(0, Math.min(Math.trunc(Number(wanted)) || 0, Math.ceil(all.length / size) - 1));
  return { rows: all.slice(page * size, (page + 1) * size).map(show), page, size, total: all.length };
}

/** Whether a text has what was typed into a search box. */
export function isFound(text: string, { find = '' }: Query): boolean {
  return text.toLowerCase().includes(find.trim().toLowerCase());
}
