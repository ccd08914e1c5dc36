import { findProject } from '../../storage/home.ts';
import { instant } from '../../storage/ticks.ts';
import { EXIT } from '../../system/exit.ts';
import { layOut } from '../../text/terminal.ts';
import { type Ticked, tick } from '../../triggers/tick.ts';
import { findTarget } from '../../triggers/trigger.ts';
import { interrupts } from '../ask.ts';
import { answer, type CommonFlags, progressStream } from '../output.ts';

/** A run that a tick has worked on sets the exit code itself. */
const EXIT_CODES: Partial<Record<Ticked['result'], number>> = {
  quiet: 0,
  waiting: EXIT.attention,
  held: EXIT.attention,
  flipped: EXIT.attention,
};

/** `pawl serve --once`. */
export async function once(loop: string | undefined, flags: CommonFlags): Promise<void> {
  const project = findProject(process.cwd());
  const target = findTarget(project, loop);
  const inner = { json: flags.json, yes: true, isInner: true };
  const progress = progressStream(flags);
  // Each run of a long burst listens for Ctrl-C.
  process.setMaxListeners(0);
  const { result, reason, run } = await tick(project, target, {
    signal: interrupts(() => {}),
    start: async (found) => (await import('./run.ts')).run(target.file, { ...inner, found, isFresh: true }),
    resume: async (run) => (await import('./resume.ts')).resume({ ...inner, run }),
    warn: (text) => progress.write(layOut([['Warning', text]], progress)),
  });
  process.exitCode = EXIT_CODES[result] ?? process.exitCode;
  answer(flags, { loop: target.loop, result, reason, run: run ?? null }, [
    ['Tick', `${instant(Date.now())} ${target.loop}, ${result}: ${reason}`],
  ]);
}
