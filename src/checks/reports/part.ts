import fs from 'node:fs';
import path from 'node:path';
import { groupBy } from '../../core/groups.ts';
import type { Part } from '../../core/results.ts';
import { mayBeRenamed } from '../../core/verdict/renaming.ts';
import type { Site } from '../../system/site.ts';
import { rootsOf } from './identify.ts';

/** Beyond this, names would outgrow a command line or a pattern, and their files run whole. */
const MAX_NAMES = 1000;

/** A part, as the hooks read it. */
export interface Selection {
  roots: string[];
  /** For each file, the ids that are asked for without the file in front. None stands for the whole file. */
  files: Record<string, string[]>;
}

/** Nothing where a test has no file, since it could then be anywhere. */
export function selectionOf({ tests, wholeFiles }: Part, site: Site): Selection | undefined {
  if (tests.length === 0 || tests.some(({ file }) => !file)) return undefined;
  const files = [...groupBy(tests, ({ file }) => file ?? '')].map(([file, own]): [string, string[]] => {
    const start = `${file} > `;
    const isByName = own.every(({ id }) => id.startsWith(start) && !mayBeRenamed(id.slice(start.length)));
    const isWhole = wholeFiles || tests.length > MAX_NAMES || !isByName;
    return [file, isWhole ? [] : own.map(({ id }) => id.slice(start.length))];
  });
  return { roots: rootsOf(site), files: Object.fromEntries(files) };
}

/** A hook leaves a file in the log folder when it leaves out `tests`, or a stage of the command that is none. */
export function hasLeftOut(what: 'tests' | 'stage', logs: string): boolean {
  return fs.existsSync(path.join(logs, `left-out-${what}`));
}
