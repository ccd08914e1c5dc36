import path from 'node:path';
import { type CheckRequest, checkTree, projectAt } from '../../inspect/check.ts';
import { noteCommandLine } from '../../system/command-line.ts';
import { EXIT } from '../../system/exit.ts';
import { checkMarkdown, checkRows } from '../../views/check.ts';
import { Live } from '../../views/live.ts';
import { interrupts } from '../ask.ts';
import { answer, type CommonFlags, print } from '../output.ts';
import { unconfinedAsker } from '../unconfined.ts';

export async function check(
  goal: string | undefined,
  flags: Omit<CheckRequest, 'cwd'> & CommonFlags & { markdown?: boolean },
): Promise<void> {
  const cwd = process.cwd();
  const project = projectAt(cwd);
  noteCommandLine(process.argv.slice(2), path.relative(project.root, cwd));
  const live = new Live(process.stderr);
  const signal = interrupts(() => live.print([['Stopping', 'Ctrl-C again ends it at once.']]));
  const hooks = { signal, onActivity: live.onActivity, ...unconfinedAsker(project.home, live, flags, signal) };
  const checked = await checkTree(project, { ...flags, goal, cwd }, hooks).finally(() => live.pause());
  if (flags.markdown) await print([checkMarkdown(checked)]);
  else answer(flags, checked, checkRows(checked, process.stdout.columns));
  process.exitCode = EXIT[checked.verdict];
}
