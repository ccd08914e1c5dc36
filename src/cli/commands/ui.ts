import { once } from 'node:events';
import { serveDashboard } from '../../dashboard/server.ts';
import { whyNoHuman } from '../../run/control/human.ts';
import { findProject } from '../../storage/home.ts';
import { readRun } from '../../storage/runs.ts';
import { interrupts } from '../ask.ts';
import { answer, type CommonFlags } from '../output.ts';

export async function ui(flags: CommonFlags & { port: number }): Promise<void> {
  const project = findProject(process.cwd());
  const place = flags.run === undefined ? '' : `#/${readRun(project, flags.run).state.run}`;
  const signal = interrupts(() => {});
  const url = `${await serveDashboard(project, flags.port, signal)}${place}`;
  const why = whyNoHuman();
  answer(flags, { url }, [
    ['Dashboard', url],
    [
      'Secret',
      `Whoever has this address can read your runs${why ? '' : ', answer their gates, and apply or resume them'}.`,
    ],
    ['Gates', ...(why ? [`This dashboard cannot answer them, steer, apply or resume: ${why}.`] : [])],
    ['To end it', 'Ctrl-C. Runs go on without it.'],
  ]);
  if (!signal.aborted) await once(signal, 'abort');
  // A request may still wait for a suspended run. Its message stays in the inbox.
  process.exit();
}
