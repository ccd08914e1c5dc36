import fs from 'node:fs';
import { next } from '../core/next.ts';
import type { State } from '../core/state.ts';
import type { Step } from '../core/step.ts';
import type { Reply } from '../core/turn.ts';
import { clip } from '../core/words.ts';
import { writeCalling } from '../journal/callers.ts';
import type { Project } from '../journal/home.ts';
import { callingAgent, isChatOffline } from '../system/caller.ts';
import { PawlError } from '../system/errors.ts';
import type { Session } from './session.ts';
import { begin, make } from './steps/make.ts';

// Step mode is the same driver, which returns at `make`. These are that step's two halves.

/** What `begin` prints. This shape is public. */
export interface Begun {
  attempt: number;
  workspace: string;
  brief: string;
}

/** Opens the next attempt, or gives the open one again. Undefined once the run has ended. */
export async function beginAttempt(session: Session, plan: Reply): Promise<Begun | undefined> {
  const { context, emit } = session;
  const workspace = context.copies.copy('maker').dir;
  if (!isBegun(session) || !fs.existsSync(workspace)) {
    await workInChat(session);
    session.signal.throwIfAborted();
    const [step] = next(session.state);
    if (step?.kind !== 'make') return undefined;
    // An open attempt whose workspace was removed gets a new one, and keeps its plan.
    const earlier = session.state.begun[0]?.plan;
    if (!earlier) requireLearning(session.state, plan);
    await begin(step, session.state, context, emit, { lacking: await session.probeUses(), plan: earlier ?? plan });
  }
  const { attempts, begun } = session.state;
  const brief = context.evidence.get(begun[0]?.brief ?? '');
  return { attempt: attempts.length + 1, workspace, brief };
}

/** Hands in the open attempt, if there is one, and works until the run needs the maker again. */
export async function evaluateAttempt(session: Session, said: Reply, actions: unknown[]): Promise<void> {
  const { state, context, emit } = session;
  if (isBegun(session)) {
    const step = { key: 'make', kind: 'make', n: state.attempts.length + 1, maker: 0 } as const;
    const reply = { ...state.begun[0]?.plan, ...said };
    await make(step, state, context, emit, { ending: { kind: 'done' }, reply, answer: { actions }, output: '' });
  }
  await workInChat(session);
}

/** An agent that cannot reach its model would be taken for an outage, and waited for. */
async function workInChat(session: Session): Promise<void> {
  const { checker } = session.state;
  const isCutOff = (step: Step): boolean =>
    step.kind === 'review' && isChatOffline() && !!checker && 'agent' in checker;
  await session.work((step) => step.kind !== 'make' && !isCutOff(step));
  if (session.signal.aborted || !next(session.state).some(isCutOff)) return;
  session.emit({
    type: 'ended',
    outcome: 'blocked',
    reason: "The work waits for the checker, which cannot reach its model from this chat's sandbox.",
    hint: `Ask the user to run this in their own terminal: pawl resume --run ${session.state.run}`,
  });
}

/** Ties the run to the chat that called, and so unties it from any other. */
export function noteCaller(session: Session, { home, root }: Project): void {
  const { run, caller: earlier } = session.state;
  const caller = callingAgent()?.session;
  if (!caller) return;
  if (caller !== earlier) session.emit({ type: 'called', caller });
  writeCalling(home, caller, { root, run });
}

function isBegun({ state, context }: Session): boolean {
  return state.begun.length > 0 && context.slot.claimed() === state.attempts.length + 1;
}

/** Trying the same thing again is what a loop does when nothing stops it. */
function requireLearning({ attempts, best }: State, { approach, lesson }: Reply): void {
  const last = attempts.at(-1);
  if (!last || last.verdict === 'promoted') return;
  const hint = 'pawl begin --lesson "what it showed" --approach "what you will do differently"';
  if (!lesson || !approach) {
    throw new PawlError(`Attempt ${last.n} was ${last.verdict}, so the next needs a lesson and a new approach.`, hint);
  }
  const gist = (text = ''): string => text.toLowerCase().replace(/[\s.,;:!]+/g, '');
  const twin = attempts.slice(best.attempt).find(({ reply }) => gist(reply.approach) === gist(approach));
  if (twin) throw new PawlError(`Attempt ${twin.n} took this approach: ${clip(twin.summary ?? '', 300)}`, hint);
}
