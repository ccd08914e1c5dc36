import { nameOfWork } from '../../core/delivery.ts';
import { type Gate, waitingGates } from '../../core/gates.ts';
import { clip } from '../../core/words.ts';
import { apply as applyRun } from '../../delivery/apply.ts';
import { gateBefore, hasNoWork } from '../../delivery/clearance.ts';
import { isSameWork } from '../../delivery/delivered.ts';
import { push } from '../../delivery/push.ts';
import { type Chosen, choose, runFor } from '../../delivery/take.ts';
import type { Delivered } from '../../delivery/types.ts';
import { whyNoHuman } from '../../run/control/human.ts';
import { recordAnswers } from '../../run/control/intervene.ts';
import { findProject } from '../../storage/home.ts';
import { readRun } from '../../storage/runs.ts';
import { PawlError } from '../../system/errors.ts';
import { row } from '../../text/rows.ts';
import { Live } from '../../views/live.ts';
import { offerCommands, offerText } from '../../views/next.ts';
import { seenFrom } from '../../views/seen.ts';
import { fileRow, type Row } from '../../views/text.ts';
import { ask, declined, willAsk } from '../ask.ts';
import { finish, watched } from '../follow.ts';
import { showGate } from '../gates.ts';
import { answer, type CommonFlags, progressStream } from '../output.ts';

type Flags = CommonFlags & { attempt?: number; branch?: string; pr?: boolean; force?: boolean };

const UNFINISHED = 'It is the best so far: the run has not ended in success.';

export async function apply(flags: Flags): Promise<void> {
  const [stored, named] = runFor(findProject(process.cwd()), flags.run, flags.attempt);
  const chosen = await choose(stored, named);
  const where = flags.branch === undefined ? 'your files' : `the new branch ${flags.branch}`;
  const hasAgreed = await askAtGates(chosen, flags.pr ? '' : `, and apply the work to ${where}`, flags);
  if (!hasAgreed || !chosen.taken?.gate) tellFaults(chosen, flags);
  // What is pushed has a text, which the gate has not shown.
  const asks = willAsk(flags) && (!hasAgreed || flags.pr || (chosen.taken && !chosen.taken.gate));

  const result = await watched(stored.project, flags, (observer, live) => {
    const consent = async (plan: Delivered, base?: string, text = ''): Promise<void> => {
      live.pause();
      if (!asks) return;
      live.print([['Text', ...text.split('\n').filter(Boolean)], ...planRows(plan, chosen)], '\n');
      const question = base
        ? `Push ${plan.branch}, with a draft pull request against ${base}?`
        : `Apply attempt ${plan.attempt} to ${where}?`;
      if (!(await ask(question, flags, observer.signal, !plan.faults?.length))) throw declined();
    };
    const options = { ...observer, ...named, force: flags.force, consent };
    return flags.pr ? push(stored, { ...options, to: 'pr' }) : applyRun(stored, { ...options, branch: flags.branch });
  });

  const { run, attempt, files, url } = result;
  if (files.length === 0) return answer(flags, result, nothingRows(result, chosen));
  const own = (chosen.taken?.own ?? stored).state;
  answer(flags, result, [
    ['Applied', `${own.list ? 'The merged work' : `Attempt ${attempt}`} of run ${own.run}, to ${url ?? where}.`],
    ...(asks ? [] : planRows(result, chosen)),
    url ? ['Next', 'Review the draft. Pawl never merges it.'] : ['To take back', `pawl undo --run ${run}`],
  ]);
}

/** Shows a human at a terminal the gates that stand before the work, and takes one yes for them and for `then`. */
async function askAtGates(chosen: Chosen, then: string, flags: Flags): Promise<boolean> {
  const { project, state, taken } = chosen;
  const gates = gatesOf(chosen);
  if (gates.length === 0 || !willAsk(flags) || whyNoHuman(state)) return false;
  for (const gate of gates) {
    if (taken && gate === taken.gate) await showGate(project, taken.own.state, gate, flags, taken.faults);
    else await showGate(project, state, gate, flags);
  }
  if (!(await ask(`Approve ${gates.length === 1 ? 'this gate' : 'these gates'}${then}?`, flags, undefined, false))) {
    // The items of a list that wait for nobody can go without the others.
    if (state.list && !taken && !gateBefore(state) && !hasNoWork(state)) return false;
    throw declined();
  }
  const ids = gates.map(({ id }) => id);
  await recordAnswers(chosen, ids, true);
  new Live(progressStream(flags)).print([['Approved', ...ids]]);
  await finish(chosen, flags);
  // A run that is at work may have a new best by now, which the user has not agreed to.
  return Boolean(taken ?? state.list) || readRun(project, state.run).state.best.snapshot === state.best.snapshot;
}

/** An action's gate is no part of a delivery, and work that the checker has vetoed cannot be approved into one. */
function gatesOf({ state, taken }: Chosen): Gate[] {
  if (taken) {
    const merged = state.list?.items.flatMap(({ join }) => join?.gates.map(({ id }) => id) ?? []) ?? [];
    return [
      ...waitingGates(state).filter((gate) => 'parts' in gate || merged.includes(gate.id)),
      ...(taken.gate ? [taken.gate] : []),
    ];
  }
  if (state.reviews?.[state.best.snapshot]?.passed === false) return [];
  const ofItems = state.list?.items.flatMap(({ latest }) => (latest?.work ? latest.gates : [])) ?? [];
  return waitingGates(state).filter(
    (gate) => 'snapshot' in gate || 'parts' in gate || ofItems.some(({ id }) => id === gate.id),
  );
}

function tellFaults({ taken }: Chosen, flags: Flags): void {
  if (!taken) return;
  const { attempt } = taken.own.state.best;
  new Live(progressStream(flags)).print([['Faults', ...taken.faults]]);
  // Where a gate waits, that is the refusal which leads on.
  if (flags.yes || willAsk(flags) || taken.gate) return;
  throw new PawlError(
    `Attempt ${attempt} was not applied: there is no terminal to ask on.`,
    'Having read the above, add --yes.',
  );
}

function planRows({ files, outcome, branch, ...plan }: Delivered, chosen: Chosen): Row[] {
  const { state, taken } = chosen;
  const last = state.deliveries.findLast(({ to }) => to === 'files');
  const replaces = last && !branch && !isSameWork(last, chosen) && (last.taken || (taken && !state.list));
  return [
    fileRow(files),
    leftOut(plan),
    ['Not ticked', ...(plan.unticked ?? []).map((task) => `Done, and no longer in your plan: ${clip(task, 100)}`)],
    row('Replaces', replaces && `${nameOfWork(last)}, which you applied before.`),
    row('Unfinished', outcome !== 'success' && outcome !== 'no-op' && (!taken || taken.isBest) && UNFINISHED),
  ];
}

function nothingRows(result: Delivered, { project, state }: Chosen): Row[] {
  if (result.left?.length) return [['Applied', 'Nothing.'], leftOut(result)];
  if (result.attempt > 0) return [['Applied', `Nothing: the work of attempt ${result.attempt} is there already.`]];
  const next = offerCommands(state, seenFrom(project, state.run).alone);
  return [
    ['Applied', `Nothing: ${state.ledger ? 'an audit makes no edits' : 'no attempt was promoted'}.`],
    row('Nearest', offerText(state, next)),
    ['Next', ...next],
  ];
}

function leftOut({ left = [] }: Pick<Delivered, 'left'>): Row {
  return ['Left out', ...left.map((file) => `${file} is a file of yours that you have not committed.`)];
}
