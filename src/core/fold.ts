import { answer } from './answer.ts';
import { foldLedger } from './claims.ts';
import { foldDelivery } from './delivery.ts';
import type { Entry, Proposal } from './events.ts';
import { isAmong } from './flaky.ts';
import { foldItem, reopenAll } from './items.ts';
import { judge, update } from './judge.ts';
import { foldMaking } from './making.ts';
import { withoutOutage } from './outage.ts';
import { higher, startingTier } from './risk.ts';
import { initial, type State } from './state.ts';

/** Whoever stops a run, or resumes one that ended, may have mended the cause. So every agent gets a new try. */
const NO_OUTAGE = { outages: {}, idleSince: undefined, wait: undefined };

/** The state after one more event. */
export function fold(before: State | undefined, event: Entry): State {
  if (event.type === 'started') return initial(event);
  if (!before) throw new Error(`A journal must open with "started", not "${event.type}"`);
  const state = confine(learn(tick(afterJump(before, event), event), event), event);

  switch (event.type) {
    case 'discovered':
    case 'opened':
    case 'closed':
    case 'joined':
    case 'rejoined':
      return foldItem(state, event);
    case 'surveyed':
    case 'rechecked':
    case 'sorted':
      return { ...state, ledger: foldLedger(state.ledger, event) };
    case 'probed': {
      if (state.attempts[event.n - 1]?.verdict) return state;
      const ledger = foldLedger(state.ledger, event);
      const isFresh = ledger?.rows.length !== state.ledger?.rows.length;
      return judge({ ...state, ledger }, event.n, isFresh ? 'promoted' : 'repeat', event.summary);
    }
    case 'baselined': {
      const { standing, held, sampleMs, rewritten, renamings } = event;
      const baseline = { ...state.baseline, standing, held, sampleMs, rewritten };
      return { ...state, baseline, renamings, best: { ...state.best, standing, held } };
    }
    case 'reframed': {
      if (state.attempts.length > 0 || state.begun.length > 0) return state;
      const { contract, contractHash, standing } = event;
      const risk = higher(state.risk, startingTier(contract));
      return {
        ...state,
        contract,
        contractHash,
        risk,
        baseline: { ...state.baseline, standing },
        best: { ...state.best, standing },
      };
    }
    case 'previewed':
      return { ...state, preview: event.preview };
    case 'advised':
      return { ...state, advice: { n: event.n, advice: event.advice } };
    case 'raced':
      return state.race || event.first !== state.attempts.length + 1
        ? state
        : { ...state, race: { first: event.first, last: event.last } };
    case 'began':
    case 'spent':
    case 'missed':
    case 'made':
      return foldMaking(state, event);
    case 'sent':
      return { ...state, errands: { ...state.errands, [event.key]: event.id } };
    case 'returned': {
      const { [event.key]: _, ...errands } = state.errands;
      return { ...state, errands };
    }
    case 'refused':
      return { ...state, refusedHosts: [...new Set(state.refusedHosts).add(event.host)] };
    case 'called':
      return { ...state, caller: event.caller };
    case 'waiting':
      return { ...state, wait: event.wait };
    case 'waited':
      return { ...state, wait: undefined };
    case 'merged': {
      const unmeasured = { trial: undefined, confirmation: undefined, holding: undefined, assessment: undefined };
      const merged = { start: event.onto, candidate: event.candidate, merge: { conflicts: [] } };
      return update(state, event.n, { ...unmeasured, ...merged });
    }
    case 'clashed':
      return update(state, event.n, { merge: { conflicts: event.conflicts } });
    case 'measured':
      return update(state, event.n, { trial: event.trial });
    case 'trimmed':
      return update(state, event.n, { candidate: event.candidate });
    case 'confirmed':
      return update(state, event.n, { confirmation: event.confirmation });
    case 'held':
      return update(state, event.n, { holding: event.holding });
    case 'acting':
      return changeProposal(state, event.n, event.index, ({ starts }) => ({ starts: starts + 1 }));
    case 'acted':
      return changeProposal(state, event.n, event.index, () => ({ result: event.result }));
    case 'assessed': {
      const { tier, reasons } = event.assessment;
      const raised = tier >= state.risk && { risk: tier, riskReasons: reasons.slice(0, 10) };
      return { ...update(state, event.n, { assessment: event.assessment }), ...raised };
    }
    case 'reviewed':
      return { ...withoutOutage(state, 'checker'), reviews: { ...state.reviews, [event.snapshot]: event.review } };
    case 'answered':
      return answer(state, event.answer);
    case 'steered':
      return { ...state, notes: [...state.notes, event.text] };
    case 'judged':
      return judge(state, event.n, event.verdict, event.summary);
    case 'ended': {
      const { outcome, reason, hint, gate } = event;
      return { ...state, ...NO_OUTAGE, clock: undefined, end: { outcome, reason, hint, gate } };
    }
    case 'resumed': {
      // A human has seen the ending, so its cause is forgiven. After a mere kill, nothing is.
      const forgiven = state.end && { end: undefined, stale: 0, plea: undefined, halted: undefined };
      const list = state.end && state.list ? reopenAll(state.list) : state.list;
      const named = event.checker && { checker: event.checker, checkerNamed: true };
      const budget = { ...state.budget, ...event.budget };
      return { ...state, ...forgiven, ...named, list, idleSince: undefined, clock: event.at, budget };
    }
    case 'stopped':
      return { ...state, ...NO_OUTAGE, clock: undefined };
    default: {
      const delivered = foldDelivery(state, event);
      if (!delivered) throw new Error(`No event is called "${event.type}"`);
      return { ...state, ...delivered };
    }
  }
}

/** Time counts between the events of a working run, so not while it lies stopped or killed. */
function tick(state: State, event: Entry): State {
  if (state.clock === undefined || event.type === 'resumed' || event.message) return { ...state, now: event.at };
  const ms = state.spend.ms + Math.max(0, event.at - state.clock);
  return { ...state, now: event.at, clock: event.at, spend: { ...state.spend, ms } };
}

function afterJump(state: State, { jump }: Entry): State {
  if (!jump) return state;
  const moved = (time?: number): number | undefined => time && time + jump;
  return { ...state, clock: moved(state.clock), idleSince: moved(state.idleSince) };
}

function learn(state: State, event: Entry): State {
  if (!('flaky' in event || 'noise' in event)) return state;
  const flaky = [...state.flaky];
  for (const found of event.flaky ?? []) if (!isAmong(flaky, found)) flaky.push(found);
  return { ...state, flaky, noise: event.noise ?? state.noise };
}

function confine(state: State, { confined }: Entry): State {
  return !confined || (state.confined && 'problem' in state.confined) ? state : { ...state, confined };
}

function changeProposal(state: State, n: number, index: number, change: (old: Proposal) => Partial<Proposal>): State {
  const proposals = state.attempts[n - 1]?.proposals?.map((one, i) => (i === index ? { ...one, ...change(one) } : one));
  return update(state, n, { proposals });
}
