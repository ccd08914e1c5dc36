import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { needs } from '../support/needs.ts';
import { quoted } from '../support/sample.ts';
import { until } from '../system/alive.ts';
import { COUNTED, triggered } from './sample.ts';

const ODD = `it's "50%" $HOME & <\`id\`> é`;
const LOGS = '#!/bin/sh\necho "$*" >> ~/controlled\n';
/** These come first on the PATH, so that the machine's own schedulers are never reached. */
const STAND_INS = {
  '../bin/crontab': `#!/bin/sh
[ ! -f ~/broken ] || { echo 'Permission denied' >&2; exit 1; }
if [ "$1" = - ]; then cat > ~/crontab; elif [ -f ~/crontab ]; then cat ~/crontab; else echo 'no crontab for you' >&2; exit 1; fi
`,
  '../bin/systemctl': LOGS,
  '../bin/launchctl': LOGS,
};

/** A green loop, in which the names of the project, the loop's file and the state folder all need quoting. */
function scheduled(trigger, more = {}) {
  const file = `${ODD}\nloop.yaml`;
  const files = { ...STAND_INS, mark: '', [file]: JSON.stringify({ ...COUNTED, trigger, ...more }) };
  const p = triggered({}, files, { name: `${ODD}\nproject`, variables: { TZ: 'UTC' } });
  Object.assign(p.env, { PATH: `${p.top}/bin:${p.env.PATH}`, PAWL_HOME: `${p.top}/${ODD}` });
  const schedule = (verb, on, ...flags) => p.json('schedule', verb, file, '--on', on, ...flags);
  async function install(on) {
    await p.json('run', file);
    p.sh('rm ~/checked');
    const { error, schedules } = await schedule('install', on, '--yes');
    expect(error).toBeUndefined();
    return schedules[0];
  }
  return { ...p, file, schedule, install };
}

test('install wants one good manual run, and then a yes; an unreadable crontab is never replaced', async () => {
  const { schedule, json, file, has, write } = scheduled({ every: '30m' });
  expect((await schedule('install', 'cron', '--yes')).error.hint).toContain('Run it by hand first');
  await json('run', file);
  expect((await schedule('install', 'cron')).error.hint).toContain('add --yes');
  write({ '../home/broken': '' });
  expect((await schedule('install', 'cron', '--yes')).error.message).toContain('Permission denied');
  expect([has('../home/crontab'), (await json('schedule', 'list')).schedules]).toEqual([false, []]);
});

needs('crontab')("cron: one valid line that ticks, among the user's own", async () => {
  const { install, schedule, json, write, read, sh, lines, file } = scheduled({ cron: '0 8 * * fri-sun' });
  const mine = `# mine é\n\nMAILTO=""\n  5 4 * * *\tbackup ${'x'.repeat(900)}\n`;
  write({ '../home/crontab': mine });
  await install('cron');
  await schedule('install', 'cron', '--yes');
  const line = read('../home/crontab').replace(mine, '');
  expect(line).toMatch(/^0 8 \* \* 0,5,6 [^\n]*\n$/);
  sh(`PATH=${quoted(process.env.PATH)} crontab -n ~/crontab`);
  // What cron does with a line: it cuts it at a bare %, and takes the backslash from any other.
  const [command] = line
    .split(' ')
    .slice(5)
    .join(' ')
    .split(/(?<!\\)%/);
  sh(`cd / && env -i HOME="$HOME" /bin/sh -c ${quoted(command.replaceAll('\\%', '%'))}`);
  expect(lines('checked')).toHaveLength(1);
  expect((await json('schedule', 'list')).schedules).toMatchObject([{ loop: file, on: 'cron' }]);

  sh(`rm ${quoted(file)}`);
  await schedule('remove', 'cron');
  expect([read('../home/crontab'), (await json('status')).ticks[0].due]).toEqual([mine, null]);
});

needs('systemd-analyze')('systemd: valid units, with the times of the cron line', async () => {
  const { install, schedule, sh, read, has, lines } = scheduled({ cron: '30 8 1 * mon', timezone: 'Asia/Tokyo' });
  const { files } = await install('systemd');
  expect(sh(`systemd-analyze verify ${files.map(quoted).join(' ')} 2>&1`)).toBe('');
  expect(read(files[0])).toContain(`/it's \\"50%%\\" $$HOME & `);
  const next = (calendar) => sh(`systemd-analyze calendar --base-time=2040-01-03 ${quoted(calendar)}`);
  const calendars = read(files[1]).match(/(?<=OnCalendar=).*/g);
  expect(calendars.map(next).join()).toMatch(/2040-01-31 23:30:00 UTC.*2040-01-08 23:30:00 UTC/s);
  await schedule('remove', 'systemd');
  expect(files.some(has)).toBe(false);
  expect(lines('controlled').join()).toMatch(/daemon-reload,--user enable --now .*,--user disable --now/);
});

needs('python3')('launchd: a plist whose program ticks', async () => {
  const { install, schedule, sh, has, lines } = scheduled({ cron: '0 8,20 * * 7' });
  const { files } = await install('launchd');
  const toJson = 'import json, plistlib, sys; print(json.dumps(plistlib.load(sys.stdin.buffer)))';
  const plist = JSON.parse(sh(`python3 -c ${quoted(toJson)} < ${quoted(files[0])}`));
  expect(plist.StartCalendarInterval).toEqual([8, 20].map((Hour) => ({ Minute: 0, Hour, Weekday: 0 })));
  sh(plist.ProgramArguments.map(quoted).join(' '));
  expect(lines('checked')).toHaveLength(1);
  await schedule('remove', 'launchd');
  expect([files.some(has), lines('controlled').join()]).toEqual([false, expect.stringMatching(/bootstrap.*bootout/)]);
});

test("a git hook ticks after a commit, and leaves the user's own hook as it was", async () => {
  const { install, schedule, json, write, read, sh, lines } = scheduled(undefined);
  const mine = '#!/bin/sh\necho mine >> ~/hooked\nexit 0\n';
  write({ '.git/hooks/post-commit': mine });
  const { log } = await install('post-commit');
  sh('git commit -q --allow-empty -m next');
  await until(() => sh(`cat ${quoted(log)} || true`).includes('quiet'));
  // The record as earlier releases wrote it.
  const record = log.replace(/log$/, 'schedules/post-commit');
  const { target, ...rest } = JSON.parse(read(record));
  write({ [record]: JSON.stringify({ post: target, ...rest }) });
  expect((await json('schedule', 'list')).schedules).toMatchObject([{ on: 'post-commit', log }]);
  await schedule('remove', 'post-commit');
  expect([read('.git/hooks/post-commit'), lines('hooked')]).toEqual([mine, ['mine']]);
});

needs('actionlint')('GitHub: valid workflows with least permissions, and no expression in a script', async () => {
  const delivering = { from: 'origin/main', deliver: 'pr', maker: 'codex' };
  for (const [trigger, more, on, permissions] of [
    [{ cron: '0 8 * * 7,1', timezone: 'Asia/Tokyo' }, {}, { schedule: [{ cron: '0 8 * * 0,1' }, {}] }, ['read']],
    [{ watch: ['./src/'] }, {}, { push: { paths: ['src', 'src/**', '!loops/*/STATE.md'] } }, ['read']],
    [{ webhook: 'red' }, delivering, { repository_dispatch: { types: ['red'] } }, ['write', 'write']],
  ]) {
    const { schedule, write, sh, file } = scheduled(trigger, more);
    const [{ path, text }] = (await schedule('show', 'github')).files;
    write({ [path]: text });
    sh('actionlint');
    const workflow = parse(text);
    const { steps } = workflow.jobs.tick;
    expect([workflow.on, Object.values(workflow.permissions)]).toMatchObject([on, permissions]);
    expect(steps.map(({ run }) => run).join()).not.toContain('${{');
    expect(steps.find(({ name }) => name === 'Tick').env.LOOP).toBe(file);
  }
});

test('a workflow that ticks rarely keeps its cache in use, and one for Claude Code takes a subscription', async () => {
  const jobsOf = async (cron) =>
    parse((await scheduled({ cron }, { maker: 'claude' }).schedule('show', 'github')).files[0].text).jobs;
  const { tick, keep } = await jobsOf('*/5 * 1 * *');
  expect(tick.steps).toContainEqual(keep.steps[0]);
  expect(tick.if).toBe(keep.if.replace('==', '!='));
  expect(tick.steps.find(({ name }) => name === 'Tick').env).toHaveProperty('CLAUDE_CODE_OAUTH_TOKEN');
  expect(Object.keys(await jobsOf('0 8 * * 1-5'))).toEqual(['tick']);
});

test('a tick outlives the Node that installed it, and one that cannot start is told once', async () => {
  const { install, sh, read, write, lines } = scheduled({ every: '1h' }, { notify: 'cat >> ~/told' });
  const launcher = (await install('cron')).log.replace(/log$/, 'tick.sh');
  write({ [launcher]: read(launcher).replace(quoted(process.execPath), '/gone/node') });
  sh(`rm ~/told; sh ${quoted(launcher)}`);
  expect(lines('checked')).toHaveLength(1);
  write({ '../bin/node': '#!/bin/sh\nexit 1\n' });
  sh(`! sh ${quoted(launcher)} && ! sh ${quoted(launcher)}`);
  expect(lines('told').map(JSON.parse)).toMatchObject([{ trouble: 'failing' }]);
});

test('on a Mac, cron is refused for a login that is in the keychain', async () => {
  const { schedule, env, write, top } = scheduled({ every: '1h' }, { maker: 'claude' });
  write({ '../mac.cjs': 'Object.defineProperty(process, "platform", { value: "darwin" })' });
  env.NODE_OPTIONS = `--require ${top}/mac.cjs`;
  expect((await schedule('show', 'cron')).error.hint).toContain('--on launchd');
  expect((await schedule('show', 'launchd')).error).toBeUndefined();
});

test('a workflow is installed and removed, but never over the edits of its user', async () => {
  const { install, schedule, write, read, has } = scheduled({ every: '1h' });
  const [workflow] = (await install('github')).files;
  const text = read(workflow);
  write({ [workflow]: `${text}# mine\n` });
  expect((await schedule('install', 'github', '--yes')).error.message).toContain('differs');
  expect((await schedule('remove', 'github')).error.message).toContain('has your edits');
  write({ [workflow]: text });
  await schedule('remove', 'github');
  expect(has(workflow)).toBe(false);
});

test('the export for Managed Agents is flagged, and keeps the gates, the budget and a fallback', async () => {
  const more = { actions: { send: './send.sh' }, budget: { cost: 2.5, attempts: 3 } };
  const { files, notes } = await scheduled({ cron: '0 8 * * *' }, more).schedule('show', 'managed');
  expect(notes[0]).toMatch(/beta.*untried/);
  expect(JSON.parse(files[0].text)).toMatchObject({
    status: 'beta, untried',
    agent: { tools: [{}, { name: 'ask_human' }, { name: 'send' }] },
    deployment: { initial_events: [{ max_iterations: 3 }], budget: { max_list_cost: { amount: '250' } } },
    fallback: expect.stringContaining('pawl serve'),
  });
});

test.each([
  [{ every: '7m' }, 'cron', /cannot be said to cron/],
  [{ cron: '0 8 * * *', timezone: 'Asia/Tokyo' }, 'cron', /cannot follow Asia\/Tokyo/],
  [{ watch: 'src' }, 'systemd', /is an event/],
  [{ cron: '0,2,30 * * * *' }, 'github', /every 5 minutes/],
])('%j is refused for %s', async (trigger, on, message) => {
  expect((await scheduled(trigger).schedule('show', on)).error.message).toMatch(message);
});

test("a state folder whose path would end a scheduler's line is refused", async () => {
  const { schedule, env } = scheduled({ every: '1h' });
  env.PAWL_HOME += '\n* * * * * id';
  expect((await schedule('show', 'cron')).error.message).toContain('control character');
});
