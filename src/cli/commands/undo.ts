import { appliedRuns } from '../../delivery/order.ts';
import type { Delivered } from '../../delivery/types.ts';
import { undo as undoRun, whatStays } from '../../delivery/undo.ts';
import { findProject } from '../../storage/home.ts';
import { chooseRun } from '../../storage/runs.ts';
import { PawlError } from '../../system/errors.ts';
import { row } from '../../text/rows.ts';
import { Live } from '../../views/live.ts';
import { fileRow } from '../../views/text.ts';
import { ask, declined, willAsk } from '../ask.ts';
import { answer, type CommonFlags, progressStream } from '../output.ts';

export async function undo(flags: CommonFlags): Promise<void> {
  const project = findProject(process.cwd());
  const [last, ...earlier] = flags.run ? [] : appliedRuns(project);
  const consent = async ({ files, branch, run }: Delivered): Promise<void> => {
    if (!willAsk(flags)) return;
    new Live(progressStream(flags)).print([fileRow(files)], '\n');
    if (!(await ask(branch ? `Delete the branch ${branch}?` : `Take back run ${run}?`, flags))) throw declined();
  };
  try {
    const stored = chooseRun(project, flags.run ?? last?.run);
    const result = await undoRun(stored, consent);
    const { run, attempt, branch, files, left = [] } = result;
    const but = left.length > 0 ? ', but for what you have edited' : '';
    const what = branch
      ? `The branch ${branch} is gone.`
      : `${stored.state.list ? 'The work' : `Attempt ${attempt}`} of run ${run} is out of your files${but}.`;
    const before = branch ? undefined : stored.state.deliveries.slice(0, -1).findLast(({ to }) => to === 'files');
    answer(flags, result, [
      row(
        'Undone',
        what,
        before && !stored.state.list && `Attempt ${before.attempt} was applied before it, and is back.`,
      ),
      fileRow(willAsk(flags) ? [] : files),
      ['Stays', ...left.map((file) => `Your version of the same lines, in ${file}`), ...whatStays(stored.state)],
    ]);
  } catch (error) {
    const other = earlier.find(({ canUndo }) => canUndo);
    if (!(error instanceof PawlError) || !other || last?.isCutShort) throw error;
    throw new PawlError(error.message, `${error.hint}\nFor the apply before this one: pawl undo --run ${other.run}`);
  }
}
