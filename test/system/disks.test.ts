import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { finished } from '../delivery/finished.ts';
import { lacking, long } from '../support/needs.ts';
import { CHECKOUT, CLI, project, verdicts } from '../support/project.ts';
import { MARK } from '../support/sample.ts';
import { done, standIn } from '../support/stand-in.ts';

const canMount = spawnSync('unshare', ['-rm', 'sh', '-c', 'mount -t tmpfs none /tmp']).status === 0;
const withMounts = canMount ? test : lacking('a mount namespace');

const SMALL_STATE = 'mkdir "$PAWL_HOME"; mount -t tmpfs -o size=8m,mode=700 none "$PAWL_HOME"';
const fill = (user) => `cat /dev/zero >> ${user.state}/filler`;

/** Runs a script whose mounts nobody else sees. Gives the exit code and the JSON document of each `pawl` in it. */
function mounted(user, script) {
  const pawl = `pawl() { out=$("$node" "$cli" "$@" --json); printf '[%s, %s],' $? "$out"; }; node=$0 cli=$1`;
  const args = ['-rm', 'sh', '-c', `${pawl}\n${script}`, process.execPath, CLI];
  const { stdout, stderr } = spawnSync('unshare', args, { cwd: user.dir, env: user.env, encoding: 'utf8' });
  expect(stderr).not.toMatch(/^\s+at |fault in Pawl/m);
  return JSON.parse(`[${stdout.slice(0, -1)}]`).map(([code, document]) => ({ ...document, code }));
}

const refusal = (words) => ({ code: 2, error: { message: expect.stringContaining(words) } });

long(withMounts)('a seeded share of the full-disk bench finds no fault', () => {
  const args = ['bench/kills.js', '4', '--disk', '--only', '^(apply, project|apply --branch, state).* off'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: CHECKOUT, encoding: 'utf8' });
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/^Commands that a full disk stopped +4 /m);
});

withMounts('a disk that fills while an agent reports its spend stops the run in plain words', () => {
  const user = project({ a: '' });
  const maker = standIn(user.top, 'maker', [`touch mark; ${fill(user)}; ${done()}`]);
  const script = `${SMALL_STATE}; pawl run ${user.loop({ ...MARK, maker: maker.agent, checker: 'none' })} --yes
    rm "$PAWL_HOME/filler"; pawl resume`;
  expect(mounted(user, script)).toMatchObject([refusal('The disk is full'), { outcome: 'success' }]);
  expect(maker.calls()).toHaveLength(1);
});

withMounts('a check that fails for lack of room is no verdict', () => {
  const user = project({ a: '' });
  // It leaves room for the journal and the evidence, and not for what the check writes.
  const squeeze = `test -f ~/once || { touch ~/once; ${fill(user)}; truncate -s -200K ${user.state}/filler; }`;
  const checks = {
    mark: `test -f mark || exit 1; ${squeeze}; head -c 400000 /dev/zero > big; ok=$?; rm big; exit $ok`,
  };
  const script = `${SMALL_STATE}; pawl run ${user.loop({ ...MARK, checks, maker: { command: 'touch mark' } })} --yes
    rm "$PAWL_HOME/filler"; pawl resume`;
  const [stopped, resumed] = mounted(user, script);
  expect(stopped).toMatchObject(refusal('The disk is full'));
  expect(verdicts(resumed)).toEqual(['promoted']);
});

withMounts('nor is a maker that fails for lack of inodes', () => {
  const user = project({ a: '' });
  const squeeze = `touch ~/once; cd ${user.state}; seq 999 | xargs touch; seq 50 | xargs rm; exit 1`;
  const loop = user.loop({ ...MARK, maker: { command: `test -f ~/once || { ${squeeze}; }; touch mark` } });
  const script = `${SMALL_STATE} -o nr_inodes=999; pawl run ${loop} --yes; rm "$PAWL_HOME"/[0-9]*; pawl resume`;
  const [stopped, resumed] = mounted(user, script);
  expect(stopped).toMatchObject(refusal('The disk is full'));
  expect(verdicts(resumed)).toEqual(['promoted']);
});

withMounts('gc frees room on a disk that has none', () => {
  const user = project({ a: '' });
  const loop = user.loop({ ...MARK, maker: { command: 'touch mark' } });
  const script = `${SMALL_STATE}; pawl run ${loop} --yes; ${fill(user)}; pawl apply --yes; pawl gc --yes; pawl apply --yes`;
  expect(mounted(user, script)).toMatchObject([{ code: 0 }, refusal('The disk is full'), { code: 0 }, { code: 0 }]);
  expect(user.has('mark')).toBe(true);
});

withMounts('with a read-only state folder, looking works, changing is refused, and a copy goes on', async () => {
  const user = await finished();
  const { run } = await user.json('status');
  await user.run({ ...MARK, maker: { command: 'true' }, budget: { attempts: 1 } });
  const before = user.everything();
  const looks = ['status', 'log', 'show 1', 'diff', 'report', 'verify'].map((command) => `${command} --run ${run}`);
  const changes = [`run ${user.top}/loop.yaml -y`, 'resume', 'steer "Try again"', `apply -y --run ${run}`, 'gc -y'];
  const script = `mount --bind "$PAWL_HOME" "$PAWL_HOME"; mount -o remount,bind,ro "$PAWL_HOME"
    ${[...looks, ...changes].map((command) => `pawl ${command}`).join('\n')}
    cp -a "$PAWL_HOME" ../copy`;
  expect(mounted(user, script)).toMatchObject([
    ...looks.map(() => ({ code: 0 })),
    ...changes.map(() => refusal(`read-only: ${user.state}`)),
  ]);
  expect(user.everything()).toBe(before);
  user.env.PAWL_HOME = `${user.top}/copy`;
  expect(await user.json('apply', '--run', run, '--yes')).toMatchObject({ code: 0 });
});
