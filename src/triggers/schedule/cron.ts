import { quoted } from '../../system/quote.ts';
import { requireLoginForCron } from './mac.ts';
import { control, cronLine, localClockOf, type Scheduler } from './scheduler.ts';

export const cron: Scheduler = {
  local: 'clock',
  notes: ['Cron drops a tick while the machine is off or asleep.'],
  pieces(subject) {
    const trigger = localClockOf(subject, 'cron');
    requireLoginForCron(subject);
    // Cron reads a bare % as the end of the command.
    const launcher = quoted(subject.launcher).replaceAll('%', "'\\%'");
    return [{ path: 'crontab', text: `${cronLine(trigger, 'cron')} /bin/sh ${launcher} # ${subject.target.key}\n` }];
  },
  write: ({ text }, key) => replaceLine(key, text),
  erase: (_, key) => replaceLine(key, ''),
};

/** A crontab that cannot be read is never taken for an empty one. */
async function replaceLine(key: string, line: string): Promise<void> {
  const lines = (await control(['crontab', '-l'], /no crontab for/)).split(/(?<=\n)/);
  const others = lines.filter((other) => !other.endsWith(` # ${key}\n`));
  await control(['crontab', '-'], undefined, others.join('') + line);
}
