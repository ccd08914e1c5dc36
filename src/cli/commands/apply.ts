import { apply as applyRun } from '../../delivery/apply.ts';
import { push } from '../../delivery/push.ts';
import type { Delivered } from '../../delivery/types.ts';
import { findProject } from '../../storage/home.ts';
import { chooseRun } from '../../storage/runs.ts';
import { fileRow, type Row } from '../../views/text.ts';
import { ask, declined, willAsk } from '../ask.ts';
import { watched } from '../follow.ts';
import { answer, type CommonFlags } from '../output.ts';

type Flags = CommonFlags & { branch?: string; pr?: boolean; force?: boolean };

export async function apply(flags: Flags): Promise<void> {
  const stored = chooseRun(findProject(process.cwd()), flags.run);
  const where = flags.branch === undefined ? 'your files' : `the new branch ${flags.branch}`;
  const result = await watched(stored.project, flags, (observer, live) => {
    const consent = async (plan: Delivered, base?: string, text = ''): Promise<void> => {
      live.pause();
      if (!willAsk(flags)) return;
      live.print(
        [['Text', ...text.split('\n').filter(Boolean)], fileRow(plan.files), leftOut(plan), unfinished(plan)],
        '\n',
      );
      const question = base
        ? `Push ${plan.branch}, with a draft pull request against ${base}?`
        : `Apply attempt ${plan.attempt} to ${where}?`;
      if (!(await ask(question, flags, observer.signal))) throw declined();
    };
    if (flags.pr) return push(stored, { ...observer, to: 'pr', force: flags.force, consent });
    return applyRun(stored, { ...observer, branch: flags.branch, force: flags.force, consent });
  });

  const { run, attempt, files, url } = result;
  if (files.length === 0) {
    if (result.left?.length) return answer(flags, result, [['Applied', 'Nothing.'], leftOut(result)]);
    const why = attempt === 0 ? 'no attempt was promoted' : `the work of attempt ${attempt} is there already`;
    return answer(flags, result, [['Applied', `Nothing: ${why}.`]]);
  }
  answer(flags, result, [
    ['Applied', `Attempt ${attempt} of run ${run}, to ${url ?? where}.`],
    ...(willAsk(flags) ? [] : [fileRow(files), leftOut(result), unfinished(result)]),
    url ? ['Next', 'Review the draft. Pawl never merges it.'] : ['To take back', `pawl undo --run ${run}`],
  ]);
}

function leftOut({ left = [] }: Delivered): Row {
  return ['Left out', ...left.map((file) => `${file} is a file of yours that you have not committed.`)];
}

function unfinished({ outcome }: Delivered): Row {
  return outcome === 'success'
    ? ['Unfinished']
    : ['Unfinished', 'It is the best so far: the run has not ended in success.'];
}
