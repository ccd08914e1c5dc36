import os from 'node:os';
import path from 'node:path';
import { intervalMs } from '../../loop-file/trigger.ts';
import { PawlError } from '../../system/errors.ts';
import { control, cronLine, type Fields, fieldsOf, localClockOf, type Scheduler } from './scheduler.ts';

const MAX_TIMES = 1000;

export const launchd: Scheduler = {
  local: 'clock',
  notes: ['It ticks while you are logged in. This has never run on a Mac.'],
  pieces(subject) {
    const trigger = localClockOf(subject, 'launchd');
    const { key } = subject.target;
    const launcher = subject.launcher.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
    const when = trigger.every
      ? `<key>StartInterval</key><integer>${Math.round(intervalMs(trigger.every) / 1000)}</integer>`
      : `<key>StartCalendarInterval</key>\n  <array>\n${fieldsOf(cronLine(trigger, 'launchd')).map(times).join('')}  </array>`;
    const text = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>${key}</string>
  <key>ProgramArguments</key><array><string>/bin/sh</string><string>${launcher}</string></array>
  ${when}
</dict>
</plist>
`;
    return [{ path: path.join(os.homedir(), 'Library/LaunchAgents', `${key}.plist`), text }];
  },
  async start(key, files) {
    await bootOut(key);
    await control(['launchctl', 'bootstrap', `gui/${process.getuid?.()}`, ...files]);
  },
  stop: bootOut,
};

function bootOut(key: string): Promise<string> {
  return control(['launchctl', 'bootout', `gui/${process.getuid?.()}/${key}`], /No such process|Could not find/);
}

/** Launchd has no lists, so each combination of values is an entry. */
function times(fields: Fields): string {
  let entries = [''];
  for (const [field, values] of Object.entries(fields)) {
    const key = `<key>${field.replace(/^./, (first) => first.toUpperCase())}</key>`;
    if (values) entries = entries.flatMap((entry) => values.map((n) => `${entry}${key}<integer>${n}</integer>`));
    if (entries.length > MAX_TIMES)
      throw new PawlError(`This cron line is more than ${MAX_TIMES} entries for launchd.`, 'Use "every" instead.');
  }
  return entries.map((entry) => `    <dict>${entry}</dict>\n`).join('');
}
