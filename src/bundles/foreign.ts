import fs from 'node:fs';
import path from 'node:path';
import type { State } from '../core/state.ts';
import { hiddenFolder } from '../run/context.ts';
import type { Project } from '../storage/home.ts';
import { runFolder } from '../storage/runs.ts';
import { carriedNames } from '../storage/secrets.ts';
import { lstat, sha256 } from '../system/files.ts';
import { storeOf } from '../workspace/area.ts';
import { installFor } from '../workspace/install.ts';
import { isManifest } from '../workspace/kinds.ts';
import type { Store } from '../workspace/store.ts';

/** A stranger's run as it is measured here, with none of this user's secrets. */
export async function forThisMachine(project: Project, given: State, setup?: string): Promise<State> {
  const state = withHoldouts(project, given);
  const { root } = project;
  const store = storeOf(project, state);
  const { contract, baseline } = state;
  const files = contract.carry.files.filter((file) => fs.existsSync(path.join(root, file)));
  const carry = { files, variables: [], home: [], nothing: true };
  return {
    ...state,
    project: root,
    contract: { ...contract, carry, setup: setup ?? contract.setup ?? (await installOf(state, store)) },
    baseline: { ...baseline, dependencies: [] },
  };
}

/** The run had the project's own dependency folders, which no bundle holds. */
async function installOf({ baseline, best, contract }: State, store: Store): Promise<string | undefined> {
  const changes = await store.diff(baseline.snapshot, best.snapshot);
  const all = Array.from(await store.files(best.snapshot), ([path, after]) => ({ path, after }));
  const manifests = (baseline.dependencies.length > 0 ? all : changes).filter(({ path }) => isManifest(path));
  const install = await installFor(store, best.snapshot, manifests, baseline.dependencies, contract.dir);
  return install?.replace(/(\.?venv)\/bin\/python -m pip/, 'python3 -m venv $1 && $&');
}

/** Without their files, holdouts are not run. `names` stays, since it says where the store is. */
function withHoldouts(project: Project, state: State): State {
  const { contract, baseline, best } = state;
  const { hidden } = baseline;
  const hasResults = best.held && lstat(path.join(runFolder(project, state.run), 'evidence', best.held.evidence));
  if (hasResults && (!hidden || lstat(hiddenFolder(project, state.run)))) return state;
  return {
    ...state,
    contract: { ...contract, holdouts: [] },
    baseline: { ...baseline, hidden: hidden && { ...hidden, paths: [], contents: sha256('[]') } },
  };
}

/** What the run had, and a measurement `here` lacks. */
export function lacksOf({ contract }: State, here: State): string[] {
  const carried = carriedNames(contract.carry).filter((name) => !here.contract.carry.files.includes(name));
  return [
    ...(contract.holdouts.length > here.contract.holdouts.length ? ['The holdouts are not in the bundle.'] : []),
    ...(carried.length > 0 ? [`The run's commands also saw ${carried.join(', ')}. Here they do not.`] : []),
  ];
}
