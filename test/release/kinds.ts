// Each kind of stored run: how a release leaves it, and how every later one must be able to go on with it.
// The commands are plain shell and name no absolute path, so that the runs work wherever they are unpacked.
import { expect, test } from 'vitest';
import { PORT, RETRIES } from '../run/audit/sample.ts';
import { fleet, onFleet } from '../support/fleet.ts';
import { verdicts } from '../support/project.ts';
import { say, turns } from '../support/sample.ts';
import { until } from '../system/alive.ts';

export const FILES = {
  'README.md': 'The port is 8080.\n',
  'config.ini': 'port=8080\nretries=3\n',
  'marks/.keep': '',
  'test/run.sh': 'for spec in test/*.spec; do sh "$spec" || exit 1; done\n',
  'test/old.spec': 'true\n',
};

const TAP = 'echo 1..2; for n in 1 2; do [ -f marks/$n ] || printf "not "; echo "ok $n - mark $n"; done';
const MARKS = {
  goal: 'Leave both marks',
  checks: { marks: { run: TAP, report: 'tap' } },
  maker: { command: 'touch marks/$PAWL_ATTEMPT' },
};
const HANGS = '[ -f ~/hung ] || { touch ~/hung; sleep 600; }';
const REMOTE = 'file:///parcels.git';
const CHECKER = { command: say({ verdict: 'pass', findings: [{ text: 'It could be shorter', blocking: false }] }) };

const saved = (p, loop) => p.write({ 'loop.yaml': JSON.stringify(loop, null, 2) });

function run(p, loop, ...flags) {
  saved(p, loop);
  return p.json('run', 'loop.yaml', '--yes', ...flags);
}

async function killed(p, loop) {
  saved(p, loop);
  const { child, ended } = p.start(['run', 'loop.yaml', '--yes']);
  await until(() => p.has('../home/hung'));
  child.kill('SIGKILL');
  await ended;
}

async function succeeds(p, ...flags) {
  const resumed = await p.json('resume', ...flags);
  expect(resumed).toMatchObject({ outcome: 'success' });
  await p.apply();
  return resumed;
}

async function bothMarks(p, ...flags) {
  expect(verdicts(await succeeds(p, ...flags))).toEqual(['promoted', 'promoted']);
  expect(p.sh('ls marks')).toBe('1\n2\n');
}

const approve = (p) => p.json('approve', '--all', '--yes');

async function withFleet(p) {
  const one = await fleet();
  const { state } = one.driver();
  p.sh(`mkdir -p ${p.state}; cp -P ${state}/optional ${p.state}/`);
  p.write({ '../home/.config/git/config': `[url "${one.remote}"]\ninsteadOf = ${REMOTE}\n` });
  p.env.TEMPORAL_ADDRESS = one.address;
  await one.worker('one');
}

export const KINDS = {
  applied: {
    async leave(p) {
      await run(p, MARKS);
      await p.json('report', '--bundle', '../home/bundle.tgz');
      await p.apply();
    },
    async finish(p) {
      expect(await p.json('verify', '../home/bundle.tgz', '--yes')).toMatchObject({ verified: true });
      expect(await p.json('undo', '--yes')).toMatchObject({ code: 0 });
      expect(p.sh('ls marks')).toBe('');
      expect(await p.json('run', 'loop.yaml', '--yes')).toMatchObject({ outcome: 'success' });
    },
  },
  exhausted: {
    leave: (p) => run(p, { ...MARKS, budget: { attempts: 1 } }),
    finish: (p) => bothMarks(p, '--attempts', '2'),
  },
  killed: {
    leave: (p) => killed(p, { ...MARKS, maker: turns('touch marks/1', `[ -f ~/hung ] || touch marks/2; ${HANGS}`) }),
    finish: bothMarks,
  },
  gated: {
    leave: (p) => run(p, { ...MARKS, risk: 'T3', checker: CHECKER }),
    finish: (p) => approve(p).then(() => bothMarks(p)),
  },
  action: {
    leave: (p) =>
      run(p, {
        goal: 'Send it',
        checks: { sent: { run: 'test -s ~/sent', live: true } },
        actions: { send: { run: 'echo "$PAWL_INPUT_TO" >> ~/sent', inputs: ['to'] } },
        maker: { command: say({ actions: [{ name: 'send', inputs: { to: 'the team' } }] }) },
      }),
    async finish(p) {
      await approve(p);
      await succeeds(p);
      expect(p.read('../home/sent')).toBe('the team\n');
    },
  },
  metric: {
    leave(p) {
      p.write({ cost: '100', 'exam/limit': '40' });
      return run(p, {
        goal: 'Make it cheaper',
        metric: { run: 'cat cost', direction: 'lower', target: 50 },
        holdouts: { sane: { run: 'test $(cat cost) -gt $(cat exam/limit)', files: ['exam/**'] } },
        maker: turns('echo 70 > cost', 'echo 0 > cost', 'echo 50 > cost'),
        checker: CHECKER,
        budget: { attempts: 2 },
      });
    },
    async finish(p) {
      expect(verdicts(await succeeds(p, '--attempts', '3'))).toEqual(['promoted', 'rejected', 'promoted']);
      expect(p.read('cost')).toBe('50\n');
    },
  },
  proof: {
    leave: (p) =>
      run(p, {
        goal: 'Leave a mark, with a test for it',
        guards: { specs: 'sh test/run.sh' },
        prove: true,
        maker: turns('touch marks/1', 'touch marks/1; echo "test -f marks/1" > test/mark.spec'),
        checker: CHECKER,
        budget: { attempts: 1 },
      }),
    finish: async (p) => expect(await succeeds(p, '--attempts', '2')).toMatchObject({ basis: 'judged' }),
  },
  race: {
    leave: (p) =>
      killed(p, { ...MARKS, candidates: 2, maker: turns('touch marks/1', `touch marks/2; sleep 2; ${HANGS}`) }),
    finish: bothMarks,
  },
  list: {
    leave: (p) =>
      killed(p, {
        goal: "Leave the item's mark",
        discover: { run: `echo '[{"id":"1"},{"id":"2"}]'` },
        checks: { mark: 'test -f marks/$(echo "$PAWL_ITEM" | tr -dc 12)' },
        maker: { command: `[ ! -f marks/1 ] || ${HANGS}; touch marks/$(echo "$PAWL_ITEM" | tr -dc 12)` },
      }),
    async finish(p) {
      expect((await succeeds(p)).items).toMatchObject([{ outcome: 'success' }, { outcome: 'success' }]);
      expect(p.sh('ls marks')).toBe('1\n2\n');
    },
  },
  audit: {
    async leave(p) {
      const maker = { command: say({ claims: [PORT, RETRIES] }) };
      await run(p, { goal: 'Check the claims', audit: { subject: ['README.md'] }, maker, budget: { attempts: 1 } });
      p.write({ '../home/ledger.json': (await p.pawl('audit', 'export', '--format', 'json')).stdout });
    },
    async finish(p) {
      expect(await p.json('resume', '--attempts', '3')).toMatchObject({ outcome: 'success', claims: [{}, {}] });
      p.write({ 'config.ini': 'port=80\n' });
      const { claims } = await p.json('audit', 'recheck', '../home/ledger.json', '--yes');
      expect(claims).toMatchObject([{ flipped: true }, { flipped: false }]);
    },
  },
  step: {
    async leave(p) {
      await p.json('start', 'Leave a mark', '--check', 'test -f marks/1', '--yes');
      const { workspace } = await p.json('begin', '--approach', 'Write the file');
      p.write({ [`${workspace}/marks/1`]: 'kept' });
    },
    async finish(p) {
      expect(await p.json('evaluate')).toMatchObject({ outcome: 'success' });
      await p.apply();
      expect(p.read('marks/1')).toBe('kept');
    },
  },
  tick: {
    leave(p) {
      saved(p, { ...MARKS, trigger: { every: '1h' } });
      return p.json('serve', '--once');
    },
    async finish(p) {
      await bothMarks(p);
      expect(await p.json('serve', '--once')).toMatchObject({ result: 'quiet' });
    },
  },
  fleet: {
    test: onFleet,
    async leave(p) {
      await withFleet(p);
      await run(p, { ...MARKS, budget: { attempts: 1 } }, '--fleet', REMOTE);
    },
    finish: (p) => withFleet(p).then(() => bothMarks(p, '--attempts', '2')),
  },
};

export const testOf = (kind) => KINDS[kind].test ?? test;
