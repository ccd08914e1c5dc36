import { canFinish } from '../../core/finishing.ts';
import { answerableGates, type Gate, waitingGates } from '../../core/gates.ts';
import { isFinal } from '../../core/state.ts';
import { clip, count } from '../../core/words.ts';
import { choose, namedByGate } from '../../delivery/take.ts';
import { requireHuman } from '../../run/control/human.ts';
import { recordAnswers } from '../../run/control/intervene.ts';
import { findProject } from '../../storage/home.ts';
import { chooseRun, runsWith, type StoredRun } from '../../storage/runs.ts';
import { PawlError } from '../../system/errors.ts';
import { quoted } from '../../system/quote.ts';
import { row } from '../../text/rows.ts';
import type { RunView } from '../../views/model.ts';
import { command } from '../../views/next.ts';
import { readSummary } from '../../views/outcome.ts';
import { jsonOf } from '../../views/run.ts';
import { readView } from '../../views/seen.ts';
import { ask, declined, willAsk } from '../ask.ts';
import { finish } from '../follow.ts';
import { showGate } from '../gates.ts';
import { answer, type CommonFlags } from '../output.ts';

type Flags = CommonFlags & { all?: boolean; why?: string };

/** `approve` and `reject`. Each shows what it decides before it does. */
export async function decide(approved: boolean, id: string | undefined, flags: Flags): Promise<void> {
  const verb = approved ? 'approve' : 'reject';
  requireHuman(verb);
  const stored = runWith(id, flags);
  const { project, state } = stored;
  requireHuman(verb, state);
  const named = approved && id !== undefined && !flags.all && namedByGate(stored, id);
  const { taken } = await choose(stored, named || {});
  const toTake = taken?.gate?.id === id ? taken : undefined;
  const gates = toTake?.gate ? [toTake.gate] : chosen(stored, verb, id, flags);
  for (const gate of gates) await showGate(project, (toTake?.own ?? stored).state, gate, flags, toTake?.faults);

  const subject = gates.length === 1 ? 'this gate' : `these ${count(gates.length, 'gate')}`;
  if (willAsk(flags) && !(await ask(`${approved ? 'Approve' : 'Reject'} ${subject}?`, flags, undefined, false)))
    throw declined();
  if (!willAsk(flags) && flags.all && !flags.yes) {
    throw new PawlError(
      'Nothing was decided: there is no terminal to ask on.',
      `Having read the above: pawl ${verb} --all --yes`,
    );
  }
  const ids = gates.map((gate) => gate.id);
  const answered = await recordAnswers(stored, ids, approved, flags.why);
  const decided = row(approved ? 'Approved' : 'Rejected', ...ids);
  if (toTake) {
    const { best, run } = toTake.own.state;
    const next = [command(`apply --attempt ${best.attempt}`, run, false)];
    return answer(flags, { ...jsonOf(readView({ project, state: answered })), next }, [decided, ['Next', ...next]]);
  }
  // This is told first, since it stands even if what follows fails.
  if (!flags.json) answer(flags, {}, [decided]);
  const after = await finish(stored, flags);
  const view = readView({ project, state: after });
  const hasEnded = isFinal(after) || (canFinish(answered) && !view.running);
  answer(
    flags,
    jsonOf(view),
    hasEnded
      ? await readSummary(project, view)
      : [
          ['Not finished', whatIsLeft(view)],
          ['Next', ...view.next],
        ],
  );
}

function whatIsLeft({ running, gates }: RunView): string {
  if (gates.length > 0) return `${count(gates.length, 'more gate')} ${gates.length === 1 ? 'waits' : 'wait'}.`;
  return running ? 'The run is at work, and goes on by itself.' : 'The run has more to do, which this does not start.';
}

/** An id names its run too, so it needs no `--run`. */
function runWith(id: string | undefined, flags: Flags): StoredRun {
  const project = findProject(process.cwd());
  const has = (stored: StoredRun): boolean =>
    answerableGates(stored.state).some((gate) => gate.id === id) || namedByGate(stored, id ?? '') !== undefined;
  return chooseRun(project, flags.run ?? (id && runsWith(project, '').findLast(has)?.state.run));
}

function chosen({ state }: StoredRun, verb: string, id: string | undefined, { all, why }: Flags): Gate[] {
  if (id !== undefined && all) throw new PawlError('An id and --all both say which gates.', 'Give one of them.');
  const waiting = waitingGates(state);
  const gates = all ? waiting : answerableGates(state).filter((gate) => gate.id === id);
  if (gates.length > 0) return gates;
  const reason = why === undefined ? '' : ` --why ${quoted(why)}`;
  const listed = waiting.map((gate) => `  pawl ${verb} ${gate.id}${reason}    ${clip(gate.summary, 200)}`);
  const unnamed = all ? 'No gate waits.' : 'No gate was named.';
  throw new PawlError(
    id === undefined ? unnamed : `No gate "${clip(id, 60)}" waits in run ${state.run}.`,
    waiting.length > 0 ? `These wait:\n${listed.join('\n')}` : 'Nothing waits for you. See: pawl status',
  );
}
