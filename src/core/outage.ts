import type { TurnState } from './state.ts';
import { end, type Step } from './step.ts';
import type { AgentId, Unavailable } from './turn.ts';
import { duration } from './words.ts';

/** The first pause where no reset is stated. Each further one is three times as long. */
const FIRST_PAUSE_MS = { server: 5000, limit: 60_000 };
const LONGEST_PAUSE_MS = 15 * 60_000;
/** How many tries in a row may each be billed for a request. */
const MAX_BILLED = 3;
/** The dollars of extra usage that a hint offers. */
const OFFER = 10;

export function withOutage<S extends TurnState>(state: S, agentId: AgentId, ending: Unavailable): S {
  // Makers that race meet one outage together, which must not lengthen the pause for each.
  if (state.race && (state.end || !isFree(state, agentId))) return state;
  const missed = (state.outages[agentId]?.missed ?? 0) + 1;
  const outage = { ending, missed, retry: retryTime(ending, missed, state.now) };
  return { ...state, outages: { ...state.outages, [agentId]: outage }, idleSince: state.idleSince ?? state.now };
}

export function withoutOutage<S extends TurnState>(state: S, agentId: AgentId): S {
  // A turn that began before a rival met the limit does not show that it has passed.
  const outage = state.race && !isFree(state, agentId) ? state.outages[agentId] : undefined;
  return { ...state, outages: { ...state.outages, [agentId]: outage }, idleSince: undefined };
}

/** The step with the first agent that can do it. Else a wait, or the end of the run where that is hopeless or too long. */
export function withFreeAgent(state: TurnState, step: Step): Step {
  if (step.kind !== 'make' && step.kind !== 'review') return step;
  const agentIds: AgentId[] = step.kind === 'make' ? [...state.contract.makers.keys()] : ['checker'];
  if (agentIds.length === 0 || isFree(state, step.kind === 'make' ? step.maker : 'checker')) return step;
  const free = agentIds.findIndex((agentId) => isFree(state, agentId));
  if (free >= 0 && step.kind === 'make') return { ...step, maker: free };

  const all = agentIds.flatMap((agentId) => state.outages[agentId] ?? []);
  const until = Math.min(...all.map(({ retry }) => retry ?? Infinity));
  const first = all.find(({ retry }) => (retry ?? Infinity) === until);
  const causes = all.map(({ ending }) => ending.why).join('; ');
  const why = step.kind === 'review' ? `The checker could not work: ${causes}` : causes;
  const isBillable = all.some(({ ending }) => ending.billable);
  const pay = `pawl resume --cost ${Math.ceil(state.spend.cost ?? 0) + OFFER}`;
  const hint = isBillable ? `To pay for it, run \`${pay}\`. ${first?.ending.hint}` : first?.ending.hint;
  if (until === Infinity) return end('blocked', why, { hint });
  const limit = limitPassed(state, until);
  const waiting = isBillable ? `${why}. To pay for it, run \`pawl stop && ${pay}\`` : why;
  if (!limit) return { key: step.key, kind: 'wait', n: step.n, until, why: waiting };
  const time = new Date(until).toISOString().slice(0, 16).replace('T', ' ');
  const when = first?.ending.until === until ? `It resets at ${time} UTC,` : 'The next try would be';
  return end('blocked', `${why}. ${when} beyond ${limit}.`, { hint });
}

function isFree({ outages, now }: TurnState, agentId: AgentId): boolean {
  const outage = outages[agentId];
  return !outage || (outage.retry ?? Infinity) <= now;
}

function retryTime({ cause, until = 0, billable }: Unavailable, missed: number, now: number): number | undefined {
  if (cause !== 'limit' && cause !== 'server') return undefined;
  if (billable && (!until || missed >= MAX_BILLED)) return undefined;
  if (until > now && missed === 1) return until;
  // A reset that was stated and did not come must not be asked about in a tight loop.
  const first = FIRST_PAUSE_MS[until && !billable ? 'server' : cause];
  return Math.max(until, now + Math.min(first * 3 ** (missed - 1), LONGEST_PAUSE_MS));
}

function limitPassed({ budget, spend, now, idleSince = now }: TurnState, until: number): string | undefined {
  const { timeMs, waitMs } = budget;
  if (timeMs !== null && spend.ms + until - now >= timeMs) return `the time budget of ${duration(timeMs)}`;
  if (waitMs !== null && until - idleSince > waitMs) return `the longest wait of ${duration(waitMs)} (budget.wait)`;
  return undefined;
}
