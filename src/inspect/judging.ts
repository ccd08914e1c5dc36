import type { Result } from '../core/results.ts';
import type { LoopState } from '../core/state.ts';
import { failsAlike, judgeChange, stillHolds } from '../core/verdict/change.ts';
import { type Effects, effectsOf } from '../core/verdict/effects.ts';
import type { Facts } from '../core/verdict/facts.ts';
import type { Context } from '../run/context.ts';
import { keep, type Measured, recall } from '../run/memory.ts';
import { observe } from '../run/observe/observer.ts';
import { EditFilter } from '../workspace/candidate.ts';
import { IgnoreRules } from '../workspace/ignore.ts';
import { measureBase, withBase } from './baseline.ts';
import type { Sides } from './sides.ts';

/** How long a remembered failure may excuse the very same one, or make a pass a fix. */
const EXCUSE_MS = 60 * 60_000;

export interface Judged {
  /** With its baseline. */
  state: LoopState;
  facts: Facts;
  effects: Effects;
  before: Result[];
  /** The last measurement of the change. */
  results: Result[];
  /** The base's tests did not run this time. */
  isRemembered?: boolean;
}

/** Judges the work against its base. A remembered base is measured again wherever the verdict could turn on it. */
export async function judgeSides(sides: Sides, context: Context): Promise<Judged> {
  const known = await recall(sides.state, context);
  if (known) {
    const judged = await against(known, sides, context);
    if (!restsOn(known, judged)) return { ...judged, isRemembered: true };
    if (await observe(stillHolds(judged.state), judged.state, context)) {
      await keep({ ...known, at: Date.now() }, [sides.state], context);
      return judged;
    }
  }
  return against(await measureBase(sides, context), sides, context);
}

/** Whether the change is blamed for a loss, credited with a fix, or excused a failure, by the memory alone. */
function restsOn({ at }: Measured, { effects, facts, before, results }: Judged): boolean {
  const { broke, gone, fixed, failing } = effects;
  if (broke.length > 0 || (gone.length > 0 && !facts.candidate.hasTests)) return true;
  if (Date.now() - at > EXCUSE_MS) return fixed.length + failing.length > 0;
  return failing.length > 0 && !failsAlike(before, results);
}

async function against(measured: Measured, { state: bare, work }: Sides, context: Context): Promise<Judged> {
  const state = withBase(bare, measured, context);
  const { snapshot } = state.baseline;
  // A file that git tracks is part of the change, even if a rule would ignore it.
  const editFilter = new EditFilter(context.store, snapshot, new IgnoreRules(), state.contract.scope);
  const capture = { raw: work, ignored: [], links: [] };
  const candidate = await editFilter.filter(snapshot, capture, { amends: true });
  const facts = await observe(judgeChange(state, candidate), state, context);
  const refused = facts.candidate.amended ? (await editFilter.filter(snapshot, capture)).dropped : [];
  const effects = await observe(effectsOf(facts, refused), state, context);
  const [again, first] = [facts.confirmation, facts.trial].map((one) => context.evidence.results(one?.scores));
  return { state, facts, effects, before: measured.results, results: again?.length ? again : (first ?? []) };
}
