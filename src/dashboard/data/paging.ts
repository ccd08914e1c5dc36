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
export function pageOf<T>(all: T[], wanted: string | undefined, size: number): Page<T> {
  const page = Math.max(0, Math.min(Math.trunc(Number(wanted)) || 0, Math.ceil(all.length / size) - 1));
  return { rows: all.slice(page * size, (page + 1) * size), page, size, total: all.length };
}

export function mapPage<T, U>(page: Page<T>, change: (row: T) => U): Page<U> {
  return { ...page, rows: page.rows.map(change) };
}

/** Whether a text has what was typed into a search box. */
export function isFound(text: string, { find = '' }: Query): boolean {
  return text.toLowerCase().includes(find.trim().toLowerCase());
}
