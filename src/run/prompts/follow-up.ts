import { type Attempt, attemptAt, type LoopState } from '../../core/state.ts';
import { useLines } from '../turn/uses.ts';
import { adviceOn } from './advice.ts';
import {
  attemptOf,
  councilOf,
  FENCES,
  findingsOf,
  MAX_BRIEF_BYTES,
  steeringOf,
  type Tools,
  verdictOn,
  vetoTestsOf,
} from './brief.ts';
import { bytes, lines, share } from './fit.ts';
import { nudge } from './nudge.ts';
import { aims } from './rules.ts';

const CUT_SHORT = 'Your turn was cut short. Check what your folder holds, and go on from there.';
const MAX_HEARD = 500;

/** What a session has been told. */
export interface Told {
  /** The attempt that it last worked on. */
  n: number;
  /** How many of the human's notes. */
  notes: number;
  /** The parts of the goal and the rules that may change within a run. */
  terms: string[];
  /** The latest lines of its briefs. */
  heard: string[];
}

/** What a session knows once it has read `brief`. */
export function toldOf(state: LoopState, n: number, lacking: string[], brief: string, before?: Told): Told {
  const heard = [...new Set([...(before?.heard ?? []), ...brief.split('\n')])].slice(-MAX_HEARD);
  return { n, notes: state.notes.length, terms: termsOf(state, lacking), heard };
}

/** The brief for a session that goes on: the verdict, and whatever else it has not heard. */
export function writeFollowUp(state: LoopState, n: number, tools: Tools, lacking: string[], told: Told): string {
  const last = attemptAt(state, told.n);
  const isCutShort = !last || last.ending.kind === 'interrupted';
  const ask = state.contract.mode === 'step' ? 'Hand in' : 'Reply';
  const head = `This is ${attemptOf(state, n)}. ${isCutShort ? `${CUT_SHORT} ` : ''}${ask} as first asked.`;
  const room = MAX_BRIEF_BYTES - bytes(head + FENCES) - 8;
  const steering = steeringOf(state.notes.slice(told.notes))(room / 2);
  const changed = termsOf(state, lacking).filter((line) => !told.terms.includes(line));
  const news = last && [
    lines(state.race ? [nudge(state.race, n)] : []),
    findingsOf(state, last.n + 1),
    vetoTestsOf(state),
    ...verdictOn(last, curesOf(last, state, told), state, tools),
    councilOf(state),
  ];
  const body = share([lines(changed), ...(news ?? [])], room - bytes(steering));
  const fences = body.includes('```') && !told.heard.includes(FENCES) && FENCES;
  return `${[head, steering, fences, body].filter(Boolean).join('\n\n')}\n`;
}

/** Such as a metric's best, or whether a connector works. */
function termsOf(state: LoopState, lacking: string[]): string[] {
  return [...aims(state, true), ...useLines(state.contract.uses, lacking)];
}

/** The advice on a plain regression is general, and is given once. Any other is the cure, and is given each time. */
function curesOf(last: Attempt, state: LoopState, { heard }: Told): string[] {
  const isPlain = last.verdict === 'regressed' && !last.candidate?.dropped.length && !last.candidate?.extended;
  return adviceOn(last, state, true).filter((line) => !(isPlain && heard.includes(line)));
}
