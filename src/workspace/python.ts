import type { Snapshot } from '../core/events.ts';
import { buildStamp } from '../system/build.ts';
import { fields, orNothing } from '../system/git.ts';
import { search } from './searches.ts';
import { shadowsStandardModule } from './shadowing.ts';
import type { Store } from './store.ts';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg'];
const IMPORTS_SRC = '^[[:space:]]*(from|import)[[:space:]]+src([.[:space:]]|$)';

/**
 * The folders from which a Python project's tests must import, since an installed package would be the user's files and
 * not the candidate's. The baseline decides, so that no edit changes how its own imports resolve.
 */
export function importRoots(store: Store, baseline: Snapshot): Promise<string[]> {
  return search(store, 'import-roots', [baseline, buildStamp()], () => findRoots(store, baseline));
}

async function findRoots(store: Store, baseline: Snapshot): Promise<string[]> {
  const listed = async (...paths: string[]): Promise<string[]> =>
    fields(await store.git(['ls-tree', '-r', '-z', '--name-only', baseline, '--', ...paths]));
  if ((await listed(...MANIFESTS)).length === 0) return [];

  const files = await listed('src/');
  // Where `src` is itself a package, its modules would hide others of their name, and allow imports that fail for the user.
  const isPackage =
    files.some((file) => file === 'src/__init__.py' || shadowsStandardModule(file)) ||
    (await store.git(['grep', '-qE', IMPORTS_SRC, baseline, '--', '*.py']).catch(orNothing)) !== undefined;
  return files.length === 0 || isPackage ? ['.'] : ['src', '.'];
}
