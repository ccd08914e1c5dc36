import { expect, test } from 'vitest';
import { long } from '../support/needs.ts';
import { project, verdicts } from '../support/project.ts';
import { save, turns } from '../support/sample.ts';

// Each sample leaves its seed and its cost in a log. A noisy one adds 0, 1 or 2 by turns.
const BENCH = `#!/bin/sh
echo "$PAWL_SEED $(cat cost)" >> "$LOG"
test ! -e left && touch left || exit 9
case $(cat cost) in
  crash) echo out of cheese; exit 3 ;;
  hang) sleep 60 ;;
  silent) ;;
  *~) echo "ms=$(($(tr -d '~' < cost) + $(wc -l < "$LOG") % 3))" ;;
  *) echo "METRIC ms=$(cat cost)" ;;
esac
`;
const METRIC = { run: './bench.sh', name: 'ms', direction: 'lower' };
const FASTER = { goal: 'Make it faster', metric: { ...METRIC, target: 50 } };
const cost = (value) => save({ cost: String(value) });

function bench(value = '100', files = {}) {
  const user = project({ 'bench.sh': BENCH, cost: value, ...files });
  user.env.LOG = `${user.top}/log`;
  const samples = () => user.read('../log').trim().split('\n');
  return { ...user, samples: () => samples().map((line) => line.split(' ')) };
}

test('compares with best, in pairs that share a fresh seed, and spends few samples on a steady metric', async () => {
  const user = bench();
  const maker = turns(cost(70), cost(80), `${cost(68)}; echo 'echo 1' > bench.sh`, cost(50));
  const run = await user.run({ ...FASTER, metric: { ...FASTER.metric, 'min-delta': 5 }, maker });
  expect(verdicts(run)).toEqual(['promoted', 'regressed', 'no-gain', 'promoted']);
  expect(run.attempts[1].summary).toBe('ms went from 70 to 80');
  expect(run.attempts[2]).toMatchObject({ summary: expect.stringContaining('min-delta'), dropped: ['bench.sh'] });
  expect(run).toMatchObject({ outcome: 'success', best: { attempt: 4, metric: 50 } });

  const samples = user.samples();
  expect(samples.slice(10).map(([, value]) => value)).toEqual(['80', '68', '50', '70', '50']);
  const [first, second, third] = samples.slice(-3).map(([seed]) => seed);
  expect([first === second, second === third]).toEqual([true, false]);
  const { stdout } = await user.pawl('show', '2', '--brief');
  expect(stdout).toMatch(/get ms at 50 or lower\. The best so far is 70\..*at least 5/);
});

test('takes noise for no gain, sees a gain through it, and shows the spread', async () => {
  const user = bench('100~');
  const maker = turns('touch idle', cost('40~'));
  const run = await user.run({ ...FASTER, metric: { ...FASTER.metric, 'min-delta': 3 }, maker });
  expect(verdicts(run)).toEqual(['no-gain', 'promoted']);
  expect(run.reason).toMatch(/ms at 50 or lower, with 4[\d.]+ \(40 to 42 in \d+ samples\)/);
});

test("moves a tool's benchmarks together, in the target's unit, and lets none worsen, go or be outweighed", async () => {
  const results = (times) =>
    Object.entries(times)
      .map(([name, ns]) => `Benchmark${name}-8 \t 100 \t ${ns} ns/op\n`)
      .join('');
  const user = project({ 'bench.sh': '#!/bin/sh\ncat cost\n', cost: results({ Sum: 1000, Sort: 4000 }) });
  const tries = [{ Sum: 10, Sort: 5000 }, { Sum: 10 }, { Sum: 1000, Sort: 4000, Idle: 1 }, { Sum: 250, Sort: 4000 }];
  const maker = turns(...tries.map((times) => cost(results(times)))).command;
  const flags = ['--metric', './bench.sh', '--target', '1µs', '--agent-command', maker, '--yes'];
  const { stdout } = await user.pawl('run', 'Make it faster', ...flags);
  expect(stdout).toMatch(/geometric mean of 2 benchmarks at 1 µs or lower[\s\S]*BenchmarkSort: 4 µs/);
  const run = await user.json('status');
  expect(run).toMatchObject({ outcome: 'success', best: { metric: 1 } });
  expect(verdicts(run)).toEqual(['regressed', 'error', 'no-gain', 'promoted']);
  expect(run.attempts[0].summary).toContain('BenchmarkSort went from 4 µs to 5 µs');
  expect(run.attempts[1].summary).toContain('"BenchmarkSort" is gone');
});

test('measures a target again that a busy spell hid, and needs no edit for that', async () => {
  const user = project({ cost: '100' });
  const run = `echo rate: $((4000 / $(cat cost) - $(test -e ${user.top}/calm && echo 0 || echo 30))) ops/s`;
  const maker = turns(cost(40), `touch ${user.top}/calm`);
  const loop = { goal: 'Make it faster', metric: { run, target: 90, 'min-delta': 2 }, maker };
  const { stdout } = await user.pawl('preview', user.loop(loop), '--full');
  expect(stdout).toMatch(/90 ops\/s or higher, in gains of at least 2 ops\/s[\s\S]*Each attempt starts at best\./);
  const ended = await user.run(loop);
  expect(verdicts(ended)).toEqual(['promoted', 'repeat']);
  expect(ended).toMatchObject({ outcome: 'success', best: { attempt: 1, metric: 100 } });
});

long()('says why there is no score, and shows the maker the output', async () => {
  const user = bench();
  const maker = turns(cost('crash'), cost('NaN'), cost('silent'), cost('hang'));
  const run = await user.run({ ...FASTER, maker, budget: { 'check-time': '3s', stall: 4 } });
  const whys = [/exited with 3/, /"NaN" is no finite number/, /that is gone/, /check-time limit/];
  expect(run.attempts).toMatchObject(whys.map((why) => ({ verdict: 'error', summary: expect.stringMatching(why) })));
  expect(run).toMatchObject({ outcome: 'stalled', best: { attempt: 0, metric: 100 } });
  expect((await user.pawl('show', '2', '--brief')).stdout).toContain('out of cheese');
  expect((await user.pawl('show', '1')).stdout).toContain('out of cheese');
});

test('starts no run on a baseline without a score', async () => {
  const user = bench('crash');
  const run = await user.run({ ...FASTER, maker: turns(`touch ${user.top}/called`) });
  expect(run).toMatchObject({ code: 2, error: { message: expect.stringContaining('exited with 3') } });
  expect(user.has('../called')).toBe(false);
});

test('without a target is plainly open-ended, and a fresh value is no stall', async () => {
  const user = bench();
  const maker = turns(cost(90), cost(80), cost(110)).command;
  const flags = ['--metric', './bench.sh', '--higher', '--agent-command', maker, '--yes'];
  const loop = user.loop({ ...FASTER, metric: METRIC, budget: { attempts: 3, stall: 2 } });
  const { code, stdout } = await user.pawl('run', loop, ...flags);
  expect(stdout).toMatch(/as high as it will go[\s\S]*Open-ended[\s\S]*regressed[\s\S]*promoted[\s\S]*has no target/);
  expect(code).toBe(5);
});

test.each([
  ['--lower --target 1', /Nothing measures/],
  ['--metric true --lower --higher', /contradict/],
  ['--metric true --lower --target soon', /--target/],
])('refuses %s', async (flags, why) => {
  const { code, error } = await bench().json('run', 'Make it faster', '--agent-command', 'true', ...flags.split(' '));
  expect([code, error.message]).toEqual([2, expect.stringMatching(why)]);
});

test('asks for a direction with commands that work as printed', async () => {
  const flags = ['--metric', 'umask', '--agent-command', 'true'];
  const { code, stderr } = await bench().pawl('run', 'Make it faster', ...flags);
  const command = `pawl run 'Make it faster' ${flags.join(' ')}`;
  expect(code).toBe(2);
  expect(stderr).toMatch(new RegExp(`no direction[^]*${command} --lower\\n *${command} --higher`));
});

test('calls no maker for a target that is met, given by flags or timed', async () => {
  const flags = ['--metric', './bench.sh', '--higher', '--target', '-5', '--agent-command', 'false', '--yes'];
  expect(await bench('-5').json('run', 'Make it larger', ...flags)).toMatchObject({ outcome: 'no-op' });
  const timed = await bench().run({ ...FASTER, metric: { time: 'true', target: 1e6 }, maker: turns('false') });
  expect(timed.reason).toMatch(/already has ms at 1000000 or lower/);
});

test('resumes in the middle of sampling, and refuses to apply a merge that is slower', async () => {
  const user = bench('100', { extra: '0' });
  const wait = `[ "$(cat cost)" = 100 ] || until [ -e ${user.top}/go ]; do touch ${user.top}/busy; sleep 0.1; done`;
  const metric = { ...FASTER.metric, run: `${wait}; echo $(($(cat cost) + $(cat extra)))` };
  const { child, ended } = user.start(['run', user.loop({ ...FASTER, metric, maker: turns(cost(40)) }), '--yes']);
  await expect.poll(() => user.has('../busy'), { timeout: 60_000 }).toBe(true);
  child.kill('SIGKILL');
  await ended;
  user.write({ '../go': '', extra: '30' });
  expect(await user.json('resume', '--yes')).toMatchObject({ outcome: 'success', spend: { attempts: 1 } });

  expect((await user.json('apply', '--yes')).error.message).toMatch(/worse.*ms went from 40 to 70/);
  user.write({ extra: '-1' });
  await user.apply();
  expect(user.read('cost')).toBe('40');
});
