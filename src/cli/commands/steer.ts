import { requireHuman } from '../../run/control/human.ts';
import { steeringText, steerRun } from '../../run/control/intervene.ts';
import { findProject } from '../../storage/home.ts';
import { chooseRun } from '../../storage/runs.ts';
import { jsonOf } from '../../views/run.ts';
import { readView } from '../../views/seen.ts';
import { answer, type CommonFlags } from '../output.ts';

export async function steer(text: string, flags: CommonFlags): Promise<void> {
  requireHuman('steer');
  const note = steeringText(text);
  const stored = chooseRun(findProject(process.cwd()), flags.run);
  const state = await steerRun(stored, note);
  const run = jsonOf(readView({ ...stored, state }));
  answer(flags, run, [
    ['Steered', 'The next brief has it. The checks, the scope and the budget stay as they are.'],
    ['Next', ...run.next],
  ]);
}
