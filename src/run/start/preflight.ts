import { NoResult } from '../../checks/command.ts';
import type { Snapshot } from '../../core/events.ts';
import type { Reading } from '../../core/metric.ts';
import { named, type Result } from '../../core/results.ts';
import type { LoopState } from '../../core/state.ts';
import { compare } from '../../core/verdict/compare.ts';
import { withSteadyNames } from '../../core/verdict/renaming.ts';
import { sample } from '../../core/verdict/sampling.ts';
import { failureText } from '../../core/verdict/scores.ts';
import { PawlError } from '../../system/errors.ts';
import { LINK } from '../../workspace/import.ts';
import { kindsFor } from '../../workspace/kinds.ts';
import type { Context } from '../context.ts';
import { Observer, observe } from '../observe/observer.ts';
import { Clues } from './clues.ts';

/** A command of the oracle that may be reading the wrong tree. */
interface Suspect {
  subject: string;
  clue: string | undefined;
  /** Whether it answers otherwise for this snapshot than for the baseline. */
  notices(snapshot: Snapshot): Promise<boolean>;
}

/**
 * Refuses a command that reads the user's tree and not the copy, since no attempt could move it. Something must point at
 * that tree first; then the command runs on copies whose source is broken or gone, and must notice.
 */
export async function requireReadsCopy(
  state: LoopState,
  context: Context,
  results: Result[],
  reading?: Reading,
): Promise<void> {
  // With the copy mounted at the project's own path, every road leads to the copy.
  if (context.sandbox?.remounts) return;
  const clues = await Clues.gather(state, context, context.copies.copy('confirm').dir);
  const suspects = [
    ...checkSuspects(state, context, clues, results),
    ...verifierSuspects(state, context, clues, results),
    ...metricSuspects(state, context, clues, reading?.samples ?? []),
  ].filter(({ clue }) => clue);
  const damaged = suspects.length > 0 ? await damagedSnapshots(state, context) : [];
  if (damaged.length === 0) return;

  for (const suspect of suspects) {
    if (await noticesAny(suspect, damaged)) continue;
    throw new PawlError(
      `${suspect.subject} reads your own files, not the copy that it is to judge: ${suspect.clue}.`,
      'Use paths relative to the project. With bubblewrap, the copy stands at this very path: see pawl doctor',
    );
  }
}

function checkSuspects(state: LoopState, context: Context, clues: Clues, results: Result[]): Suspect[] {
  return state.contract.checks
    .filter((check) => !check.live)
    .map((check) => ({
      subject: `The ${check.role} "${check.name}"`,
      clue: clues.first(check.run, named(results, check)),
      async notices(snapshot) {
        const observer = new Observer(state, context);
        await observer.prepare('trial', snapshot);
        return differs(results, [withSteadyNames(await observer.check('trial', check), state.renamings)]);
      },
    }));
}

function verifierSuspects(state: LoopState, context: Context, clues: Clues, results: Result[]): Suspect[] {
  const { verifier } = state.contract;
  if (!verifier) return [];
  const notices = async (snapshot: Snapshot): Promise<boolean> => {
    const observer = new Observer(state, context);
    await observer.prepare('trial', snapshot);
    return differs(results, await observer.verifier('trial'));
  };
  return [{ subject: 'The verifier', clue: clues.first(verifier), notices }];
}

function metricSuspects(state: LoopState, context: Context, clues: Clues, samples: number[]): Suspect[] {
  const { metric } = state.contract;
  if (!metric || metric.source === 'verifier') return [];
  // Another value of a noisy metric shows nothing, so it has to fail.
  const isSteady = new Set(samples).size === 1;
  const notices = async (snapshot: Snapshot): Promise<boolean> => {
    const { score } = await observe(sample(snapshot, 0, {}), state, context);
    return isSteady && score !== samples[0];
  };
  return [{ subject: 'The metric', clue: clues.first(metric.command), notices }];
}

function differs(baseline: Result[], damaged: Result[]): boolean {
  const healthy = baseline.filter((result) => named(damaged, result));
  const { gains, losses } = compare(healthy, damaged);
  return gains.length + losses.length > 0 || failureText(healthy) !== failureText(damaged);
}

async function noticesAny({ notices }: Suspect, snapshots: Snapshot[]): Promise<boolean> {
  try {
    for (const snapshot of snapshots) if (await notices(snapshot)) return true;
    return false;
  } catch (error) {
    if (error instanceof NoResult) return true;
    throw error;
  }
}

/** The baseline with its source broken, and without it: a check that is red already may notice only that. */
async function damagedSnapshots({ contract, baseline }: LoopState, { store }: Context): Promise<Snapshot[]> {
  const kindOf = kindsFor(contract.scope);
  const files = [...(await store.files(baseline.snapshot))];
  const source = files.filter(([file, { mode }]) => kindOf(file).kind === 'work' && mode !== LINK);
  if (source.length === 0) return [];
  const { id } = await store.put('}) broken on purpose ({\n', '100644');
  const broken = source.map(([path, { mode }]) => ({ path, blob: { mode, id } }));
  const gone = source.map(([path]) => ({ path, blob: undefined }));
  return [await store.write(baseline.snapshot, broken), await store.write(baseline.snapshot, gone)];
}
