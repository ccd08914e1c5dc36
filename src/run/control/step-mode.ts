import fs from 'node:fs';
import type { Snapshot } from '../../core/events.ts';
import { next } from '../../core/next.ts';
import type { LoopState } from '../../core/state.ts';
import type { Step } from '../../core/step.ts';
import type { Reply } from '../../core/turn.ts';
import { clip } from '../../core/words.ts';
import { writeCalling } from '../../storage/callers.ts';
import type { Project } from '../../storage/home.ts';
import { callingAgent, isChatOffline } from '../../system/caller.ts';
import { PawlError } from '../../system/errors.ts';
import type { Session } from '../session.ts';
import { begin, type Make, make, suppliesAtStart } from '../steps/make.ts';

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
    const step = await nextMake(session);
    session.signal.throwIfAborted();
    if (!step) return undefined;
    const { loop: state } = session;
    // An open attempt whose workspace was removed gets a new one, and keeps its plan.
    const earlier = state.begun[0]?.plan;
    if (!earlier) requireLearning(state, plan);
    const base = (await isEditedSince(session)) ? lastBase(state) : undefined;
    const opening = { lacking: await session.probeUses(), plan: earlier ?? plan, base };
    await begin(step, { ...state, begun: [] }, context, emit, opening);
  }
  const { attempts, begun } = session.loop;
  const brief = context.evidence.get(begun[0]?.brief ?? '');
  return { attempt: attempts.length + 1, workspace, brief };
}

/**
 * Hands in the open attempt, and works until the run needs the maker again. With none open, what was edited or is said
 * since the last verdict is the next attempt. False where there is no such thing.
 */
export async function evaluateAttempt(session: Session, said: Reply, actions: unknown[]): Promise<boolean> {
  const { context, emit } = session;
  const due = isBegun(session) ? undefined : await nextMake(session);
  const isSaid = actions.length + Object.keys(said).length > 0;
  if (due && isKept(session) && (isSaid || (await isEditedSince(session)))) {
    await begin(due, session.loop, context, emit, { lacking: [], plan: {}, base: lastBase(session.loop) });
  }
  if (!isBegun(session)) return false;

  const { loop: state } = session;
  const step = { key: 'make', kind: 'make', n: state.attempts.length + 1, maker: 0 } as const;
  const reply = { ...state.begun[0]?.plan, ...said };
  await make(step, state, context, emit, { ending: { kind: 'done' }, reply, answer: { actions }, output: '' });
  await workInChat(session);
  return true;
}

/** Does all that needs no maker. Undefined unless the run then needs one. */
async function nextMake(session: Session): Promise<Make | undefined> {
  await workInChat(session);
  const [step] = session.signal.aborted ? [] : next(session.state);
  return step?.kind === 'make' ? step : undefined;
}

/** The workspace is still the one that the last attempt was read from. */
function isKept({ loop: { attempts }, context }: Session): boolean {
  return attempts.length > 0 && context.slot.claimed() === attempts.length + 1 && context.copies.copy('maker').exists();
}

function lastBase({ attempts, start }: LoopState): Snapshot {
  const last = attempts.at(-1);
  return last?.base ?? (last ?? { start }).start.snapshot;
}

async function isEditedSince(session: Session): Promise<boolean> {
  const { loop: state, context } = session;
  const last = state.attempts.at(-1);
  if (!isKept(session)) return false;
  try {
    const { raw } = await context.outside.capture(lastBase(state), await suppliesAtStart(state, context));
    return raw !== last?.candidate?.raw;
  } catch (error) {
    // What cannot be read is no attempt. It is the user's to mend, unless the last verdict has said so already.
    if (error instanceof PawlError && !last?.candidate) return false;
    throw error;
  }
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

function isBegun({ loop: state, context }: Session): boolean {
  return state.begun.length > 0 && context.slot.claimed() === state.attempts.length + 1;
}

/** Trying the same thing again is what a loop does when nothing stops it. */
function requireLearning({ attempts, best }: LoopState, { approach, lesson }: Reply): void {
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
