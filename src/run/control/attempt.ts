import type { Snapshot } from '../../core/events.ts';
import { givenTests } from '../../core/loop/vetoes.ts';
import type { LoopState, OpenAttempt } from '../../core/state.ts';
import type { Reply } from '../../core/turn.ts';
import { clip } from '../../core/words.ts';
import { PawlError } from '../../system/errors.ts';
import { writeBrief } from '../prompts/brief.ts';
import { toldOf, writeFollowUp } from '../prompts/follow-up.ts';
import type { Session } from '../session.ts';
import { begin, type Make, make } from '../steps/make.ts';
import { supplied, toSupply } from '../turn/supplied.ts';
import { giveTests, isAsGiven, withFiles } from '../turn/veto-tests.ts';

// Step mode is the same driver, which returns at `make`. These are that step's two halves.

export interface Opening {
  /** The chat has just handed in the attempt before, and needs only the news. */
  isFollowUp?: boolean;
  /** What the maker said at `begin`. */
  plan?: Reply;
}

/** Makes the workspace ready and writes the brief. It takes away no edit that a verdict has not stored. */
export async function openAttempt(session: Session, step: Make, { isFollowUp, plan }: Opening): Promise<void> {
  const { loop: state, context, emit } = session;
  const open = state.begun[0];
  const isThere = hasWorkspace(session);
  // What cannot be read is in no snapshot, so it stays, unless a verdict has said so and the chat then begins anew.
  const isGivenUp = plan !== undefined && state.attempts.at(-1)?.verdict === 'error';
  const isEdited = isThere && ((await hasEdits(session)) ?? !isGivenUp);
  // A human's no at a gate may have moved the start.
  const stays = open && isThere && (isEdited || (!open.base && open.start.snapshot === state.start.snapshot));
  if (stays && (isFollowUp || isPlanned(open))) return;
  if (plan && !isPlanned(open)) requireLearning(state, plan);

  const lacking = await session.probeUses();
  const said = isPlanned(open) ? open?.plan : (plan ?? open?.plan);
  if (stays) {
    const brief = await writeBrief(state, open.n, context, lacking, isEdited && open.n > 1);
    const { n, maker, start, base } = open;
    return emit({ type: 'began', n, maker, start, base, plan: said, brief: context.evidence.put(brief) });
  }
  const base = isEdited ? preparedAt(state) : undefined;
  const followUp = isFollowUp && !base ? followUpOf(session, step.n, lacking) : undefined;
  await begin(step, { ...state, begun: [] }, context, emit, { lacking, plan: said, base, followUp });
}

/** False where there is nothing to judge: no edit, no word and no `begin` since the last verdict. */
export async function handIn(session: Session, said: Reply, actions: unknown[]): Promise<boolean> {
  const { context, emit } = session;
  const open = session.loop.begun[0];
  if (!open) return false;
  if ((await hasEdits(session)) === false) {
    if (said.amend || said.no_test || said.unrelated) await bringBack(session, open);
    else if (!saysMore(session.loop, said) && actions.length === 0 && !open.plan) return false;
  }
  const step = { key: 'make', kind: 'make', n: open.n, maker: 0 } as const;
  const turn = { ending: { kind: 'done' }, reply: { ...open.plan, ...said }, answer: { actions }, output: '' } as const;
  await make(step, session.loop, context, emit, turn);
  return true;
}

/** The workspace is this run's, as the chat left it. */
export function hasWorkspace({ state: { attempts = [], begun = [] }, context }: Session): boolean {
  const isOwn = attempts.length + begun.length > 0 && context.slot.claimed() === attempts.length + 1;
  return isOwn && context.copies.copy('maker').exists();
}

/** The folder differs from what the chat was last given, or last handed in. Undefined where it cannot be read. */
async function hasEdits({ loop: state, context }: Session): Promise<boolean | undefined> {
  const open = state.begun[0];
  const known = open && !open.base ? open.start.snapshot : state.attempts.at(-1)?.candidate?.raw;
  try {
    const { raw } = await context.outside.capture(preparedAt(state), await supplied(state, context));
    if (!known) return true;
    // To take a checker's test out of a folder that was given it is an edit.
    if (open && !open.base) return raw !== (await withFiles(context.store, known, givenTests(state)));
    return !(await isAsGiven(raw, known, state, context.store));
  } catch (error) {
    if (error instanceof PawlError) return undefined;
    throw error;
  }
}

function preparedAt({ begun, attempts, start }: LoopState): Snapshot {
  const latest = begun[0] ?? attempts.at(-1);
  return latest?.base ?? (latest ?? { start }).start.snapshot;
}

/** A reason that comes late, with no new edit, is about all that the last attempt held. */
async function bringBack({ loop: state, context, emit }: Session, open: OpenAttempt): Promise<void> {
  const last = state.attempts.at(-1);
  const base = last?.candidate?.raw;
  if (!last || !base || base === open.start.snapshot || state.revoked.includes(last.n)) return;
  await context.outside.prepare('maker', base, await toSupply(state, context));
  giveTests(context.outside.copy('maker').dir, state);
  const { n, maker, start, brief, plan } = open;
  emit({ type: 'began', n, maker, start, brief, plan, base });
}

/** Going back to best gets a whole brief, as it does in a run with a maker of its own. */
function followUpOf({ loop: state, context }: Session, n: number, lacking: string[]): string | undefined {
  const last = state.attempts.at(-1);
  if (!last?.brief || last.candidate?.snapshot !== state.start.snapshot) return undefined;
  const told = toldOf(state, last.n, lacking, context.evidence.get(last.brief));
  return writeFollowUp(state, n, context, lacking, { ...told, notes: 0, terms: [] });
}

/** The same command typed twice is one attempt. A plea is heard again, since a human has been there since. */
function saysMore({ attempts }: LoopState, said: Reply): boolean {
  const before = Object.values(attempts.at(-1)?.reply ?? {});
  return said.blocked !== undefined || Object.values(said).some((text) => !before.includes(text));
}

function isPlanned(open: OpenAttempt | undefined): boolean {
  return Object.keys(open?.plan ?? {}).length > 0;
}

/** Trying the same thing again is what a loop does when nothing stops it. */
function requireLearning({ attempts, best }: LoopState, { approach, lesson }: Reply): void {
  const last = attempts.at(-1);
  if (!last || last.verdict === 'promoted') return;
  const hint =
    'pawl begin --lesson "what it showed" --approach "what you will do differently"\n' +
    'For a small repair, just edit in the workspace and run pawl evaluate.';
  if (!lesson || !approach) {
    throw new PawlError(`Attempt ${last.n} was ${last.verdict}, so the next needs a lesson and a new approach.`, hint);
  }
  const gist = (text = ''): string => text.toLowerCase().replace(/[\s.,;:!]+/g, '');
  const twin = attempts.slice(best.attempt).find(({ reply }) => gist(reply.approach) === gist(approach));
  if (twin) throw new PawlError(`Attempt ${twin.n} took this approach: ${clip(twin.summary ?? '', 300)}`, hint);
}
