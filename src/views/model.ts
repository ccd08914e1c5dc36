import type { Agent } from '../core/agent.ts';
import type { Ledger } from '../core/audit/claims.ts';
import { isApplied, isReplaced } from '../core/delivery.ts';
import type { Amendment, Outcome } from '../core/events.ts';
import { answerableGates, isCleared, rejectionOf, waitingGates, workGate } from '../core/gates.ts';
import type { Unworked } from '../core/list/item.ts';
import { LAST_REVIEW } from '../core/list/plan.ts';
import { needsReview } from '../core/loop/advance.ts';
import { answer } from '../core/loop/answer.ts';
import { amendmentsOf } from '../core/loop/lineage.ts';
import { isDone } from '../core/loop/next.ts';
import { named } from '../core/results.ts';
import { type Attempt, asLoop, attemptAt, holdoutsAsked, isFinal, type LoopState, type State } from '../core/state.ts';
import type { Stretch } from '../core/stretches.ts';
import type { Review } from '../core/verdict/review.ts';
import { isJudged } from '../core/verdict/risk.ts';
import type { CheckScore, Scores } from '../core/verdict/scores.ts';
import { clip } from '../core/words.ts';
import type { Asked } from '../storage/asked.ts';
import type { Assignment } from '../storage/assignments.ts';
import type { Typed } from '../storage/typed.ts';
import { chatNotes, type InChat } from './chat.ts';
import { evidenceOf, type Reason } from './evidence.ts';
import { type ItemView, itemsOf } from './items.ts';
import { command, nextCommands, offerText } from './next.ts';
import { flakyNames, type Note, notesOf } from './notes.ts';

const BY_SUB_AGENT = "The review came from the chat's own sub-agent, and is weaker than a checker's.";
const WEAKER: Note = {
  kind: 'untested',
  text: "The review is weaker than a checker's: the maker's own chat handed it in, and Pawl did not see who answered.",
};

/** What a view needs to know beyond the journal. */
export interface Seen {
  running: boolean;
  /** No other run would be taken for this one, so commands need no `--run`. */
  alone: boolean;
  assignments?: Assignment[];
  typed?: Typed;
  asked?: Asked;
  chat?: InChat;
  /** Of an item's run: its list, which hears of answers, merges and applies first. */
  list?: { state: State; running: boolean };
}

/** `makerName` is the agent's, `command`, or in step mode `caller`. What a human has rejected `isUndone`, and `whyUndone` is their reason. */
export type AttemptView = Attempt & { makerName: string; isUndone: boolean; whyUndone?: string };

type Recorded = 'run' | 'contract' | 'budget' | 'risk' | 'riskReasons' | 'baseline' | 'race' | 'wait' | 'pushed';

/** All that is told of a run, worked out once. Status, the JSON, the report, STATE.md and the dashboard put it into words. */
export interface RunView extends Pick<State, Recorded | 'now'> {
  status: ItemView['status'] | 'waiting' | 'open';
  /** Null while the run is open. */
  outcome: Outcome | null;
  reason: string;
  hint?: string;
  /** A gate may wait all the same. */
  isGoalMet: boolean;
  /** A process is working on it now. */
  running: boolean;
  basis: 'verified' | 'judged';
  /** `isApproved` is absent where no human needs to be asked. */
  best: State['best'] & { review?: Review; amendments: Amendment[]; isApproved?: boolean; hasChanged: boolean };
  attempts: AttemptView[];
  /** The attempts that a maker is at. */
  making: { n: number; agent?: Agent }[];
  items?: ItemView[];
  /** What looks like an open task of a plan, and is not worked. */
  unworked?: Unworked[];
  ledger?: Ledger;
  /** `isReason`: the run is blocked at this one, so its reason tells of it. */
  gates: { id: string; summary: string; isReason: boolean }[];
  /** `since` is when the time was last counted, while the run works. */
  spend: State['spend'] & { attempts: number; since?: number };
  /** Only on a fleet: the steps that are out, and who has each. */
  workers?: Assignment[];
  /** How often the holdouts ran on a candidate. Null without any. */
  holdouts: { asked: number } | null;
  /** The tests and checks that both passed and failed on one snapshot. */
  flaky: string[];
  /** The sandbox's name, or `none` if any part of the run had none. Null where that is not on record. */
  sandbox: string | null;
  /** The hosts that a command asked for, and that `network` does not list. */
  refusedHosts: string[];
  applied: 'no' | 'partly' | 'yes';
  /** `items` counts those of a list that each holds. */
  deliveries: (State['deliveries'][number] & { items?: number; isReplaced: boolean })[];
  /** The commands that apply the rest, and that take back the last apply, where they would work. */
  applyRest?: string;
  undo?: string;
  evidence: Reason[];
  /** Best's changes without which the tests concerned pass too. Null where that was not looked for. */
  untested: Stretch[] | null;
  notes: Note[];
  /** What is wrong with the attempt that `next` offers to take. */
  offer?: string;
  /** The commands to type next, the likeliest first. */
  next: string[];
}

export function viewOf(own: State, seen: Seen): RunView {
  const state = seen.list ? asListed(asLoop(own), seen.list.state) : own;
  const { run, contract, budget, risk, riskReasons, baseline, race, wait, pushed, now, best, end, confined } = state;
  // In step mode no process runs while the chat works on a task.
  const items = itemsOf(state, seen.running || (contract.mode === 'step' && !end));
  const shown = items?.filter(isWorthShowing);
  const listed = seen.list && itemsOf(seen.list.state, seen.list.running)?.find((item) => item.run === run);
  const { status, outcome, reason, isGoalMet } = listed ?? progressOf(state, seen, items);
  const answerable = seen.list && answerableGates(seen.list.state).map(({ id }) => id);
  const gates = waitingGates(state).filter(({ id }) => answerable?.includes(id) ?? true);
  const isWeaker =
    state.reviews?.[best.snapshot]?.bySubAgent || seen.chat?.reviews.some(({ bySubAgent }) => bySubAgent);
  const hasBest = isApplied(state, best);
  const hasTaken = state.deliveries.some(({ taken }) => taken);
  const mayUndo = state.deliveries.at(-1)?.done && !contract.item;
  const { attempts = [], begun = [], revoked = [], flaky = [] } = state;
  const next = nextCommands(state, seen);
  const judged = attempts.filter(({ verdict }) => verdict).length;
  return {
    ...{ run, contract, budget, risk, riskReasons, baseline, race, wait, pushed, now },
    ...{ status, outcome, isGoalMet },
    items: shown,
    unworked: state.list?.unworked,
    reason: isWeaker && outcome ? `${reason.replace(/\.?$/, '.')} ${BY_SUB_AGENT}` : reason,
    hint: listed ? undefined : end?.hint,
    running: seen.running,
    basis: isJudged(contract) || best.scores?.unrelated ? 'judged' : 'verified',
    best: {
      ...best,
      scores: withNewTests(state),
      review: state.reviews?.[best.snapshot],
      amendments: amendmentsOf(state, best.attempt),
      isApproved: workGate(state, best) && isCleared(state, best),
      hasChanged: best.snapshot !== baseline.snapshot,
    },
    attempts: attempts.map((one) => ({
      makerName: makerOf(state, one),
      isUndone: revoked.includes(one.n),
      whyUndone: rejectionOf(state, one.n)?.why,
      // V8 is several times slower where keys follow a spread.
      ...one,
    })),
    making: begun.flatMap(({ n, maker, isMissed }) => (isMissed ? [] : { n, agent: contract.makers[maker] })),
    ledger: state.ledger,
    gates: gates.map(({ id, summary }) => ({ id, summary, isReason: id === end?.gate })),
    spend: {
      ...state.spend,
      ms: Math.max(state.spend.ms, seen.chat?.tasksMs ?? 0),
      attempts: items?.reduce((sum, item) => sum + item.attempts, 0) ?? judged,
      since: seen.running ? state.clock : undefined,
    },
    workers: contract.fleet && (seen.assignments ?? []),
    holdouts: contract.holdouts.length > 0 ? { asked: holdoutsAsked(state) } : null,
    flaky: flakyNames(flaky),
    sandbox: confined ? ('name' in confined ? confined.name : 'none') : null,
    refusedHosts: state.refusedHosts ?? [],
    applied: hasBest ? 'yes' : state.deliveries.length > 0 ? 'partly' : 'no',
    deliveries: state.deliveries.map((one, i) => ({
      ...one,
      // One best after another only adds to it.
      isReplaced: hasTaken && isReplaced(state, i),
      items: shown?.filter(({ mergedAt }) => mergedAt !== undefined && mergedAt <= one.attempt).length,
    })),
    applyRest: mayUndo && !hasBest && gates.length === 0 ? command('apply', run, seen.alone) : undefined,
    // Without --run, it would take back another run's later apply.
    undo: mayUndo ? command('undo', run, false) : undefined,
    evidence: evidenceOf(state),
    untested: attemptAt(state, best.attempt)?.takenBack?.untested ?? null,
    notes: [...notesOf(state), ...chatNotes(state, seen.chat), ...(isWeaker ? [WEAKER] : [])],
    offer: offerText(state, next),
    next,
  };
}

/** The last review of a plan is no task of the user's, and is listed only where it has more to tell than a pass. */
function isWorthShowing({ id, task, run, isGoalMet, attempts }: ItemView): boolean {
  return id !== LAST_REVIEW.id || !task || (run !== null && (!isGoalMet || attempts > 0));
}

/** Best is compared without the tests that it adds, and a reader counts them. */
function withNewTests(state: State): Scores | undefined {
  const { attempt, scores } = state.best;
  const confirmed = attemptAt(state, attempt)?.confirmation?.scores.checks ?? [];
  const counted = (check: CheckScore): CheckScore => {
    const { tests } = named(confirmed, check) ?? {};
    return tests && tests.failed === check.tests?.failed ? { ...check, tests } : check;
  };
  return scores && { ...scores, checks: scores.checks.map(counted) };
}

/** An item's run, with the answers that its list holds for it, and the applies that took its work along. */
function asListed(own: LoopState, { list, answers, deliveries }: State): State {
  const state = answers.reduce(answer, own);
  const merged = list?.items.find(({ run }) => run === own.run)?.join?.after.attempt ?? Infinity;
  const holding = deliveries.flatMap(({ item, taken: _, ...one }) => {
    if (one.attempt >= merged) return { ...one, attempt: state.best.attempt };
    const taken = item?.run === own.run && attemptAt(own, item.attempt)?.candidate?.snapshot;
    return item && taken ? { ...one, attempt: item.attempt, taken } : [];
  });
  return { ...state, deliveries: holding };
}

type Progress = Pick<RunView, 'status' | 'outcome' | 'reason' | 'isGoalMet'>;

function progressOf(state: State, { running, asked }: Seen, items?: ItemView[]): Progress {
  const { end, contract, wait, dispatched, begun = [] } = state;
  const isMet = items?.length ? items.every((item) => item.isGoalMet) : isDone(state) && !needsReview(state);
  const isGoalMet = isFinal(state) || isMet;
  if (end) return { status: end.outcome, outcome: end.outcome, reason: end.reason, isGoalMet };

  const open = (status: RunView['status'], reason: string): Progress => ({ status, outcome: null, reason, isGoalMet });
  if (running && wait) return open('waiting', `The run is waiting: ${wait.why}`);
  // The clock stands still while the question waits.
  if (running && state.clock === undefined && state.preview && !hasBegun(state))
    return open('waiting', 'Its terminal asks whether to start the run.');
  if (running) return open('running', 'The run is working.');
  if (contract.mode === 'step') {
    if (asked)
      return open(
        'open',
        "The work needs a review, and no checker can run here. The chat's own sub-agent may give a weaker one.",
      );
    const task = items?.find(({ run, outcome }) => run && !outcome);
    if (task) return open('open', `The chat has this task: ${clip(task.task ?? task.id, 200)}`);
    const idle = isGoalMet ? 'The goal is met, and the run has not ended yet.' : 'The goal is not met yet.';
    return open('open', begun[0] ? `${state.ledger ? 'Round' : 'Attempt'} ${begun[0].n} has begun.` : idle);
  }
  const isOut = items?.some(({ run, outcome }) => run && !outcome) || Object.keys(dispatched).length > 0;
  const workers = 'Workers go on with any steps that they have, unless pawl stop has cancelled them.';
  if (contract.fleet && isOut) return open('stopped', `The run was stopped, and nothing is lost. ${workers}`);
  return open('stopped', 'The run was stopped before it ended. Nothing is lost.');
}

/** A maker has had a turn, so the user has agreed to the run. */
export function hasBegun({ attempts, begun, list }: State): boolean {
  return Boolean(attempts?.length || begun?.length || list?.runs);
}

export function makerOf({ contract }: State, attempt: Attempt): string {
  const maker = contract.makers[attempt.maker];
  if (maker) return 'agent' in maker ? maker.agent : 'command';
  return contract.mode === 'ops' ? 'none' : 'caller';
}
