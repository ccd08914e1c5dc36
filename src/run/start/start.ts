import fs from 'node:fs';
import path from 'node:path';
import type { Contract, Draft } from '../../core/contract.ts';
import { type Baseline, type Earlier, FORMAT, type Hash, type Snapshot, type Started } from '../../core/events.ts';
import { isCleared, unvouched } from '../../core/gates.ts';
import { amendmentsOf } from '../../core/loop/lineage.ts';
import { isFinal, lessons, type State } from '../../core/state.ts';
import { Evidence } from '../../storage/evidence.ts';
import type { Project } from '../../storage/home.ts';
import { listRuns, readRun, runFolder } from '../../storage/runs.ts';
import { againWith, fromHere } from '../../system/command-line.ts';
import { PawlError } from '../../system/errors.ts';
import { isFile, isWithin } from '../../system/files.ts';
import { areaOf, storeOf } from '../../workspace/area.ts';
import { keepEmptyFolders } from '../../workspace/empty-folders.ts';
import { findHidden, keepHidden } from '../../workspace/hidden.ts';
import { objectsIn, shareObjects } from '../../workspace/history/stored.ts';
import { copyHistory, takeHistory } from '../../workspace/history/take.ts';
import { installFor } from '../../workspace/install.ts';
import { isManifest, isTest } from '../../workspace/kinds.ts';
import { withFiles } from '../../workspace/lend.ts';
import { type Checkout, remoteOf, withCheckout } from '../../workspace/ref.ts';
import { listFolder } from '../../workspace/snapshot.ts';
import { Store } from '../../workspace/store.ts';
import { Survey } from '../../workspace/survey.ts';
import { hiddenFolder } from '../context.ts';
import { freeze, hashed } from './freeze.ts';
import { takeHoldouts } from './holdouts.ts';
import { requireMatches } from './patterns.ts';
import { sourcesOf } from './sources.ts';

const NAMED_PATHS = 200;

type Taken = Omit<Baseline, 'files' | 'hasTests' | 'dependencies' | 'ignored'>;

/** Takes the baseline and freezes the contract: the first event of a run. */
export async function startEvent(project: Project, run: string, draft: Draft): Promise<Started> {
  const { root } = project;
  const { from, carry } = draft;
  const folder = runFolder(project, run);
  const evidence = new Evidence(folder);
  requireCarried(root, carry);
  if (draft.deliver && !(await remoteOf(root, from ?? ''))) {
    throw new PawlError(
      `"deliver" pushes to the remote that "from" names, and ${from} names none.`,
      'Name a branch of a remote that git remote lists, such as origin/main.',
    );
  }

  /** `own` is the user's tree, whatever the baseline is taken from. */
  const started = (contract: Contract, files: string[], own: Survey, taken: Taken): Started => {
    const unseen = [...carry.files, ...(taken.hidden?.paths ?? []), ...Object.values(own.excluded).flat()];
    requireMatches(contract, files, unseen);
    keepEmptyFolders(folder, own, [...carry.files, ...(taken.hidden?.paths ?? [])]);
    const sources = contract.mode === 'step' ? sourcesOf(contract, root) : undefined;
    const hasTests = files.some((file) => isTest(file));
    const baseline = { ...taken, files: files.length, hasTests, ...outsideSnapshots(own), sources };
    return { type: 'started', format: FORMAT, run, project: root, ...hashed(contract), baseline };
  };
  const hide = (dir: string, contract: Contract): Baseline['hidden'] =>
    takeHoldouts(contract, dir, root, hiddenFolder(project, run));
  const take = async (dir: string, checkout?: Checkout): Promise<Started> => {
    const contract = freeze(draft, dir, root);
    const hidden = hide(dir, contract);
    const skip = [...carry.files, ...(hidden?.paths ?? [])];
    const store = new Store(areaOf(project.folder, hidden), run);
    const listed = await listFolder(store, dir, skip, checkout?.files, dir === root);
    const { survey, newest } = listed;
    const own = dir === root ? survey : await new Survey(root, skip).all();
    const withheld = { hidden: hidden?.paths ?? [], ignored: own.excluded.ignored };
    const taking = { root, store, objects: objectsIn(folder), checkout, newest, ...withheld };
    const copying = copyHistory(taking);
    const storing = listed.store(copying.then((repository) => repository?.supplier).catch(() => undefined));
    // If one fails, the run's folder goes, and the other must not still be writing to it.
    await Promise.allSettled([copying, storing]);
    const snapshot = await withPlan(store, await storing, contract, { root, files: survey.files, skip });
    const repository = await copying;
    const frozen = repository && (await takeHistory(repository, snapshot, taking));
    const [links, ignore] = [survey.links.slice(0, NAMED_PATHS), evidence.put(survey.rules.text)];
    const origin = checkout && { ref: checkout.ref, commit: checkout.commit };
    const history = frozen && evidence.put(JSON.stringify(frozen));
    return started(contract, survey.files, own, {
      snapshot,
      links,
      origin,
      hidden,
      ignore,
      history,
      outlined: frozen?.outlined,
    });
  };

  if (from === undefined) return take(root);
  if (!listRuns(project).includes(from)) return withCheckout(project, from, (checkout) => take(checkout.dir, checkout));
  const earlier = readRun(project, from);
  const { baseline, best } = earlier.state;
  if (earlier.state.list && !isFinal(earlier.state)) {
    throw new PawlError(`Run ${from} is a list that has not finished.`, `Go on with it: pawl resume --run ${from}`);
  }
  const inherited = fromEarlierRun(earlier.state);
  // A list has only its items' gates and reviews.
  if (draft.discover && (inherited.amendments.length > 0 || inherited.unvouched?.length || inherited.risk !== 'T0')) {
    throw new PawlError(
      `Run ${from} holds work that still needs a checker or your approval, so a list cannot start from it.`,
      `Finish it first: pawl resume --run ${from}`,
    );
  }
  const store = storeOf(project, earlier.state);
  const setup = draft.setup ?? (await setupAfter(earlier.state, store, draft.dir));
  const contract = await withFiles(store, best.snapshot, folder, (dir) => {
    // No snapshot has the holdouts, whose scripts call others.
    keepHidden(root, findHidden(root, baseline.hidden?.paths ?? []), dir);
    return freeze({ ...draft, setup }, dir, root);
  });
  const hidden = hide(root, contract);
  if (hidden?.names !== baseline.hidden?.names) {
    throw new PawlError(
      `Run ${from} has other holdout files than this loop.`,
      'Apply that run, and start from your files.',
    );
  }
  const own = await new Survey(root, [...carry.files, ...(hidden?.paths ?? [])]).all();
  const files = [...(await store.files(best.snapshot)).keys()];
  const inherit = (hash: Hash): Hash => evidence.put(new Evidence(earlier.folder).get(hash));
  const frozen = { ignore: inherit(baseline.ignore), history: baseline.history && inherit(baseline.history) };
  shareObjects(earlier.folder, folder);
  const { links, origin, outlined } = baseline;
  return started(contract, files, own, {
    snapshot: best.snapshot,
    links,
    origin,
    hidden,
    outlined,
    ...frozen,
    earlier: inherited,
  });
}

/** The project lacks the dependencies that an earlier run added, until that run is applied and they are installed. */
export async function setupAfter(
  { contract, baseline, best }: State,
  store: Store,
  dir: string,
): Promise<string | undefined> {
  const manifests = (await store.diff(baseline.snapshot, best.snapshot)).filter(({ path }) => isManifest(path));
  const mayDiffer = manifests.length > 0 || baseline.earlier !== undefined;
  if (mayDiffer && contract.setup && contract.dir === dir) return contract.setup;
  return installFor(store, best.snapshot, manifests, baseline.dependencies, dir);
}

/** Starting anew from a run's best must not shed the checker or the gate that this work still needs. */
function fromEarlierRun(state: State): Earlier {
  const { run, best, baseline, risk } = state;
  const learned = { run, lessons: lessons(state) };
  if (isFinal(state) || (best.attempt === 0 && !baseline.earlier)) return { ...learned, amendments: [], risk: 'T0' };
  const amendments = isCleared(state, best) ? [] : amendmentsOf(state, best.attempt);
  return {
    ...learned,
    amendments,
    unvouched: isCleared(state, best) ? [] : [...(baseline.earlier?.unvouched ?? []), ...unvouched(state, best.scores)],
    risk: risk < 'T2' ? 'T0' : risk,
    first: baseline.earlier?.first ?? baseline.snapshot,
  };
}

/** A plan is in the baseline even if it is ignored, or not in the commit that the run starts from. */
async function withPlan(
  store: Store,
  snapshot: Snapshot,
  { discover }: Contract,
  { root, files, skip }: { root: string; files: string[]; skip: string[] },
): Promise<Snapshot> {
  if (!discover || !('tasks' in discover) || files.includes(discover.tasks)) return snapshot;
  const file = path.join(root, discover.tasks);
  const isWithheld = skip.some((withheld) => isWithin(withheld, discover.tasks));
  return isFile(file) && !isWithheld ? store.write(snapshot, [{ path: discover.tasks, file }]) : snapshot;
}

function outsideSnapshots({ root, excluded }: Survey): Pick<Baseline, 'dependencies' | 'ignored'> {
  const shallowFirst = (a: string, b: string): number => a.split('/').length - b.split('/').length;
  return {
    dependencies: excluded.dependency.filter((file) => fs.existsSync(path.join(root, file))),
    ignored: excluded.ignored.toSorted(shallowFirst).slice(0, NAMED_PATHS),
  };
}

function requireCarried(root: string, { files, variables }: Contract['carry']): void {
  const file = files.find((name) => !name || !fs.existsSync(path.join(root, name)));
  if (file !== undefined) {
    throw new PawlError(
      `"carry" names ${file || '.'}, which is no file or folder in the project.`,
      `Give exact paths, not globs. Create it, ${withoutCarrying(fromHere(file))}`,
    );
  }
  const variable = variables.find((name) => process.env[name] === undefined);
  if (variable) {
    throw new PawlError(
      `"carry" names $${variable}, which is not set.`,
      `Export it in your shell, ${withoutCarrying(`$${variable}`)}`,
    );
  }
}

function withoutCarrying(entry: string): string {
  const line = againWith([], ['--carry', entry]);
  return `or take it off the list${line ? `:\n${line}` : '.'}`;
}
