import fs from 'node:fs';
import path from 'node:path';
import { groupBy } from '../../core/groups.ts';
import type { Part, Result } from '../../core/results.ts';
import { mayBeRenamed } from '../../core/verdict/renaming.ts';
import type { Site } from '../../system/site.ts';
import { rootsOf } from './identify.ts';
import type { Selection } from './install.ts';
import { logFolder } from './install.ts';

/** Beyond this, names would outgrow a command line or a pattern, and their files run whole. */
const MAX_NAMES = 1000;
/** tape reports as `tap`. Other TAP names no files, so no part is made of it. */
const SELECTING = ['node:test', 'jest', 'vitest', 'mocha', 'ava', 'uvu', 'tap', 'pytest', 'unittest', 'go', 'cargo'];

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

/** After a run: a hook leaves a file in the log folder when it leaves out tests, or another stage of the command. */
export function hasLeftOut(site: Site): boolean {
  return ['tests', 'stage'].some((one) => fs.existsSync(path.join(logFolder(site), `left-out-${one}`)));
}

export function canSelect(formats: string[] = []): boolean {
  return formats.some((format) => SELECTING.includes(format));
}

/** Stages were skipped for a runner that then ran whole, or one that failed may have kept asked tests from running. */
export function needsWholeRun({ isPartial, formats, tests = [], exit, cut }: Result, part: Part): boolean {
  if (!isPartial || cut) return false;
  const reported = new Set(tests.map(({ file }) => file));
  return !canSelect(formats) || (exit !== 0 && part.tests.some(({ file }) => !reported.has(file)));
}
