import { once, setMaxListeners } from 'node:events';
import path from 'node:path';
import { draftContract } from '../../loop-file/contract.ts';
import { readLoop } from '../../loop-file/file.ts';
import { loopsIn } from '../../loop-file/find.ts';
import { createFolder, findProject } from '../../storage/home.ts';
import { amendRecord, isOwed, readRecord, type TriggerTarget, targetOf } from '../../storage/ticks.ts';
import { PawlError } from '../../system/errors.ts';
import { holder, tryLock } from '../../system/lock.ts';
import { printable } from '../../text/terminal.ts';
import { disarm } from '../../triggers/schedule/installed.ts';
import { Ticker, tickOnSchedule } from '../../triggers/serve.ts';
import { dueAfter, findTarget, noTrigger, triggerText } from '../../triggers/trigger.ts';
import { watchFiles } from '../../triggers/watch.ts';
import { listen, SECRET } from '../../triggers/webhook.ts';
import { interrupts } from '../ask.ts';
import { answer, type CommonFlags, progressStream } from '../output.ts';

/** Only times and spawns: each tick is a `pawl serve --once` of its own, which dies with this process. */
export async function serve(
  loop: string | undefined,
  flags: CommonFlags & { port: number; host: string },
): Promise<void> {
  const project = findProject(process.cwd());
  const targets =
    loop === undefined
      ? loopsIn(process.cwd(), project.root).map((file) => targetOf(project, file))
      : [findTarget(project, loop)];
  const signal = interrupts(() => {});
  setMaxListeners(0, signal);
  const onLine = (line: string): boolean => progressStream(flags).write(`${printable(line)}\n`);
  const job = { cwd: project.root, env: { ...process.env, [SECRET]: undefined }, signal, onLine };
  const served = targets.flatMap((target) => {
    const trigger = readLoop(target.file, target.loop).trigger;
    const argv = [process.execPath, process.argv[1] ?? '', 'serve', target.file, '--once'];
    return trigger ? { target, trigger, ticker: new Ticker(target, { argv, ...job }) } : [];
  });
  if (served.length === 0) throw noTrigger(loop === undefined ? 'No loop of this project' : `Nothing in ${loop}`);
  createFolder(project);
  for (const { target } of served) {
    claim(target);
    // A loop that cannot run is refused now, and not at its first tick.
    draftContract({ loop: target.file, flags: {}, cwd: project.root, root: project.root });
  }

  const names = served.flatMap(({ trigger }) => trigger.webhook ?? []);
  const onDelivery = (name: string): void => {
    for (const { trigger, ticker } of served) if (trigger.webhook === name) ticker.ask();
  };
  const memory = path.join(project.folder, 'webhooks');
  const address = names.length > 0 && (await listen({ ...flags, names, memory, signal, onDelivery }));

  for (const { target, trigger, ticker } of served) {
    const owed = isOwed(target);
    // A time that has passed stays, for the tick to tell of.
    if (!owed || !readRecord(target.folder).due) amendRecord(target, { due: dueAfter(trigger, Date.now()) });
    if (trigger.watch) void watchFiles(project.root, [trigger.watch].flat(), ticker.ask, signal);
    void tickOnSchedule(trigger, ticker.ask, signal);
    if (owed || trigger.every || trigger.watch) ticker.ask();
  }
  const loops = served.map(({ target, trigger }) => ({
    loop: target.loop,
    trigger,
    url: trigger.webhook ? `${address}/${trigger.webhook}` : null,
  }));
  answer(flags, { loops }, [
    ['Serving', ...loops.map(({ loop, trigger, url }) => `${loop}: ${url ? `POST ${url}` : triggerText(trigger)}`)],
    ['To end it', 'Ctrl-C. A run that is cut short goes on at the next tick.'],
  ]);

  // Ctrl-C is a choice, after which no tick is missed. A shutdown is none.
  let isDismissed = false;
  process.prependOnceListener('SIGINT', () => {
    isDismissed = true;
  });
  if (!signal.aborted) await once(signal, 'abort');
  await Promise.all(served.map(({ ticker }) => ticker.working));
  if (isDismissed) for (const { target } of served) disarm(target);
}

function claim({ folder, loop }: TriggerTarget): void {
  const lock = path.join(folder, 'serving');
  if (!tryLock(lock)) throw new PawlError(`Process ${holder(lock)} serves ${loop} already.`, 'End that one first.');
}
