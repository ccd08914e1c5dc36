import { startWorker } from '../../fleet/worker.ts';
import { realHome } from '../../storage/home.ts';
import { printable } from '../../text/terminal.ts';
import { Live } from '../../views/live.ts';
import { interrupts } from '../ask.ts';
import { answer, type CommonFlags, progressStream } from '../output.ts';
import { unconfinedAsker } from '../unconfined.ts';

export async function worker(flags: CommonFlags & { fleet: string }): Promise<void> {
  const say = (line: string): void => void progressStream(flags).write(`${printable(line)}\n`);
  const signal = interrupts(() => say('Stopping. A step that is under way goes to another worker.'));
  const home = realHome();
  const asker = unconfinedAsker(home, new Live(progressStream(flags)), flags, signal);
  const { done, ...facts } = await startWorker(home, flags.fleet, { signal, onActivity: say, ...asker });
  answer(flags, facts, [
    ['Worker', `${facts.worker}, Pawl ${facts.version}`],
    ['Server', `${facts.address}, namespace ${facts.namespace}`],
    ['Remote', facts.remote],
    ['Sandbox', facts.sandbox ?? 'None: makers and checks can reach all that you can. See pawl doctor'],
    ['To end it', 'Ctrl-C'],
  ]);
  await done;
}
