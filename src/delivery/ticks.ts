import type { Snapshot } from '../core/events.ts';
import type { State } from '../core/state.ts';
import { type Edit, LINK } from '../workspace/import.ts';
import { type FileMerge, likeGit, mergeEdits } from '../workspace/merge.ts';
import type { Blob, Store } from '../workspace/store.ts';

/** What two sides have in common, the side that is changed, and the side with the changes. */
type Sides = [base: Snapshot, ours: Snapshot, theirs: Snapshot];

export interface WorkMerge {
  edits: Edit[];
  conflicts: string[];
  /** The tasks whose tick has no place in the plan as it is now. */
  unticked: string[];
}

/** Merges a run's work, in either direction. A plan's ticks go to their tasks, and are never a conflict. */
export async function mergeWork(
  store: Store,
  state: State,
  sides: Sides,
  how: FileMerge = likeGit,
): Promise<WorkMerge> {
  const { edits, conflicts } = await mergeEdits(store, ...sides, how);
  const file = planOf(state);
  const ticks = file === undefined ? undefined : await ticksFor(store, file, sides);
  if (!ticks) return { edits, conflicts, unticked: [] };
  return {
    edits: [...edits.filter(({ path }) => path !== file), ...ticks.edits],
    conflicts: conflicts.filter((path) => path !== file),
    unticked: ticks.unticked,
  };
}

/** The work is meant to hold what the plan says, so on a local branch the plan is no uncommitted text. */
export async function withPlanOf(store: Store, state: State, other: Snapshot, snapshot: Snapshot): Promise<Snapshot> {
  const path = planOf(state);
  return path === undefined ? snapshot : store.write(snapshot, [{ path, blob: await blobIn(store, other, path) }]);
}

/** A push cannot be taken back, so there only the words of the tasks that were worked may be copied from a plan. */
export async function withoutTasks(store: Store, state: State, snapshot: Snapshot): Promise<Snapshot> {
  const path = planOf(state);
  const blob = path === undefined ? undefined : await blobIn(store, snapshot, path);
  if (path === undefined || !blob) return snapshot;
  const tasks = state.list?.items.flatMap(({ task, join }) => (join && task) || []) ?? [];
  const starts = new Set(tasks.map(({ line }) => line));
  const worked = new Set(tasks.flatMap(({ text, details = '' }) => linesIn(`${text}\n${details}`)));
  const [bytes] = await store.read([blob]);
  const rest = linesIn(String(bytes)).filter((line, i) => !starts.has(i) && !worked.has(line));
  return store.write(snapshot, [{ path, blob: await store.put(Buffer.from(rest.join('\n')), blob.mode) }]);
}

function linesIn(text: string): string[] {
  return text.split(/\r\n?|\n/).map((line) => line.trim());
}

/** Undefined where the usual merge is right: only one side has changed the plan, or more than its ticks has changed. */
async function ticksFor(store: Store, path: string, sides: Sides): Promise<Omit<WorkMerge, 'conflicts'> | undefined> {
  const [base, ours, theirs] = await Promise.all(sides.map((side) => blobIn(store, side, path)));
  if (!base || !theirs || base.id === theirs.id || base.id === ours?.id) return undefined;
  const isFile = ours !== undefined && ours.mode !== LINK;
  const [from, to, now] = await store.read(isFile ? [base, theirs, ours] : [base, theirs]);
  const { withTicksBetween } = await import('../run/list/ticks.ts');
  const ticked = from && to && withTicksBetween(from, to, now ?? from);
  if (!ticked) return undefined;
  if (!isFile) return { edits: [], unticked: [] };
  return { edits: [{ path, blob: await store.put(ticked.bytes, ours.mode) }], unticked: ticked.lost };
}

async function blobIn(store: Store, snapshot: Snapshot, path: string): Promise<Blob | undefined> {
  const listed = await store.git(['--literal-pathspecs', 'ls-tree', snapshot, '--', path]);
  const [mode = '', type, id = ''] = String(listed).split(/\s/);
  return type === 'blob' ? { mode, id } : undefined;
}

function planOf({ contract: { discover } }: State): string | undefined {
  return discover && 'tasks' in discover ? discover.tasks : undefined;
}
