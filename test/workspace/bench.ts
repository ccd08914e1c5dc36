import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { EditFilter } from '../../src/workspace/candidate.ts';
import { Copies } from '../../src/workspace/copies.ts';
import { snapshotFolder } from '../../src/workspace/snapshot.ts';
import { Store } from '../../src/workspace/store.ts';
import { project } from '../support/project.ts';

/** A project's baseline and copies, without the loop around them. `before` is shell that shapes the project. */
export async function bench(files, { before = 'true', git = false, scope = {} } = {}) {
  const user = project(files, { git, name: `the "project" é` });
  user.sh(before);
  const store = new Store(user.state, 'run');
  const { snapshot: baseline, survey } = await snapshotFolder(store, user.dir, []);
  const contract = { dir: '', checks: [], holdouts: [], carry: { variables: [] } };
  const copies = new Copies({
    dir: path.join(user.state, 'slot'),
    project: user.dir,
    unseen: [user.state],
    contract,
    baseline,
    store,
    rules: survey.rules,
  });
  const editFilter = new EditFilter(store, baseline, survey.rules, {
    edit: [],
    protect: [],
    release: [],
    frozen: [],
    hidden: [],
    ...scope,
  });
  const supplies = survey.excluded.dependency.map((file) => ({ path: file, root: user.dir }));

  /** Moves a copy to a snapshot, and runs shell in it. */
  async function inCopy(role, snapshot, script) {
    const { dir } = await copies.prepare(role, snapshot, supplies);
    return execFileSync('sh', ['-ec', script], { cwd: dir, env: user.env, encoding: 'utf8', stdio: 'pipe' });
  }

  /** The candidate that a maker's shell leaves. */
  async function attempt(script, start = baseline) {
    await inCopy('maker', start, script);
    return editFilter.filter(start, await copies.capture(start, supplies));
  }

  const paths = async (snapshot = baseline) => [...(await store.files(snapshot)).keys()].sort();
  const changed = async (snapshot) => (await store.diff(baseline, snapshot)).map((change) => change.path).sort();
  return { user, store, baseline, survey, copies, inCopy, attempt, paths, changed };
}

/** Shell that prints every path but `.git`, with its kind, exec bit and content. */
export const LISTING = `find . -name .git -prune -o -print | LC_ALL=C sort
find . -name .git -prune -o -type f -exec cksum {} + | LC_ALL=C sort
find . -name .git -prune -o -type f -perm -100 -print | LC_ALL=C sort
find . -name .git -prune -o -type l -exec readlink {} ';' | LC_ALL=C sort`;
