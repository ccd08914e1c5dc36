import type { Snapshot } from '../events.ts';
import type { Part } from '../results.ts';
import { type Asking, ask } from './observe.ts';
import { mayBeRenamed } from './renaming.ts';

type Test = Part['tests'][number];

/** Of a check's tests and of their files, the share that counts as near a change. */
const SHARE = 0.1;
/** To load a file takes longer than most tests do. So a few files are always allowed, and a few tests of the likeliest. */
const LEAST = { files: 5, tests: 5 };

export interface Edits {
  from: Snapshot;
  to: Snapshot;
  /** The paths that count, if not all. */
  only?: string[];
}

/** The tests that some edits are likeliest to break. `first` are taken in any case, and count towards the share. */
export function* likeliest<T extends Test>(tests: T[], { from, to, only }: Edits, first: T[] = []): Asking<T[]> {
  const byId = new Map(tests.filter(canBeAskedFor).map((test) => [test.id, test]));
  const mostFiles = Math.max(LEAST.files, SHARE * new Set(tests.map(({ file }) => file)).size);
  const chosen = new Set(first);
  const files = new Set<string | undefined>();
  for (const ids of yield* ask('related', from, to, [...byId.values()], only)) {
    const together = ids.flatMap((id) => byId.get(id) ?? []).filter((test) => !chosen.has(test));
    const file = together[0]?.file;
    if (together.length === 0 || (!files.has(file) && files.size >= mostFiles)) continue;
    const [likeliestFile = file] = files;
    const least = file === likeliestFile ? Math.min(LEAST.tests, tests.length / 2) : 0;
    if (chosen.size + together.length > Math.max(least, SHARE * tests.length)) continue;
    files.add(file);
    for (const test of together) chosen.add(test);
  }
  return tests.filter((test) => chosen.has(test));
}

/** A test that a runner may know by another name would bring its whole file. */
function canBeAskedFor({ id, file }: Test): boolean {
  return file !== undefined && !mayBeRenamed(id.slice(`${file} > `.length));
}
