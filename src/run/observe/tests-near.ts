import type { Snapshot } from '../../core/events.ts';
import { nearestTests } from '../../core/verdict/signs/nearest.ts';
import type { TestText } from '../../core/verdict/signs/sign.ts';
import { isTest } from '../../workspace/kinds.ts';
import type { Blob, Store } from '../../workspace/store.ts';

const MAX_BYTES = 2 ** 20;

export async function testsNear(store: Store, snapshot: Snapshot, paths: string[]): Promise<TestText[]> {
  const files = await store.files(snapshot);
  const tests = [...files.keys()].filter((file) => isTest(file));
  const near = nearestTests(tests, paths);
  const contents = await store.read(near.map((path) => files.get(path) as Blob));
  return near.map((path, i) => ({ path, text: contents[i]?.toString('utf8', 0, MAX_BYTES) ?? '' }));
}
