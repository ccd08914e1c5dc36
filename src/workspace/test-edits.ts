import { hasSameWork, testsInside, withOldTests } from '../core/verdict/inner-tests.ts';
import { onlyAdds } from './additions/additions.ts';
import { LINK } from './import.ts';
import { isTest } from './kinds.ts';
import type { Difference, Store } from './store.ts';

const EXECUTABLE = '100755';

/** An edit to a file that had tests. */
export interface TestEdit extends Difference {
  /** It takes nothing away from them. */
  isAddition: boolean;
  /** They lie inside a source file. */
  isInner: boolean;
  /** For those: the file with its new work, and its tests as they were. */
  withOldTests?: string;
}

/** What `changes` do to old tests: in test files, and inside the Rust files among the `sources`. */
export async function testEdits(store: Store, tests: Difference[], sources: Difference[]): Promise<TestEdit[]> {
  const inner = new Set(sources.filter(({ path }) => path.endsWith('.rs')));
  const changed = [...tests, ...inner].filter(
    ({ before, after }) => before && (before.id !== after?.id || before.mode !== after.mode),
  );
  const blobs = changed.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const contents = await store.read(blobs);
  const texts = new Map(blobs.map(({ id }, i) => [id, String(contents[i])]));

  return changed.flatMap((change) => {
    const { path, before, after } = change;
    const [old = '', now = ''] = [before, after].map((blob) => blob && texts.get(blob.id));
    // Some editors and disks make a file executable, which takes nothing away. To undo that might.
    const isFile = before?.mode !== LINK && (after?.mode === before?.mode || after?.mode === EXECUTABLE);
    if (!inner.has(change)) return { ...change, isInner: false, isAddition: isFile && onlyAdds(path, old, now) };
    const [was, is] = [testsInside(old), testsInside(now)];
    if (!was || was === is) return [];
    return { ...change, isInner: true, isAddition: onlyAdds(path, was, is), withOldTests: withOldTests(old, now) };
  });
}

/** Whether all of some changes are to test files, or to the tests inside Rust files. */
export async function areAllTests(store: Store, changes: Difference[]): Promise<boolean> {
  const others = changes.filter(({ path }) => !isTest(path));
  const pairs = others.flatMap(({ path, before, after }) =>
    before && after && path.endsWith('.rs') ? [before, after] : [],
  );
  if (pairs.length < 2 * others.length) return false;
  const texts = (await store.read(pairs)).map(String);
  return others.every((_, i) => hasSameWork(texts[2 * i] ?? '', texts[2 * i + 1] ?? ''));
}
