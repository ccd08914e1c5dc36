import os from 'node:os';
import path from 'node:path';
import { intervalMs } from '../../loop-file/trigger.ts';
import { clockOf, control, cronLine, type Fields, fieldsOf, type Scheduler } from './scheduler.ts';

const DAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];

export const systemd: Scheduler = {
  local: 'clock',
  notes: ['To tick while you are logged out, too: loginctl enable-linger'],
  pieces(subject) {
    const trigger = clockOf(subject, 'systemd');
    const { key } = subject.target;
    const unit = path.join(process.env.XDG_CONFIG_HOME || path.join(os.homedir(), '.config'), 'systemd/user', key);
    const launcher = subject.launcher.replaceAll('"', '\\"').replace(/[%$]/g, '$&$&');
    const times = trigger.every
      ? ['OnActiveSec', 'OnUnitActiveSec'].map((name) => `${name}=${intervalMs(trigger.every ?? '')}ms`)
      : [...fieldsOf(cronLine(trigger, 'systemd')).map((one) => calendar(one, trigger.timezone)), 'Persistent=true'];
    const head = `[Unit]\nDescription=A tick of ${key}\n`;
    const service = `${head}
[Service]
Type=oneshot
ExecStart=/bin/sh "${launcher}"
# Waiting for a human is no failure. Pawl ends its own processes.
SuccessExitStatus=3
KillMode=mixed
`;
    const timer = `${head}\n[Timer]\n${times.join('\n')}\nAccuracySec=1s\n\n[Install]\nWantedBy=timers.target\n`;
    return [
      { path: `${unit}.service`, text: service },
      { path: `${unit}.timer`, text: timer },
    ];
  },
  async start(key) {
    await control(['systemctl', '--user', 'daemon-reload']);
    await control(['systemctl', '--user', 'enable', '--now', `${key}.timer`]);
  },
  stop: (key) => control(['systemctl', '--user', 'disable', '--now', `${key}.timer`], /does not exist|not loaded/),
};

function calendar({ minute, hour, day, month, weekday }: Fields, timezone?: string): string {
  const any = (values?: number[]): string => values?.map((value) => String(value).padStart(2, '0')).join() ?? '*';
  const days = weekday?.map((i) => DAYS[i]).join();
  const parts = [days, `*-${any(month)}-${any(day)}`, `${any(hour)}:${any(minute)}:00`, timezone];
  return `OnCalendar=${parts.filter(Boolean).join(' ')}`;
}
