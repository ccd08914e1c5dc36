import fs from 'node:fs';
import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { tried } from '../system/errors.ts';
import { entriesIn, isWithin, lstat, outermost, parents, real, remove } from '../system/files.ts';
import { entriesOf, isFolder, may } from '../system/sandbox/mounts.ts';
import { smallText } from './home/folders.ts';
import { grep } from './searches.ts';
import type { Store } from './store.ts';

const CODE =
  '*.js *.jsx *.cjs *.mjs *.ts *.tsx *.cts *.mts *.py *.rb *.php *.go *.rs *.c *.cc *.cpp *.h *.java *.sh *Makefile';
/** `../../a/b`, or the same as the arguments of a `join`. */
const UPWARDS = `(\\.\\.(/|['"], *['"]))+[[:alnum:]_@][[:alnum:]_@./-]*`;
/** Above these lie the folders of other runs. */
const MAX_LEVELS = 2;
/** What a slot holds itself, two levels above a copy. */
const OF_A_SLOT =
  /^(maker|trial|confirm|holdout|setup|checker|action|candidate|council|probe|settings|shared|lock|claim)\b/;
const OF_A_PACKAGE = /\/(\.git|package\.json|pyproject\.toml|Cargo\.toml|go\.mod)$/;
const MAX_COPIED_FILES = 100_000;
const MAX_COPIED_BYTES = 1024 ** 3;

/** What the project's code names beside the project, by a relative path. Only the user's own files count. */
export async function namedInCode(project: string, store: Store, baseline: Snapshot): Promise<string[]> {
  const beside = new Set(aboveOf(project).flatMap((folder) => entriesIn(folder).map(({ name }) => stem(name))));
  const rows = await grep(store, 'upwards', ['-IoEz', UPWARDS, baseline, '--', ...CODE.split(' ')]);
  const places = rows.flatMap((row) => {
    const [file = '', written = ''] = row.slice(baseline.length + 1).split('\0');
    const word = written.replace(/['"], *['"]/g, '/');
    if (!beside.has(stem(word.replace(/^(\.\.\/)+/, '').split('/')[0] ?? ''))) return [];
    // A module is named from its file, and data often from where the tests start.
    const place = [path.dirname(file), ''].map((from) => existing(path.resolve(project, from, word))).find(Boolean);
    const whole = place && wholeOf(project, place);
    return whole && smallText(path.join(project, file)).includes(written) ? whole : [];
  });
  return [...new Set(places)];
}

/** Those of `places` that a copy can have at the same relative path, each as that path. */
export function withinReach(project: string, places: string[]): string[] {
  const fits = (file: string): boolean =>
    topOf(project, path.resolve(project, file)) !== undefined &&
    !(file.startsWith('../../') && OF_A_SLOT.test(file.slice(6)));
  return outermost(places)
    .map((place) => path.relative(project, place))
    .filter(fits);
}

/** An earlier run may have left a link above a sibling's place. Whatever is written through it hits the user's own files. */
export function clearWayTo(dir: string, file: string): void {
  for (const folder of parents(file).filter((one) => path.basename(one) !== '..')) {
    if (lstat(path.join(dir, folder))?.isDirectory() === false) remove(path.join(dir, folder));
  }
}

/** Makes a link beside a copy, for a sibling that is not copied. */
export function linkSibling(project: string, dir: string, file: string): void {
  const link = path.join(dir, file);
  remove(link);
  fs.mkdirSync(path.dirname(link), { recursive: true });
  fs.symlinkSync(path.resolve(project, file), link);
}

/** Whether it is small enough, and can all be read. */
export function canCopy(place: string): boolean {
  const queue = [real(place) ?? place];
  let bytes = 0;
  for (const file of queue) {
    const stat = tried(() => lstat(file));
    bytes += stat?.size ?? 0;
    if (bytes > MAX_COPIED_BYTES || queue.length > MAX_COPIED_FILES) return false;
    if (!stat?.isSymbolicLink() && !may(file, fs.constants.R_OK)) return false;
    if (stat?.isDirectory()) for (const { name } of entriesIn(file)) if (name !== '.git') queue.push(`${file}/${name}`);
  }
  return true;
}

/** The system's own folders are nobody's siblings, though a test of path traversal may name them. */
function aboveOf(project: string): string[] {
  const levels = Array.from({ length: MAX_LEVELS }, (_, i) => path.resolve(project, '../'.repeat(i + 1)));
  return levels.filter((folder) => !/^\/(usr(\/local)?|var)?$/.test(folder));
}

/** The sibling that a path leads into, since one file of it needs the others. */
function wholeOf(project: string, place: string): string | undefined {
  const top = topOf(project, place);
  if (!top || path.dirname(top) === path.dirname(project)) return top;
  // Further up, that may be a folder of many projects.
  const folders = [...parents(place), place].filter((one) => isWithin(top, one) && isFolder(one));
  return folders.find((one) => entriesOf(one).some((file) => OF_A_PACKAGE.test(file))) ?? folders.at(-1) ?? place;
}

/** The entry of a folder above the project that a path leads into. */
function topOf(project: string, place: string): string | undefined {
  const above = aboveOf(project).find((folder) => isWithin(folder, place));
  const top = above && path.join(above, path.relative(above, place).split('/')[0] ?? '');
  return top && !isWithin(top, project) ? top : undefined;
}

/** A module is named without its ending. */
function existing(place: string): string | undefined {
  return real(place) ? place : entriesOf(path.dirname(place)).find((file) => stem(file) === place);
}

function stem(name: string): string {
  return name.replace(/(?<=[^/])\.\w+$/, '');
}
