import type { Answer, Proposal, Snapshot } from './events.ts';
import { isLastReview } from './list/plan.ts';
import { isIdle } from './loop/idle.ts';
import { amendmentsOf, isRevoked } from './loop/lineage.ts';
import { type Attempt, attemptAt, type ListItem, type LoopState, type Point, type State } from './state.ts';
import { end, type Step } from './step.ts';
import { type Scores, unreachedText } from './verdict/scores.ts';
import { waiverText } from './verdict/sentence.ts';
import { clip, count, some } from './words.ts';

/** A point where only a human may say yes. Its id is bound to one snapshot, or to one start of one action. In a list, `run` is the item's, and a plan's gate is made of its tasks'. */
export type Gate = { id: string; summary: string } & (
  | { snapshot: Snapshot }
  | { n: number; index: number }
  | { run: string }
  | { parts: Gate[] }
);

/** The gates that wait. They follow from the state, so one that no longer applies cannot be answered. */
export function waitingGates(state: State): Gate[] {
  const gates = state.kind === 'loop' ? loopGates(state) : (state.list?.items.flatMap(itemGates) ?? []);
  return asOne(
    gates.flatMap((gate) => (gate && !answerTo(state, gate.id) ? [gate] : [])),
    state,
  );
}

/** The same, and the parts of a plan's gate, each of which may be answered by itself. */
export function answerableGates(state: State): Gate[] {
  return waitingGates(state).flatMap((gate) => [gate, ...('parts' in gate ? gate.parts : [])]);
}

/** A plan asks once for all the work of its tasks. */
function asOne(gates: Gate[], { list }: State): Gate[] {
  const joined = new Set(list?.items.flatMap(({ task, join }) => (task && join?.gates.map(({ id }) => id)) || []));
  const parts = gates.filter(({ id }) => joined.has(id));
  const last = parts.at(-1);
  if (!last || parts.length < 2 || !('run' in last)) return gates;
  // Tasks that are worked again have new runs, so the same files after a rejection get a new gate.
  const id = `p-${last.run.split('.').at(-1)}-${last.id.slice(2)}`;
  const told = parts.slice(0, 5).map(({ summary }) => clip(summary, 200));
  const summary = `${count(parts.length, 'task')} need your yes. ${told.join('; ')}${parts.length > 5 ? '; and more' : ''}`;
  return [{ id, summary, parts }, ...gates.filter((gate) => !joined.has(gate.id))];
}

function loopGates(state: LoopState): (Gate | undefined)[] {
  const last = state.attempts.at(-1);
  return [workGate(state, state.best), ...(last && mayAct(state, last) ? actionGates(state, last) : [])];
}

function itemGates(item: ListItem): Gate[] {
  const { run = '', latest } = item;
  return latest?.gates.map(({ id, summary }) => ({ id, summary: `${itemName(item)}: ${summary}`, run })) ?? [];
}

export function itemName(item: ListItem): string {
  return isLastReview(item) ? 'The last review' : `Item ${clip(item.id, 80)}`;
}

export function blockAt(gate: Gate, lead: string): Step {
  return end('blocked', `${lead} ${gate.summary}`, { gate: gate.id });
}

export function withAnswer<S extends State>(state: S, given: Answer): S {
  const reason = `Gate ${given.gate} was ${given.approved ? 'approved' : 'rejected'}, and the run waits to be resumed.`;
  const ending = state.end?.gate === given.gate ? { ...state.end, reason } : state.end;
  return { ...state, end: ending, answers: [...state.answers, given] };
}

export function answerTo({ answers }: State, id: string): Answer | undefined {
  return answers.findLast((answer) => answer.gate === id);
}

/** The one gate for all that makes a snapshot need a human: amendments, T3, or a reason that nobody has judged. */
export function workGate(state: State, { attempt, snapshot }: Point): Gate | undefined {
  const reasons = amendmentsOf(state, attempt).map((amendment) => {
    const { n, why, paths, gone } = amendment;
    const isOlder = n !== attempt && !state.baseline.earlier?.amendments.includes(amendment);
    const by = isOlder ? `builds on attempt ${n}, which ` : '';
    const lost = gone.length > 0 ? `, and removes or skips ${count(gone.length, 'test')}` : '';
    return `${by}amends ${some(paths)}${lost}: "${clip(why, 300)}"`;
  });
  const hasWork = attempt > 0 || state.baseline.earlier?.risk === 'T3';
  if (state.risk === 'T3' && hasWork)
    reasons.push(`is high-risk work: ${some(state.riskReasons, 2) || 'the loop says so'}`);
  reasons.push(...unvouched(state, attemptAt(state, attempt)?.confirmation?.best, snapshot));
  reasons.push(...(state.baseline.earlier?.unvouched ?? []).map((why) => `holds an earlier run's work, which ${why}`));
  const isEmpty = attempt === 0 && isIdle(state);
  if (isEmpty && !hasChecker(state, snapshot))
    reasons.push(`changed nothing for "${clip(state.contract.item?.task?.text ?? '', 200)}"`);
  if (reasons.length === 0) return undefined;
  const subject = attempt > 0 ? `Attempt ${attempt}` : isEmpty ? 'The maker' : 'The earlier run';
  return { id: workGateId(state, snapshot), snapshot, summary: `${subject} ${reasons.join('; it ')}` };
}

/** What rests on the maker's word alone, and the signs that a model's word does not outweigh. */
export function unvouched(state: State, scores: Scores | undefined, snapshot = state.best.snapshot): string[] {
  const { sentence, prove, item } = state.contract;
  const checker = hasChecker(state, snapshot);
  // Such a task was spared its proof because a checker would judge it.
  const isSpared = scores && state.checker && sentence && !prove && item?.task?.isUntestable;
  const { waiver, unrelated, isCutShort, doubts = [], checks = [] } = scores ?? {};
  // In a red check with nothing to count, a new failure would look like the old one.
  const isBlind = checks.some(({ passed, tests, diagnostics }) => !passed && !tests?.passed && !diagnostics);
  const isIdle = waiver?.kind === 'tests' && waiver.ran === 0 && checks.some(({ tests }) => tests);
  const unreached = unreachedText(checks);
  const assessed = state.attempts?.findLast((one) => one.candidate?.snapshot === snapshot && one.assessment);
  const strong = assessed?.assessment?.strong;
  return [
    ...(strong?.length ? [`looks like a shortcut: ${some(strong, 2)}`] : []),
    ...(unreached ? [unreached] : []),
    ...(isIdle && !checker ? [waiverText(waiver)] : []),
    ...doubts.flatMap(({ why, isWeak }) => (isWeak && (checker || isIdle) ? [] : why)),
    ...(waiver?.kind === 'no_test' && (!checker || hasRefusedReason(state))
      ? [`has no test: "${clip(waiver.why, 300)}"`]
      : []),
    ...(isSpared && !checker ? ['has no test, as the plan says'] : []),
    ...(unrelated && (!checker || isBlind || isCutShort) ? [`leaves the old failures: "${clip(unrelated, 300)}"`] : []),
  ];
}

/** A human has said no to work without a test, and no checker may let that back in. A no to an amendment is not that. */
function hasRefusedReason(state: State): boolean {
  const hadNoTest = (n: number): boolean => attemptAt(state, n)?.confirmation?.best?.waiver?.kind === 'no_test';
  return state.revoked?.some((n) => hadNoTest(n) && amendmentsOf(state, n).length === 0) ?? false;
}

/** A sub-agent's reply comes through the maker's hands, so it spares no work a human's yes. */
function hasChecker({ checker, reviews }: State, snapshot: Snapshot): boolean {
  return checker !== undefined && !reviews?.[snapshot]?.bySubAgent;
}

/** A task that changes nothing has the files of the one before it, and must not have its answer too. */
function workGateId({ run, baseline }: State, snapshot: Snapshot): string {
  const task = baseline.plan && snapshot === baseline.snapshot ? `-${run.split('.').at(-1)}` : '';
  return `w-${snapshot.slice(0, 8)}${task}`;
}

/** The gate before `apply --attempt`. A yes to it says nothing to the run, and outweighs an earlier no. */
export function takeGateId(snapshot: Snapshot): string {
  return `t-${snapshot.slice(0, 8)}`;
}

export function isTakeGate(id: string): boolean {
  return id.startsWith('t-');
}

export function isRejected(state: State, snapshot: Snapshot): boolean {
  return answerTo(state, workGateId(state, snapshot))?.approved === false;
}

/** The no that undid attempt `n`. It may have been said to a later attempt that built on this one. */
export function rejectionOf(state: State, n: number): Answer | undefined {
  if (!state.revoked?.includes(n)) return undefined;
  const later = state.attempts.filter((one) => one.n >= n && state.revoked.includes(one.n));
  const answers = later.map(({ candidate }) => candidate && answerTo(state, workGateId(state, candidate.snapshot)));
  return answers.find((one) => one?.approved === false);
}

/** Whether a snapshot may be delivered, as far as a human is concerned. */
export function isCleared(state: State, point: Point): boolean {
  const gate = workGate(state, point);
  return !gate || answerTo(state, gate.id)?.approved === true;
}

/** Under a rubric, what a human must approve is graded first. */
export function isGradedFirst({ contract }: State, { proposals = [] }: Attempt): boolean {
  const isGated = ({ name }: Proposal): boolean => contract.actions.some((one) => one.name === name && one.gate);
  return contract.rubric !== undefined && proposals.some(isGated);
}

/** Actions come once the checks that are not live show no regression. */
function mayAct(state: LoopState, attempt: Attempt): boolean {
  const { verdict, trial, candidate } = attempt;
  if (isGradedFirst(state, attempt) && !state.reviews[candidate?.snapshot ?? '']?.passed) return false;
  return !verdict && (trial?.trend === 'same' || trial?.trend === 'better') && !isRevoked(state, attempt.n);
}

/** The gate before an action's next start. One that was cut short always has one, since it may have taken effect. */
export function actionGate(state: State, n: number, index: number, proposal: Proposal): Gate | undefined {
  const { name, inputs, starts } = proposal;
  const isGated = state.contract.actions.find((action) => action.name === name)?.gate !== false;
  // An action can deliver the candidate, so it waits wherever a delivery would.
  if (!isGated && starts === 0 && amendmentsOf(state, n).length === 0 && state.risk !== 'T3') return undefined;
  const shown = Object.entries(inputs).map(([key, value]) => `${key}: ${clip(value, 80)}`);
  const what = `the action "${name}"${shown.length > 0 ? ` (${shown.join(', ')})` : ''}`;
  const summary =
    starts === 0
      ? `Attempt ${n} proposes ${what}`
      : `Attempt ${n} was cut short during ${what}, which may have taken effect. Approve to run it again, or reject to go on without`;
  const id = `a-${state.run.slice(9).replace(/[-.]/, '')}-${n}-${index + 1}${'r'.repeat(starts)}`;
  return { id, summary, n, index };
}

function actionGates(state: State, { n, proposals = [] }: Attempt): (Gate | undefined)[] {
  const isBusy = (proposal: Proposal): boolean => proposal.starts > 0 && !state.end;
  return proposals.map((one, i) => (one.result || isBusy(one) ? undefined : actionGate(state, n, i, one)));
}
