import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { list, lstat, parents } from '../system/files.ts';
import { BUILT, possiblyNeeded } from './hint.ts';
import { IgnoreRules, isCache } from './ignore.ts';
import { isManifest } from './kinds.ts';
import type { Store } from './store.ts';

// A rule such as `data/` or `lib/` also swallows a maker's new source files. They are not judged, and not lost either.

/** A folder with more, or a larger file, is what some tool has written. */
const MAX_FILES = 200;
const MAX_BYTES = 8 * 1024 ** 2;
const GENERATED = /\.(py[co]|class|map|tsbuildinfo|lcov|prof|tmp|orig|rej|pid|sock)$|(^|\/)(node_modules|\.git)$/;

/** The files among a workspace's ignored paths that look like the maker's own work. `project` has none of them. */
export function ignoredWork(dir: string, ignored: string[], project: string): string[] {
  const filesIn = (file: string): string[] => {
    const stat = lstat(path.join(dir, file));
    if (!stat || GENERATED.test(file) || isCache(dir, file)) return [];
    if (stat.isFile()) return stat.size <= MAX_BYTES && !lstat(path.join(project, file)) ? [file] : [];
    const names = stat.isDirectory() && !path.basename(file).startsWith('.') ? list(path.join(dir, file)) : [];
    const found: string[] = [];
    for (const name of names) if (found.length <= MAX_FILES) found.push(...filesIn(`${file}/${name}`));
    return found;
  };
  const isAtTop = (file: string): boolean =>
    !file.includes('/') || list(path.join(dir, file, '..')).some((name) => isManifest(name));
  // `dist` beside a manifest is a build's, and `src/build` is not. Only a `lib` that the user has built is known to be one.
  const isBuilt = (file: string): boolean => {
    if (!BUILT.test(file) || path.extname(file)) return BUILT.test(file);
    return isAtTop(file) && (!/(^|\/)(lib|bin)$/.test(file) || lstat(path.join(project, file)) !== undefined);
  };
  // In the same way, `app/logs` may be a page of the product.
  const inner = ignored.filter((file) => /\/(logs?|coverage)$/.test(file) && !isAtTop(file));
  return [...possiblyNeeded(ignored), ...inner]
    .filter((file) => !isBuilt(file))
    .map((file) => possiblyNeeded(filesIn(file)))
    .filter((files) => files.length <= MAX_FILES)
    .flat()
    .slice(0, MAX_FILES);
}

/** Those of `files` that a change to an ignore file since `baseline` has let in. */
export async function unignored(
  store: Store,
  baseline: Snapshot,
  snapshot: Snapshot,
  files: string[],
): Promise<string[]> {
  const rulesAbove = (file: string): string[] =>
    ['', ...parents(file)].map((folder) => path.join(folder, '.gitignore'));
  const changed = new Set((await store.diff(baseline, snapshot)).map((change) => change.path));
  const concerned = files.filter((file) => rulesAbove(file).some((one) => changed.has(one)));
  if (concerned.length === 0) return [];

  const blobs = await store.files(snapshot);
  const outerFirst = [...new Set(concerned.flatMap(rulesAbove))].sort((a, b) => a.length - b.length);
  const rules = new IgnoreRules();
  for (const file of outerFirst) {
    const [text = ''] = await store.read([blobs.get(file) ?? []].flat());
    rules.add(String(text), parents(file).at(-1));
  }
  return concerned.filter((file) => !rules.ignores(file));
}
