import type { Snapshot } from '../../core/events.ts';
import type { TestResult } from '../../core/results.ts';
import type { Place, Planted } from '../../core/verdict/observe.ts';
import { fields, GitError } from '../../system/git.ts';
import { type Language, languageOf } from '../additions/outline.ts';
import type { Store } from '../store.ts';
import { functionName } from './bodies.ts';
import { Mark, TestFile } from './text.ts';

const MAX_BYTES = 1_000_000;
/** A name that stands in more files than this says too little. */
const MAX_MATCHES = 20;
const SCRIPT = /\.([cm]?[jt]sx?|py)$/;
const SOURCES: Record<Language, string[]> = {
  js: ['*.ts', '*.tsx', '*.mts', '*.js', '*.jsx', '*.mjs', '*.cjs'],
  python: ['*.py'],
  go: ['*_test.go'],
  rust: ['*.rs'],
  c: ['*.java'],
};

type Test = Pick<TestResult, 'id' | 'file'>;

/** A throwaway snapshot in which these tests must fail, as far as their code can be found. */
export async function plantFailures(store: Store, snapshot: Snapshot, tests: Test[], place: Place): Promise<Planted> {
  const files = new TestFiles(store, snapshot);
  const own = tests.flatMap(({ file }) => (file && SCRIPT.test(file) && !/^(\/|\.\.\/)/.test(file) ? file : []));
  await files.load(own);
  const ids = new Set(tests.flatMap((test) => (files.choose(test.file, test) ? test.id : [])));

  // An inherited or compiled test is not in the file that its runner names, and some runners name none.
  const lost = tests.filter(({ id }) => !ids.has(id));
  const others = await search(store, snapshot, lost);
  await files.load(others);
  for (const test of lost) for (const path of others) if (files.choose(path, test)) ids.add(test.id);

  const mark = new Mark();
  return { snapshot: await files.write(place, mark), ids: [...ids], mark: mark.value };
}

class TestFiles {
  private readonly all = new Map<string, { file: TestFile; mode: string; isChosen?: boolean }>();

  constructor(
    private readonly store: Store,
    private readonly snapshot: Snapshot,
  ) {}

  async load(paths: string[]): Promise<void> {
    const wanted = [...new Set(paths)].filter((path) => !this.all.has(path));
    if (wanted.length === 0) return;
    const listing = await this.store.git(['--literal-pathspecs', 'ls-tree', '-lz', this.snapshot, '--', ...wanted]);
    const found = fields(listing).flatMap((row) => {
      const [, mode = '', id = '', size, path = ''] = row.match(/^(100\d+) blob (\w+) +(\d+)\t(.*)$/s) ?? [];
      return Number(size) <= MAX_BYTES ? { mode, id, path } : [];
    });
    const contents = await this.store.read(found);
    for (const [i, { path, mode }] of found.entries())
      this.all.set(path, { file: new TestFile(path, String(contents[i])), mode });
  }

  choose(path: string | undefined, test: Test): boolean {
    const known = this.all.get(path ?? '');
    if (!known?.file.choose(namesOf(test), path === test.file)) return false;
    known.isChosen = true;
    return true;
  }

  async write(place: Place, mark: Mark): Promise<Snapshot> {
    const edits = [];
    for (const [path, { file, mode, isChosen }] of this.all)
      if (isChosen) edits.push({ path, blob: await this.store.put(file.planted(place, mark), mode) });
    return this.store.write(this.snapshot, edits);
  }
}

function namesOf({ id, file }: Test): string[] {
  return (file && id.startsWith(file) ? id.slice(file.length) : id).split(' > ').filter(Boolean);
}

/** Go names a package in place of a file, and JUnit nothing. */
function languageOfTest({ file = '' }: Test): Language {
  return languageOf(file) ?? (file ? 'go' : 'c');
}

/** The files that hold the name of one of these tests. */
async function search(store: Store, snapshot: Snapshot, tests: Test[]): Promise<string[]> {
  const names = tests.map((test) => functionName(namesOf(test), languageOfTest(test))).filter(Boolean);
  if (names.length === 0) return [];
  const globs = new Set(tests.flatMap((test) => SOURCES[languageOfTest(test)]));
  const args = ['grep', '-lzwF', ...[...new Set(names)].flatMap((name) => ['-e', name]), snapshot, '--', ...globs];
  const output = await store.git(args).catch((error: unknown) => {
    // To find nothing is a failure for git.
    if (error instanceof GitError) return Buffer.alloc(0);
    throw error;
  });
  const paths = fields(output).map((row) => row.slice(snapshot.length + 1));
  const isNear = (path: string): boolean => tests.some(({ id }) => id.includes(path.replace(/\/[^/]*$/, '')));
  return paths.toSorted((a, b) => Number(isNear(b)) - Number(isNear(a))).slice(0, MAX_MATCHES);
}
