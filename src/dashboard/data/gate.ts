import { type Gate, waitingGates } from '../../core/gates.ts';
import type { State } from '../../core/state.ts';
import { clip } from '../../core/words.ts';
import type { StoredRun } from '../../storage/runs.ts';
import { PawlError } from '../../system/errors.ts';
import { detailsOf } from '../../views/gate.ts';
import type { Row } from '../../views/text.ts';
import { type DiffView, diffView, withUntested } from './diff.ts';

export interface GateView {
  id: string;
  rows: Row[];
  diff: DiffView;
  /** The page has room for every line that is being decided. */
  isWhole: boolean;
}

export async function gateView({ project, state }: StoredRun, id: string): Promise<GateView> {
  const gate = waitingGate(state, id);
  const { rows, patch } = await detailsOf(project, state, gate);
  const gated = state.attempts?.findLast(
    ({ candidate, takenBack }) => takenBack && 'snapshot' in gate && candidate?.snapshot === gate.snapshot,
  );
  const diff = withUntested(diffView(patch), gated?.takenBack?.untested);
  const isWhole = !diff.hasMore && diff.files.every(({ lines }) => lines);
  return { id, rows, diff, isWhole };
}

export function waitingGate(state: State, id: string): Gate {
  const gate = waitingGates(state).find((one) => one.id === id);
  if (gate) return gate;
  throw new PawlError(`No gate "${clip(id, 60)}" waits in run ${state.run}.`, 'It was answered, or the run moved on.');
}
