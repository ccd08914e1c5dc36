import type { Snapshot } from '../core/events.ts';
import type { Stretch } from '../core/stretches.ts';
import { hasSameWork } from '../core/verdict/inner-tests.ts';
import { type Item, languageOf, outline } from './additions/outline.ts';
import { type Hunk, hunksOf, linesOf } from './hunks.ts';
import { isDocumentation, isTest } from './kinds.ts';
import type { Difference, Store } from './store.ts';

/** Files beyond so many are not taken apart, nor is one that is longer or has more hunks. */
const MAX_FILES = 30;
const MAX_BYTES = 300_000;
const MAX_HUNKS = 30;
/** Hunks with no more lines between them are mostly one edit, and half of it would not parse. */
const NEAR = 2;
const HASH_COMMENTS = /\.(sh|bash|rb|pl|r|exs?|ya?ml|toml|ini|cfg|conf|tf)$/i;

/** The changes to source files that can alter what the code does, so neither comments nor layout nor a mere move. */
export async function stretchesOf(store: Store, differences: Difference[]): Promise<Stretch[]> {
  const added = new Set(differences.map(({ before, after }) => !before && after?.id));
  const files = differences.filter(
    ({ path, before, after }) => !isDocumentation(path) && (after || !added.has(before?.id)),
  );
  const stretches: Stretch[] = [];
  for (const [i, file] of files.entries())
    stretches.push(...(i < MAX_FILES ? await stretchesIn(store, file) : [{ path: file.path }]));
  return stretches;
}

/** Whether only documentation, comments and layout differ. */
export async function areInert(store: Store, differences: Difference[]): Promise<boolean> {
  for (const { path, before, after } of differences.filter((file) => !isDocumentation(file.path))) {
    // Even an empty file can have an effect, as `__init__.py` has.
    if (before?.mode !== after?.mode && !isTest(path)) return false;
    const contents = await store.read([after ?? [], before ?? []].flat());
    if (contents.some(({ length }) => length > MAX_BYTES)) return false;
    const [text = '', other = ''] = contents.map((content) => content.toString('latin1'));
    if (meaningOf(path, text) !== meaningOf(path, other)) return false;
  }
  return true;
}

/** `snapshot` with these stretches of one file as they are in `baseline`. */
export async function without(
  store: Store,
  baseline: Snapshot,
  snapshot: Snapshot,
  taken: Stretch[],
): Promise<Snapshot> {
  const file = (await store.diff(baseline, snapshot)).find(({ path }) => path === taken[0]?.path) as Difference;
  const { path, before, after } = file;
  if (!before || !after || taken.some(({ lines }) => !lines)) return store.write(snapshot, [{ path, blob: before }]);
  const isTaken = (hunk: Hunk): boolean => {
    const [first, last] = rangeOf(hunk);
    return taken.some(({ lines: [from, to] = [0, 0] }) => from <= first && last <= to);
  };
  const hunks = (await hunksOf(store, after, before))?.filter(isTaken) ?? [];
  const text = applied(linesOf(...(await store.read([after]))), hunks);
  return store.write(snapshot, [{ path, blob: await store.put(Buffer.from(text, 'latin1'), after.mode) }]);
}

async function stretchesIn(store: Store, { path, before, after }: Difference): Promise<Stretch[]> {
  const contents = await store.read([after ?? [], before ?? []].flat());
  if (contents.some(({ length }) => length > MAX_BYTES) || (before && after && before.mode !== after.mode))
    return [{ path }];
  const [text = '', other = ''] = contents.map((content) => content.toString('latin1'));
  const meaning = meaningOf(path, text);
  const isInert = (variant: string): boolean => meaningOf(path, variant) === meaning || hasSameWork(text, variant);
  if (isInert(other)) return [];
  const hunks = before && after && (await hunksOf(store, after, before));
  if (!hunks || hunks.length > MAX_HUNKS) return [{ path }];

  const lines = linesOf(contents[0]);
  const ranges: [number, number][] = [];
  for (const [first, last] of hunks.filter((hunk) => !isInert(applied(lines, [hunk]))).map(rangeOf)) {
    const previous = ranges.at(-1);
    if (previous && first - previous[1] <= NEAR + 1) previous[1] = last;
    else ranges.push([first, last]);
  }
  // Each hunk may be idle alone, and not all of them together.
  return ranges.length > 0 ? ranges.map((range) => ({ path, lines: range })) : [{ path }];
}

/** Equal for two texts that differ only in comments, docstrings and blank lines. */
function meaningOf(path: string, text: string): string {
  const language = languageOf(path);
  if (!language) {
    const idle = HASH_COMMENTS.test(path) ? /^\s*(#(?!!).*\s*)?$/ : /^\s*$/;
    return text
      .split('\n')
      .filter((line) => !idle.test(line))
      .join('\n');
  }
  const isDocstring = ([first, second]: Item): boolean =>
    language === 'python' && second === undefined && typeof first === 'string' && first.startsWith('"""');
  const shape = JSON.stringify({ items: outline(text, language) }, (key, value) =>
    key === 'items' ? (value as Item[]).filter((item) => !isDocstring(item)) : value,
  );
  // An outline leaves this word out.
  return `${shape}${text.match(/\basync\s*(function\b|\(|\w+\s*(\(|=>))/g)?.length}`;
}

function rangeOf({ start, end }: Hunk): [number, number] {
  return [Math.max(1, Math.min(start + 1, end)), Math.max(1, end)];
}

function applied(lines: string[], hunks: Hunk[]): string {
  const parts = hunks.flatMap((hunk, i) => [lines.slice(hunks[i - 1]?.end ?? 0, hunk.start), hunk.lines]);
  return [...parts, lines.slice(hunks.at(-1)?.end ?? 0)].flat().join('');
}
