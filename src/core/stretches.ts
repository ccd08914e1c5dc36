import { groupBy } from './groups.ts';

/** A stretch of a source file that the work has changed. Without `lines`, it is the whole file. */
export interface Stretch {
  path: string;
  /** The first and the last, counted from 1. Where lines were only removed, the one before them. */
  lines?: [number, number];
}

export interface TakeBacks {
  /** Null where no test could tell. */
  untested: Stretch[] | null;
  /** What there was no time for. */
  untried: Stretch[];
}

export const NOT_LOOKED: TakeBacks = { untested: null, untried: [] };

/** "src/a.js:3, 7-9", one for each file. */
export function placesOf(stretches: Stretch[]): string[] {
  const range = ({ lines = [] }: { lines?: number[] }): string => [...new Set(lines)].join('-');
  return Array.from(
    groupBy(stretches, ({ path }) => path),
    ([path, all]) => (all[0]?.lines ? `${path}:${all.map(range).join(',')}` : path),
  );
}
