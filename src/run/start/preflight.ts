import { NoResult } from '../../checks/command.ts';
import type { Snapshot } from '../../core/events.ts';
import type { Reading } from '../../core/metric.ts';
import { named, type Result } from '../../core/results.ts';
import type { LoopState } from '../../core/state.ts';
import { compare } from '../../core/verdict/compare.ts';
import { withSteadyNames } from '../../core/verdict/renaming.ts';
import { flawOf } from '../../core/verdict/same.ts';
import { failureText } from '../../core/verdict/scores.ts';
import { PawlError } from '../../system/errors.ts';
import { LINK } from '../../workspace/import.ts';
import { kindsFor } from '../../workspace/kinds.ts';
import type { Context } from '../context.ts';
import { Observer } from '../observe/observer.ts';
import { clueFinder, type FindClue } from './clues.ts';

/** A command that may be reading the wrong tree. */
interface Suspect {
  subject: string;
  clue: string | undefined;
  /** Whether it answers otherwise than for the baseline, in a copy of `damaged` that the observer has prepared. */
  notices(observer: Observer, damaged: Snapshot): Promise<boolean>;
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
  const clueTo = await clueFinder(state, context, context.copies.copy('trial').dir);
  const suspects = suspectsOf(state, clueTo, results, reading?.samples ?? []).filter(({ clue }) => clue);
  const damaged = suspects.length > 0 ? await damagedSnapshots(state, context) : [];
  if (damaged.length === 0) return;

  for (const suspect of suspects) {
    if (await noticesAny(suspect, damaged, new Observer(state, context))) continue;
    throw new PawlError(
      `${suspect.subject} reads your own files, not the copy that it is to judge: ${suspect.clue}.`,
      'Use paths relative to the project. With bubblewrap, the copy stands at this very path: see pawl doctor',
    );
  }
}

function suspectsOf(
  { contract, baseline, renamings }: LoopState,
  clueTo: FindClue,
  results: Result[],
  samples: number[],
): Suspect[] {
  const { checks, verifier, metric, same } = contract;
  const suspects = checks
    .filter((check) => !check.live)
    .map(
      (check): Suspect => ({
        subject: `The ${check.role} "${check.name}"`,
        clue: clueTo(check.run, named(results, check)),
        notices: async (observer) =>
          differs(results, [withSteadyNames(await observer.check('trial', check), renamings)]),
      }),
    );
  if (verifier) {
    const notices: Suspect['notices'] = async (observer) => differs(results, await observer.verifier('trial'));
    suspects.push({ subject: 'The verifier', clue: clueTo(verifier), notices });
  }
  if (metric && metric.source !== 'verifier') {
    // Another value of a noisy metric shows nothing, so it has to fail.
    const isSteady = new Set(samples).size === 1;
    const notices: Suspect['notices'] = async (observer) =>
      (await observer.sample('trial', {})).score !== samples[0] && isSteady;
    suspects.push({ subject: 'The metric', clue: clueTo(metric.command), notices });
  }
  if (same) {
    const notices: Suspect['notices'] = async (observer, damaged) =>
      flawOf(await observer.same(baseline.snapshot, damaged)) !== undefined;
    suspects.push({ subject: '"same"', clue: clueTo(same), notices });
  }
  return suspects;
}

function differs(baseline: Result[], damaged: Result[]): boolean {
  const healthy = baseline.filter((result) => named(damaged, result));
  const { gains, losses } = compare(healthy, damaged);
  return gains.length + losses.length > 0 || failureText(healthy) !== failureText(damaged);
}

async function noticesAny({ notices }: Suspect, snapshots: Snapshot[], observer: Observer): Promise<boolean> {
  try {
    for (const snapshot of snapshots) {
      await observer.prepare('trial', snapshot);
      if (await notices(observer, snapshot)) return true;
    }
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
