import type { Event } from '../core/events.ts';
import { fold } from '../core/fold.ts';
import { asLoop, type LoopState } from '../core/state.ts';
import { asGuard } from '../core/verdict/sentence.ts';
import type { Context } from '../run/context.ts';
import { keep, type Measured } from '../run/memory.ts';
import { reframed } from '../run/start/reframe.ts';
import { baseline } from '../run/steps/baseline.ts';
import { PawlError } from '../system/errors.ts';
import { isManifest } from '../workspace/kinds.ts';
import type { Sides } from './sides.ts';

/** The lines of a hint that only a loop can follow. */
const FOR_LOOPS = /loop file|--edit|scope\.edit|--check-time|only slow|the bug to mend|is the goal/;

/** Measures a base as a run measures its baseline, and remembers it if it ran by its own files. */
export async function measureBase(sides: Sides, context: Context): Promise<Measured> {
  const state = withRoomForScripts(sides);
  try {
    const measured = await measure(state, context);
    await keep(measured, [sides.state], context);
    return measured;
  } catch (error) {
    const manifests = sides.changes.filter(({ path, after }) => after && isManifest(path));
    if (!(error instanceof PawlError) || manifests.length === 0) return unready(error);
    // The test command is the working tree's. Where the base lacks it, its own code and tests run by the new manifests.
    const edits = manifests.map(({ path, after: blob }) => ({ path, blob }));
    const snapshot = await context.store.write(state.baseline.snapshot, edits);
    return measure({ ...state, baseline: { ...state.baseline, snapshot } }, context).catch(unready);
  }
}

async function measure(first: LoopState, context: Context): Promise<Measured> {
  for (let state = first; ; ) {
    const event = await baseline(state, context);
    if (event.type === 'baselined') {
      const { scores, renamings, flaky = [], rewritten = [] } = event;
      const results = context.evidence.results(scores);
      return { at: Date.now(), checks: state.contract.checks, results, flaky, renamings, rewritten };
    }
    state = after(state, event);
  }
}

/** The state with its baseline. All checks are guards: the base's failures are tolerated, and a new one is not. */
export function withBase(state: LoopState, measured: Measured, { evidence }: Context): LoopState {
  const { checks, results, flaky, renamings, rewritten } = measured;
  const guarded = after(state, reframed({ ...state.contract, checks: checks.map(asGuard) }));
  const scores = evidence.putResults(results.map(asGuard), undefined, []);
  return after(guarded, { type: 'baselined', scores, flaky, renamings, rewritten });
}

export function after(state: LoopState, event: Event): LoopState {
  return asLoop(fold(state, { ...event, at: Date.now() }));
}

/** A base is not refused for lack of a script that the change brings. */
function withRoomForScripts({ state, changes }: Sides): LoopState {
  const { scope } = state.contract;
  const brought = changes.flatMap(({ path, before }) => (!before && scope.frozen.includes(path) ? path : []));
  if (brought.length === 0) return state;
  const frozen = scope.frozen.filter((file) => !brought.includes(file));
  return { ...state, contract: { ...state.contract, scope: { ...scope, frozen, edit: ['**', ...brought] } } };
}

function unready(error: unknown): never {
  if (!(error instanceof PawlError)) throw error;
  const lines = error.hint.split('\n');
  const kept = lines.filter((line) => line.startsWith('  ') || !FOR_LOOPS.test(line));
  const usual = 'See that the tests run in your own shell, or name them: pawl check --check "COMMAND"';
  const hasCommand = kept.some((line) => line.startsWith('pawl '));
  const hint = hasCommand ? kept : [...kept, usual];
  throw new PawlError(`The base could not be measured. ${error.message}`, hint.join('\n'));
}
