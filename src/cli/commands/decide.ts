import { type Gate, waitingGates } from '../../core/gates.ts';
import { clip, count } from '../../core/words.ts';
import { requireHuman } from '../../run/control/human.ts';
import { answerGates } from '../../run/control/intervene.ts';
import { findProject } from '../../storage/home.ts';
import { chooseRun, runsWith, type StoredRun } from '../../storage/runs.ts';
import { PawlError } from '../../system/errors.ts';
import { jsonOf } from '../../views/run.ts';
import { readView } from '../../views/seen.ts';
import { ask, declined, willAsk } from '../ask.ts';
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
  const gates = chosen(stored, verb, id, flags);
  for (const gate of gates) await showGate(project, state, gate, flags);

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
  const after = await answerGates(stored, ids, approved, flags.why);
  const run = jsonOf(readView({ project, state: after }));
  answer(flags, run, [
    [approved ? 'Approved' : 'Rejected', ...ids],
    ['Next', ...run.next],
  ]);
}

/** An id names its run too, so it needs no `--run`. */
function runWith(id: string | undefined, flags: Flags): StoredRun {
  const project = findProject(process.cwd());
  const has = ({ state }: StoredRun): boolean => waitingGates(state).some((gate) => gate.id === id);
  return chooseRun(project, flags.run ?? (id && runsWith(project, '').findLast(has)?.state.run));
}

function chosen({ state }: StoredRun, verb: string, id: string | undefined, { all }: Flags): Gate[] {
  if (id !== undefined && all) throw new PawlError('An id and --all both say which gates.', 'Give one of them.');
  const waiting = waitingGates(state);
  const gates = all ? waiting : waiting.filter((gate) => gate.id === id);
  if (gates.length > 0) return gates;
  const listed = waiting.map((gate) => `  pawl ${verb} ${gate.id}    ${clip(gate.summary, 200)}`);
  const unnamed = all ? 'No gate waits.' : 'No gate was named.';
  throw new PawlError(
    id === undefined ? unnamed : `No gate "${clip(id, 60)}" waits in run ${state.run}.`,
    waiting.length > 0 ? `These wait:\n${listed.join('\n')}` : 'Nothing waits for you. See: pawl status',
  );
}
