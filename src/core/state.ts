import type { Agent } from './agent.ts';
import type { Ledger } from './audit/claims.ts';
import type { Budget, Contract, Tier } from './contract.ts';
import type { Deliveries } from './delivery.ts';
import type {
  Answer,
  Baseline,
  BaselineFacts,
  Confined,
  End,
  Entry,
  Findings,
  Hash,
  ItemResult,
  Made,
  Noise,
  Snapshot,
  Started,
  Verdict,
} from './events.ts';
import type { Found, Item } from './list/item.ts';
import { NOTHING, type Spend, type Tally } from './spend.ts';
import type { AgentId, Outage, Reply, Wait } from './turn.ts';
import type { Flaky } from './verdict/flaky.ts';
import type { Renaming } from './verdict/renaming.ts';
import type { Advice, Review, VetoTest } from './verdict/review.ts';
import { higher, startingTier } from './verdict/risk.ts';
import type { Scores } from './verdict/scores.ts';

/** A snapshot, and the attempt that made it. The baseline is attempt 0. */
export interface Point {
  attempt: number;
  snapshot: Snapshot;
}

export interface Attempt extends Made, Findings {
  n: number;
  start: Point;
  brief?: Hash;
  base?: OpenAttempt['base'];
  /** Who made it, as a place in the contract's list. */
  maker: number;
  /** What its maker spent. */
  usage: Tally;
  /** What the council said before it. */
  advice?: Advice[];
  /** A rival of its race became best first. Its edits were put onto that, which is now its start, or could not be. */
  merge?: { conflicts: string[] };
  verdict?: Verdict;
  summary?: string;
}

/** An attempt that a maker has begun and not yet handed in. */
export interface OpenAttempt {
  n: number;
  brief: Hash;
  maker: number;
  usage: Tally;
  start: Point;
  /** What a turn that an outage cut short had done. The next turn goes on from there. */
  left?: Snapshot;
  /** In step mode, where the workspace is kept from the attempt before: what it was last prepared at. */
  base?: Snapshot;
  /** Its last turn met an outage, so nobody works on it. */
  isMissed?: boolean;
  /** In step mode: what the maker said at `begin`, and when. */
  plan?: Reply;
  since: number;
}

/** Attempts that are made at the same time, by their numbers. It lasts until each has its verdict. */
export interface Race {
  first: number;
  last: number;
  /** One of them has brought something new. */
  isFresh?: boolean;
}

export interface ListItem extends Item {
  run?: string;
  /** What was joined when its run started. */
  start?: Snapshot;
  /** How its run has ended. Absent while that goes on. */
  result?: ItemResult;
  /** How its run last ended, even while it goes on: its gates still wait, and its attempts are still spent. */
  latest?: ItemResult;
  /** A human has had their say since its run ended, so that run goes on. */
  isReopened?: boolean;
  /** Best before and after its work was joined, the last best on which its checks held, and the gates on that work. */
  join?: { before: Point; after: Point; heldOn: Snapshot; gates: ItemResult['gates'] };
}

export interface List extends Found {
  items: ListItem[];
  /** How many runs its items have had. */
  runs: number;
}

/** What every kind of run has. */
interface Common extends Deliveries {
  run: string;
  project: string;
  contract: Contract;
  contractHash: Hash;
  /** The contract's budget, with what `resume` has changed. */
  budget: Budget;
  /** The contract's tier, as diffs have raised it, and why. Nothing lowers it. */
  risk: Tier;
  riskReasons: string[];
  /** The contract's checker, or the one that `resume` named. */
  checker?: Agent;
  /** A checker that the user named is asked at any tier. */
  checkerNamed: boolean;
  answers: Answer[];
  /** What humans have told the maker, oldest first. */
  notes: string[];
  /** How many of them a brief has held. */
  notesRead?: number;
  /** What the user was shown before the run began. It tells of the machine too, so the state cannot derive it. */
  preview?: Hash;
  baseline: Baseline & Partial<BaselineFacts>;
  /** `held` is its scores on the holdouts. */
  best: Point & { scores?: Scores; held?: Scores };
  /** On a fleet: the ids of the steps that are with a worker, by their keys. They outlive a driver that is killed. */
  dispatched: Record<string, string | undefined>;
  /** In step mode: the chat session that works on the run, which the Stop hook keeps going. */
  caller?: string;
  /** Once a part of the run has had no sandbox, this stays so. Runs of earlier releases have no record. */
  confined?: Confined;
  /** The hosts that a command asked for, and that the loop does not list. */
  refusedHosts?: string[];
  wait?: Wait;
  spend: Spend;
  /** When the last event came. */
  now: number;
  /** The same, while the run works. */
  clock?: number;
  end?: End;
}

/** What a run has whose own makers take turns. */
interface Turns {
  /** Where the next attempt starts. */
  start: Point;
  /** Those that are handed in, by number. Only a race leaves gaps. */
  attempts: Attempt[];
  begun: OpenAttempt[];
  outages: Partial<Record<AgentId, Outage>>;
  /** Since when no agent has been able to work. */
  idleSince?: number;
  /** Attempts in a row that brought nothing new. */
  stale: number;
  /** The maker's reason for giving up, until a human resumes the run. */
  blockedReason?: string;
}

interface Loop extends Turns {
  flaky: Flaky[];
  renamings: Renaming[];
  noise: Noise;
  race?: Race;
  reviews: Record<Snapshot, Review>;
  /** The checker's tests that failed, and so are a part of the goal. */
  vetoTests?: VetoTest[];
  /** Why a checker that the work could do without gave no verdict. */
  unreviewed?: Record<Snapshot, string>;
  /** The attempts whose work a human has rejected. */
  revoked: number[];
  /** The council's latest advice, and the attempt that it is for. */
  advice?: { n: number; advice: Advice[] };
  /** How each judged attempt failed, in a form that is equal when it comes again. */
  signatures: string[];
  /** What a halting guard found, until a human resumes the run. */
  halted?: string;
}

/** One kind's state. Any kind may be asked for another's field, and has none. */
type Kind<Name, Own> = Common &
  Own & { kind: Name } & Partial<Record<Exclude<keyof Loop | 'list' | 'ledger', keyof Own>, undefined>>;

export type LoopState = Kind<'loop', Loop>;
/** A list has items in place of attempts, and its best is what is joined so far. */
export type ListState = Kind<'list', { list?: List }>;
/** An audit's attempts are rounds, which bring claims and no edits. */
export type AuditState = Kind<'audit', Turns & { ledger?: Ledger }>;
export type TurnState = LoopState | AuditState;
export type State = LoopState | ListState | AuditState;

export function initial({ run, project, contract, contractHash, baseline, at }: Entry<Started>): State {
  const start = { attempt: 0, snapshot: baseline.snapshot };
  const common = {
    run,
    project,
    contract,
    contractHash,
    budget: contract.budget,
    risk: higher(startingTier(contract), baseline.earlier?.risk ?? 'T0'),
    riskReasons: [],
    checker: contract.checker,
    checkerNamed: contract.checkerNamed,
    answers: [],
    notes: [],
    baseline,
    best: start,
    dispatched: {},
    spend: { ...NOTHING, ms: 0, roles: {} },
    now: at,
    clock: at,
    deliveries: [],
  };
  if (contract.discover) return { ...common, kind: 'list' };
  const turns = { ...common, start, attempts: [], begun: [], outages: {}, stale: 0 };
  if (contract.audit) return { ...turns, kind: 'audit' };
  const noise = { jitters: [], latest: 0 };
  return { ...turns, kind: 'loop', flaky: [], renamings: [], noise, reviews: {}, revoked: [], signatures: [] };
}

/** For what only a loop can be asked to do. */
export function asLoop(state: State): LoopState {
  if (state.kind !== 'loop') throw new Error(`Run ${state.run} is no loop`);
  return state;
}

export function attemptAt({ attempts = [] }: State, n: number): Attempt | undefined {
  return attempts[n - 1]?.n === n ? attempts[n - 1] : attempts.findLast((attempt) => attempt.n === n);
}

export function openAttemptAt({ begun }: State, n: number): OpenAttempt | undefined {
  return begun?.find((open) => open.n === n);
}

/** Only these two outcomes cannot be resumed. */
export function isFinal(state: State): boolean {
  return state.end?.outcome === 'success' || state.end?.outcome === 'no-op';
}

export function isPushed({ pushed, best }: State): boolean {
  return pushed?.isWhole === true && pushed.attempt === best.attempt;
}

export function needsDelivery(state: State): boolean {
  const { contract, end, list, best } = state;
  if (!contract.deliver || contract.item || !end || isPushed(state)) return false;
  // Later runs skip the items that succeeded, so their work goes out now or never.
  const isSound = list?.items.every(({ task, result }) => !task && !result?.isVoid && !result?.halts) ?? false;
  return end.outcome === 'success' || (isSound && best.attempt > 0);
}

/** What makers have learned, in this run and the one that it starts from. Oldest first. */
export function lessons(state: State): string[] {
  const learned = state.attempts?.flatMap((attempt) => attempt.reply.lesson ?? []) ?? [];
  return [...new Set([...((state.baseline.plan ?? state.baseline.earlier)?.lessons ?? []), ...learned])];
}

/** How often a candidate was put to the holdouts. Each answer tells the maker a little about them. */
export function holdoutsAsked({ attempts = [] }: State): number {
  return attempts.filter((attempt) => attempt.holdoutResult).length;
}

/** What the maker's workspace was prepared at. */
export function turnStart(state: TurnState, n: number): Snapshot {
  const open = openAttemptAt(state, n);
  const left = open?.start.snapshot === state.start.snapshot ? open.left : undefined;
  return open?.base ?? left ?? state.start.snapshot;
}
