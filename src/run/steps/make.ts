import type { Agent } from '../../core/agent.ts';
import type { Candidate, Snapshot } from '../../core/events.ts';
import { readProposals } from '../../core/loop/actions.ts';
import { startOf } from '../../core/loop/lineage.ts';
import { carriedReasons } from '../../core/loop/repair.ts';
import { attemptAt, type LoopState, openAttemptAt, turnStart } from '../../core/state.ts';
import type { Step } from '../../core/step.ts';
import type { Ending, Reply, Turn } from '../../core/turn.ts';
import { PawlError } from '../../system/errors.ts';
import type { Supply } from '../../workspace/dependencies.ts';
import type { Context, Emit } from '../context.ts';
import { forgetDryRuns, standingResults } from '../dry-run/judge.ts';
import { withDryRuns } from '../dry-run/turn.ts';
import { writeBrief } from '../prompts/brief.ts';
import { writeFollowUp } from '../prompts/follow-up.ts';
import { candidateOf } from '../turn/edits.ts';
import { MakerSession } from '../turn/session.ts';
import { supplied, toSupply } from '../turn/supplied.ts';
import { turnOf } from '../turn/turn.ts';
import { connectorsOf, lackingUses } from '../turn/uses.ts';
import { giveTests } from '../turn/veto-tests.ts';

export const BRANCHES = 100;
/** After so many outages in a row, a command's edits are measured. Only its words told of them. */
const MAX_GUESSED = 3;
const KILLED: Omit<Turn, 'usage'> = { ending: { kind: 'interrupted' }, reply: {}, output: '' };

export type Make = Extract<Step, { kind: 'make' }>;

/** One turn of the maker, and the candidate that it leaves. In step mode the turn is over, and is `given`. */
export async function make(
  step: Make,
  current: LoopState,
  context: Context,
  emit: Emit,
  given?: Omit<Turn, 'usage'>,
): Promise<void> {
  const { n, maker } = step;
  const { slot, evidence } = context;
  // After a kill, the workspace still holds what the maker had done, on the start that it had then.
  const killed = slot.claimed() === n ? openAttemptAt(current, n) : undefined;
  const state = { ...current, start: killed?.start ?? startOf(current, n) };
  if (killed && !given) new MakerSession(n, context).putAway();
  // After a dry run, this would run `setup` again.
  const supplies = await supplied(state, context);
  const turn = given ?? (killed ? KILLED : await askMaker(step, state, context, emit));
  const { answer } = turn;
  const reply = { ...carriedReasons(state), ...turn.reply };
  const { candidate, fault } = await readEdits(state, n, context, supplies, reply);

  const why = fault ?? doubtedOutage(turn.ending, step, state, candidate);
  const ending: Ending = why ? { kind: 'failed', cause: 'crash', why } : turn.ending;
  if (ending.kind === 'unavailable') {
    // An outage costs no attempt. The next turn goes on with what this one had done.
    const isUntouched = candidate?.raw === turnStart(state, n);
    emit({ type: 'missed', n, agentId: maker, ending, left: isUntouched ? undefined : candidate?.raw });
  } else if (ending.kind !== 'interrupted' || candidate?.snapshot !== state.start.snapshot) {
    const asked = candidate && ending.kind === 'done' ? readProposals(state, answer?.actions, candidate.snapshot) : {};
    const made = { ending, reply, output: evidence.put(turn.output), candidate, ...asked };
    emit({ type: 'made', n, ...made });
    for (const result of standingResults(made, n, state, context)) emit(result);
  }
  forgetDryRuns(n, context);
  // The calling agent may go on editing, so in step mode the workspace stays its own.
  if (state.contract.mode === 'step') slot.claim(n + 1);
  else slot.unclaim();
}

function doubtedOutage(ending: Ending, { maker }: Make, state: LoopState, candidate?: Candidate): string | undefined {
  const isGuess = ending.kind === 'unavailable' && 'command' in (state.contract.makers[maker] ?? {});
  const isOverdue = (state.outages[maker]?.missed ?? 0) >= MAX_GUESSED;
  return isGuess && isOverdue && candidate?.snapshot !== state.start.snapshot ? ending.why : undefined;
}

/** Hands in an attempt whose maker was stopped, with whatever it had done. */
export async function stop(n: number, state: LoopState, context: Context, emit: Emit): Promise<void> {
  if (attemptAt(state, n)) return;
  const openAttempt = openAttemptAt(state, n);
  if (openAttempt && context.slot.claimed() === n) {
    return make({ key: `make-${n}`, kind: 'make', n, maker: openAttempt.maker }, state, context, emit);
  }
  const left = openAttempt?.left && { raw: openAttempt.left, ignored: [], links: [] };
  const reply = carriedReasons(state);
  const candidate = left ? await candidateOf(left, { ...state, start: openAttempt.start }, context, reply) : undefined;
  emit({ type: 'made', n, ...KILLED, reply, output: context.evidence.put(''), candidate });
}

async function askMaker(step: Make, state: LoopState, context: Context, emit: Emit): Promise<Turn> {
  const agent = state.contract.makers[step.maker] as Agent;
  const lacking = await lackingUses(agent, state, context);
  const connectors = connectorsOf(agent, lacking, state, context);
  const { n, maker } = step;
  const session = new MakerSession(n, context);
  const earlier = session.inherit(state, maker);
  const followUp = earlier && writeFollowUp(state, n, context, lacking, earlier);
  const first = await begin(step, state, context, emit, { lacking, followUp });
  context.hooks.onActivity('the maker is working');
  context.copies.cleanAhead(state.start.snapshot);
  const ask = (brief: string): Promise<Turn> =>
    withDryRuns(n, state, context, (offer) => {
      const asking = { agent, role: 'maker', copy: 'maker', n, brief, connectors, ...offer } as const;
      if ('command' in agent) return turnOf(asking, state, context, emit);
      return session.during(state, { maker, lacking, brief }, (kept) =>
        turnOf({ ...asking, ...kept }, state, context, emit),
      );
    });
  const turn = await ask(first);
  if (!turn.isSessionLost) return turn;

  context.hooks.onActivity('its session could not be resumed, so the maker starts afresh');
  session.forget();
  return ask(await begin(step, state, context, emit, { lacking }));
}

/** Prepares the workspace for a turn, and returns the brief. With a `base`, the workspace stays as it is. */
export async function begin(
  { n, maker }: Make,
  state: LoopState,
  context: Context,
  emit: Emit,
  { lacking, plan, base, followUp }: { lacking: string[]; plan?: Reply; base?: Snapshot; followUp?: string },
): Promise<string> {
  const { hooks, slot, evidence } = context;
  const { contract, start } = state;
  // The calling agent is in no sandbox of Pawl's, so its dependencies must be real files.
  const copies = contract.mode === 'step' ? context.outside : context.copies;
  hooks.onActivity('preparing the workspace');
  // After a kill, a workspace that is half prepared must not pass for the maker's work.
  if (!base) slot.unclaim();
  const [, brief] = await Promise.all([
    base ?? copies.prepare('maker', turnStart(state, n), await toSupply(state, context), branches(state)),
    followUp ?? writeBrief(state, n, context, lacking, base !== undefined),
  ]);
  giveTests(copies.copy('maker').dir, state);
  hooks.signal.throwIfAborted();
  emit({ type: 'began', n, maker, brief: evidence.put(brief), start, plan, base, notes: state.notes.length });
  slot.claim(n);
  return brief;
}

/** A workspace that cannot become a snapshot is the maker's fault, and the run goes on. */
async function readEdits(
  state: LoopState,
  n: number,
  context: Context,
  supplies: Supply[],
  reply: Reply,
): Promise<{ candidate?: Candidate; fault?: string }> {
  try {
    const capture = await context.copies.capture(turnStart(state, n), supplies);
    return { candidate: await candidateOf(capture, state, context, reply) };
  } catch (error) {
    if (error instanceof PawlError) return { fault: error.message };
    throw error;
  }
}

function branches({ baseline, best, attempts }: LoopState): Record<string, Snapshot> {
  const made = attempts.slice(-BRANCHES).flatMap(({ n, candidate }) => {
    if (!candidate) return [];
    const { snapshot, raw } = candidate;
    return [[`attempt-${n}`, snapshot], ...(raw === snapshot ? [] : [[`attempt-${n}-whole`, raw]])];
  });
  return { ...Object.fromEntries(made), baseline: baseline.snapshot, best: best.snapshot };
}
