import { isDone } from '../../core/loop/next.ts';
import { next } from '../../core/next.ts';
import type { Step } from '../../core/step.ts';
import type { Reply } from '../../core/turn.ts';
import { writeCalling } from '../../storage/callers.ts';
import { readableRun } from '../../storage/runs.ts';
import { callingAgent } from '../../system/caller.ts';
import type { AuditMachine } from '../audit/machine.ts';
import { DryRunner } from '../dry-run/runner.ts';
import type { Session } from '../session.ts';
import { handIn, hasWorkspace, type Opening, openAttempt } from './attempt.ts';
import { answerForChat, askChat, lacksChecker } from './sub-agent.ts';

type Outlook = Awaited<ReturnType<DryRunner['outlook']>>;

/** What the chat hands in beside its edits. */
export interface Said {
  reply: Reply;
  actions: unknown[];
  /** In an audit. */
  claims?: unknown[];
}

/** Does all that needs nobody in the chat, and then hands over to it: an attempt, a round or a checker's question. */
export function workInChat(session: Session, opening: Opening = {}): Promise<void> {
  return inTurn(session, (own) => handOver(own, opening));
}

/** Hands in what the chat has done, and works until the run needs it again. False where there was nothing to hand in. */
export async function evaluateInChat(session: Session, said: Said): Promise<boolean> {
  let isNew = false;
  await inTurn(session, async (own) => {
    const { attempts = [], begun = [] } = own.state;
    if (begun.length === 0 || !hasWorkspace(own)) await handOver(own, { isFollowUp: true });
    // What is said cannot be about a brief that the chat has yet to see.
    isNew = attempts.length + begun.length > 0 && !own.signal.aborted && (await handInAny(own, said));
    await handOver(own, { isFollowUp: true });
  });
  return isNew;
}

/** The verdict beforehand on the open attempt. It spends none. */
export async function checkInChat(session: Session, reply: Reply): Promise<Outlook | undefined> {
  let outlook: Outlook | undefined;
  await inTurn(session, async ({ loop: state, context }) => {
    const [open] = state.begun;
    if (!open) return;
    const runner = new DryRunner(open.n, { ...state, start: open.start }, context);
    outlook = await runner.outlook(reply).finally(() => runner.close());
  });
  return outlook;
}

export function reviewInChat(session: Session, snapshot: string, reply: string): Promise<void> {
  return inTurn(session, async (own) => {
    await answerForChat(own, snapshot, reply);
    return handOver(own, { isFollowUp: true });
  });
}

/** Does `first` in the run that the chat works on. In a plan that is one task's, and the later tasks follow. */
async function inTurn(session: Session, first: (own: Session) => Promise<void>): Promise<void> {
  if (session.state.kind !== 'list') return first(session);
  let work = first;
  let isWithChat = false;
  session.chat = async (task) => {
    limitTime(task, session);
    await work(task);
    work = (later) => handOver(later, {});
    isWithChat = !task.state.end;
    // A task that only waits at a gate leaves its folder to the next, so that the chat needs no new grant.
    if (task.state.end && isDone(task.state)) task.context.slot.unclaim();
  };
  await session.work(() => !isWithChat);
}

/** A plan's own clock runs only while Pawl does. Its tasks' clocks have the chat's time too. */
function limitTime(task: Session, { project, state }: Session): void {
  if (state.budget.timeMs === null) return;
  const others = state.list?.items.flatMap(({ run }) => (run && run !== task.state.run ? run : [])) ?? [];
  const spent = others.reduce((sum, run) => sum + (readableRun(project, run)?.state.spend.ms ?? 0), 0);
  task.emit({ type: 'resumed', budget: { timeMs: Math.max(0, state.budget.timeMs - spent) } });
}

async function handOver(session: Session, opening: Opening): Promise<void> {
  const isForChat = (step: Step): boolean => step.kind === 'make' || lacksChecker(step, session.state);
  await session.work((step) => !isForChat(step));
  const [step] = session.signal.aborted ? [] : next(session.state);
  if (!step) return;
  if (step.kind !== 'make') return askChat(session);
  if (session.state.kind === 'loop') return openAttempt(session, step, opening);
  if (opening.isFollowUp && session.state.begun?.length && hasWorkspace(session)) return;
  await (await auditIn(session)).open(step, await session.probeUses(), opening.isFollowUp);
}

async function handInAny(session: Session, { reply, actions, claims }: Said): Promise<boolean> {
  if (session.state.kind === 'loop') return handIn(session, reply, actions);
  const open = session.state.begun?.[0];
  if (!open || !(claims || reply.blocked)) return false;
  (await auditIn(session)).handIn(open.n, { ending: { kind: 'done' }, reply, answer: { claims }, output: '' });
  return true;
}

async function auditIn(session: Session): Promise<AuditMachine> {
  const { AuditMachine } = await import('../audit/machine.ts');
  return new AuditMachine(session);
}

/** Ties the run to the chat that called, and so unties it from any other. */
export function noteCaller(session: Session): void {
  const { home, root } = session.project;
  const { run, caller: earlier } = session.state;
  const caller = callingAgent()?.session;
  if (!caller) return;
  if (caller !== earlier) session.emit({ type: 'called', caller });
  writeCalling(home, caller, { root, run });
}
