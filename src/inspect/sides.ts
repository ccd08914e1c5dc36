import type { Draft } from '../core/contract.ts';
import type { Snapshot } from '../core/events.ts';
import { asLoop, initial, type LoopState } from '../core/state.ts';
import { hashed } from '../run/start/freeze.ts';
import { startEvent } from '../run/start/start.ts';
import type { Project } from '../storage/home.ts';
import { installFor } from '../workspace/install.ts';
import { isManifest, isTest } from '../workspace/kinds.ts';
import { type Difference, Store } from '../workspace/store.ts';
import { snapshotOf } from './commit.ts';

/** A base, as the baseline of a run that is never stored, and the working tree beside it. */
export interface Sides {
  state: LoopState;
  work: Snapshot;
  changes: Difference[];
}

/** The commands, the ignore rules and the history are the working tree's, so that its tests run as in the user's shell. */
export async function takeSides(project: Project, run: string, draft: Draft, commit: string): Promise<Sides> {
  const store = new Store(project.folder, run);
  const started = await startEvent(project, run, draft);
  const work = started.baseline.snapshot;
  const snapshot = await snapshotOf(project, store, commit, draft.carry.files);
  const changes = await store.diff(snapshot, work);

  const tests = changes.filter(({ path }) => isTest(path));
  const hasTests =
    tests.some(({ before }) => before) ||
    (started.baseline.hasTests &&
      (tests.length === 0 || [...(await store.files(snapshot)).keys()].some((file) => isTest(file))));
  const manifests = changes.filter(({ path, before, after }) => before && after && isManifest(path));
  // What is installed may be either side's, so each gets an install of its own.
  const setup =
    draft.setup ??
    (manifests.length > 0
      ? await installFor(store, work, manifests, started.baseline.dependencies, draft.dir)
      : undefined);
  const contract = { ...started.contract, setup };
  const baseline = { ...started.baseline, snapshot, hasTests };
  return { state: asLoop(initial({ ...started, ...hashed(contract), baseline, at: Date.now() })), work, changes };
}
