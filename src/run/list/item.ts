import type { Budget, Contract } from '../../core/contract.ts';
import type { ItemResult, Started } from '../../core/events.ts';
import { FORMAT } from '../../core/events.ts';
import { waitingGates } from '../../core/gates.ts';
import { firstUncleared } from '../../core/list/fold.ts';
import { ignoredWorkOf } from '../../core/loop/lineage.ts';
import { isDone } from '../../core/loop/next.ts';
import { takesSubAgent } from '../../core/loop/sub-agent.ts';
import type { ListItem } from '../../core/state.ts';
import { isFinal, type State } from '../../core/state.ts';
import { clip } from '../../core/words.ts';
import { Evidence } from '../../storage/evidence.ts';
import { isTest } from '../../workspace/kinds.ts';
import type { Context } from '../context.ts';
import { hashed } from '../start/freeze.ts';
import { setupAfter } from '../start/start.ts';
import { taskTerms } from './task.ts';

const MAX_LESSONS = 5;

/** The first event of an item's run: the list's contract for this one item, on what is joined so far. */
export async function itemStart(item: ListItem, list: State, context: Context, folder: string): Promise<Started> {
  const { id, json, task, run = '', start: snapshot = '' } = item;
  const { contract: own, baseline, project } = list;
  const hasTests =
    baseline.hasTests ||
    ((task !== undefined || own.prove) &&
      [...(await context.store.files(snapshot)).keys()].some((file) => isTest(file)));
  const ofTask = task && (await taskTerms({ ...item, task }, hasTests, list, context, folder));
  const contract: Contract = {
    ...own,
    ...ofTask?.contract,
    discover: undefined,
    item: { id, json, task },
    checker: list.checker,
    checkerNamed: list.checkerNamed,
    takesSubAgent: own.takesSubAgent && takesSubAgent(list),
    setup: own.setup ?? (await setupAfter(list, context.store, own.dir)),
    // An action can deliver the candidate, which here holds work that no human has approved yet.
    actions: firstUncleared(list) ? own.actions.map((action) => ({ ...action, gate: true })) : own.actions,
  };
  const ignore = new Evidence(folder).put(context.evidence.get(baseline.ignore));
  const lessons = baseline.earlier?.lessons ?? [];
  const earlier = baseline.earlier && { run: baseline.earlier.run, lessons, amendments: [], risk: 'T0' as const };
  return {
    type: 'started',
    format: FORMAT,
    run,
    project,
    ...hashed(contract),
    baseline: { ...baseline, snapshot, hasTests, ignore, earlier, plan: ofTask?.plan },
  };
}

/** Attempts are counted for each item. Time, cost and tokens are the list's, and an item may have all that is left. */
export function itemBudget({ budget, spend }: State, own: State['spend']): Budget {
  const left = (limit: number | null, spent: number | null, mine: number | null): number | null =>
    limit === null ? null : limit - (spent ?? 0) + (mine ?? 0);
  return {
    ...budget,
    timeMs: left(budget.timeMs, spend.ms, own.ms),
    cost: left(budget.cost, spend.cost, own.cost),
    tokens: left(budget.tokens, spend.tokens, own.tokens),
  };
}

/** A run without an end was held back by the list's budget. */
export function resultOf(state: State, halts: boolean): ItemResult {
  const { end, best, attempts = [] } = state;
  const gates = end?.gate ? waitingGates(state) : [];
  const isMet = isFinal(state) || (isDone(state) && gates.length > 0 && gates.every((gate) => 'snapshot' in gate));
  const review = state.reviews?.[best.snapshot];
  const veto = review?.passed === false && review.findings[0]?.text;
  return {
    outcome: end?.outcome ?? 'exhausted',
    reason: end
      ? [veto && `The checker says no: ${clip(veto, 500)}`, end.reason, end.hint].filter(Boolean).join(' ')
      : "The list's budget is spent.",
    attempts: attempts.length,
    gates: gates.map(({ id, summary }) => ({ id, summary })),
    work: isMet ? best.snapshot : undefined,
    untested: isMet && best.scores?.waiver?.kind === 'no_test' ? best.scores.waiver.why : undefined,
    lessons: attempts.flatMap(({ reply }) => (reply.lesson ? clip(reply.lesson, 400) : [])).slice(-MAX_LESSONS),
    red: best.scores?.red,
    ignored: ignoredWorkOf(state),
    halts: end?.outcome === 'blocked' && (halts || state.halted !== undefined),
  };
}
