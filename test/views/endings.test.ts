import { expect, test } from 'vitest';
import { long } from '../support/needs.ts';
import { project, verdicts } from '../support/project.ts';
import { MARK, save, say, turns } from '../support/sample.ts';

/** Types each command that an ending offers, and returns what the last one printed. */
async function follow(p, { next }) {
  let last = {};
  // Taking an attempt is another way out, and needs a terminal or --yes.
  for (const command of next.filter((one) => !/^pawl (diff \d|apply --attempt)/.test(one))) {
    last = await p.json(...command.split(' ').slice(1));
    expect(last.code, command).toBe(0);
  }
  return last;
}

test.each([
  ['exhausted', 5, { attempts: 1 }, 'touch other', 'budget of 1 attempt'],
  ['stalled', 4, { stall: 1 }, 'true', 'nothing new'],
  ['blocked', 3, {}, say({ blocked: 'I need a key' }), 'I need a key'],
])('%s says why and what is open, and its next commands lead on', async (outcome, code, budget, first, reason) => {
  const p = project({});
  const run = await p.run({ ...MARK, budget, maker: turns(first, 'touch mark') });
  expect(run).toMatchObject({ outcome, code, reason: expect.stringContaining(reason) });
  expect(run.uncovered[0]).toContain('"mark" does not pass');
  expect(await follow(p, run)).toMatchObject({ outcome: 'success', best: { attempt: 2 } });
});

test('a run that stalls on repeats leads to the attempt that has the cause', async () => {
  const p = project({ kept: '' });
  const guards = { kept: 'test -f kept || { echo "kept is gone"; false; }' };
  const maker = turns('rm kept; touch a', 'rm -f kept a; touch b', 'rm -f kept b; touch a');
  const run = await p.run({ ...MARK, guards, maker, budget: { stall: 2 } });
  expect([run.outcome, verdicts(run), run.next[0]]).toEqual([
    'stalled',
    ['regressed', 'regressed', 'repeat'],
    'pawl show 1',
  ]);
  expect((await p.pawl('show', '1')).stdout).toContain('kept is gone');
});

test('success leads to apply, after which undo is offered and not advised', async () => {
  const p = project({});
  const run = await p.run({ ...MARK, maker: { command: 'touch mark' } });
  expect(run).toMatchObject({ code: 0, next: ['pawl diff', 'pawl apply'], gates: [], spend: { cost: null } });
  expect(run.uncovered.join()).toContain('nobody has reviewed');
  await follow(p, run);
  expect(p.has('mark')).toBe(true);
  expect((await p.json('status')).next).toEqual([]);
  expect((await p.pawl('status')).stdout).toMatch(/^To take back +pawl undo --run \S+\n$/m);
});

test("a list's outcome gives a gate's reason once, and offers only its answers", async () => {
  const p = project({});
  const maker = { command: `touch mark Makefile; ${say({ amend: 'It needs a target' })}` };
  await p.run({ ...MARK, maker, discover: { run: `echo '[{"id":"a"}]'` } });
  const { stdout } = await p.pawl('status');
  expect(stdout.match(/It needs a target/g)).toHaveLength(1);
  expect(stdout).toMatch(/^Items +blocked: a$.*pawl approve/ms);
  expect(stdout).not.toContain('pawl resume');
});

test("a metric's outcome says where the number began, and verify says how the guards fare", async () => {
  const p = project({ cost: '9\n' });
  const metric = { run: 'cat cost', direction: 'lower', target: 5 };
  await p.run({ goal: 'Make it cheap', guards: { kept: 'test -f cost' }, metric, maker: turns('echo 4 > cost') });
  expect((await p.pawl('status')).stdout).toMatch(
    /^Best +attempt 1: the metric is 4\n +the baseline had 9 when the run began$/m,
  );
  expect((await p.pawl('verify', '--yes')).stdout).toMatch(/^Best +ok: 1 of 1 guards pass$/m);
});

test('no-op says how to show the work, and resuming it only reports it', async () => {
  const p = project({ mark: '' });
  const { code, stdout } = await p.pawl('run', p.loop({ ...MARK, maker: { command: 'false' } }));
  expect(code).toBe(0);
  expect(stdout).toMatch(/^Outcome +no-op: [\s\S]*^Not covered [\s\S]*^Next +pawl run .* --prove/m);
  expect(await p.json('resume')).toMatchObject({ code: 0, outcome: 'no-op', attempts: [] });
});

test("piped output is plain, and a maker's control characters stay text in every view", async () => {
  const p = project({}, { variables: { FORCE_COLOR: '1' } });
  const noise = '\x1b]0;title\x07\x1b[2J\x9b\rOutcome';
  const maker = turns(`${save({ [`a${noise}`]: 'x' })}; ${say({ approach: noise, lesson: noise, blocked: noise })}`);
  const outputs = [await p.pawl('run', p.loop({ ...MARK, maker }))];
  for (const args of [['log'], ['show', '1'], ['show', '1', '--json']]) outputs.push(await p.pawl(...args));
  for (const { stdout, stderr } of outputs) {
    expect(stdout).toContain('Outcome');
    expect(stdout + stderr).not.toMatch(/(?!\n)\p{Cc}/u);
  }
  expect(verdicts(await p.json('status'))).toEqual(['no-gain']);
});

test('show gives a lone failure room, and says where it cuts', async () => {
  const message = Array.from({ length: 30 }, (_, i) => `line ${i + 1}`).join('\n');
  const p = project({
    'a.test.js': `require('node:test')('fails', () => { throw Error(${JSON.stringify(message)}) })`,
  });
  await p.run({ goal: 'Mend it', checks: { tests: 'node --test' }, maker: turns('true'), budget: { attempts: 1 } });
  expect((await p.pawl('show', '0')).stdout).toMatch(/line 15\n +… \(--json has the rest\)/);
});

long()(
  "a tick names its run, and an item's own status follows its list through an approval and a partial apply",
  async () => {
    const p = project({});
    const amend = `echo {} > package.json; ${say({ amend: 'It is out of date' })}`;
    const loop = p.loop({
      goal: 'Mark each',
      trigger: { every: '1h' },
      setup: 'true',
      discover: { run: `printf '{"id":"x"}\\n{"id":"z"}\\n'` },
      checks: { mark: 'test -f "$(echo "$PAWL_ITEM" | tr -cd xz)"' },
      maker: { command: `id=$(echo "$PAWL_ITEM" | tr -cd xz); touch $id; [ $id = x ] || { ${amend}; }` },
    });
    await p.pawl('serve', loop, '--once');
    const { run, ticks, gates, items } = await p.json('status');
    expect(ticks).toMatchObject([{ last: { result: 'blocked', run } }]);
    await p.pawl('apply', '--yes');
    const [, item] = (await p.json('approve', gates[0].id, '--yes')).items;
    expect(await p.json('status', '--run', item.run)).toMatchObject({
      outcome: 'success',
      reason: item.reason,
      gates: [],
    });
    expect((await p.pawl('status')).stdout).toMatch(
      /^Applied +1 of 2 items to your files\n +For the rest: pawl apply$/m,
    );
    expect((await p.pawl('status', '--run', items[0].run)).stdout).toMatch(/^Applied +attempt 1 to your files$/m);
  },
);

test('an outcome says whether it is done, what changed, what is unchecked and what to type, in that order', async () => {
  const p = project({ old: 'a\nb\n', notes: 'a\n' });
  const work = `touch mark; rm old; echo b >> notes; printf '\\0' > 'a\tb'`;
  const loop = p.loop({ ...MARK, maker: turns('touch other', work), keep: 'better', budget: { attempts: 1 } });
  expect((await p.pawl('run', loop)).stdout).toMatch(
    /^Outcome +exhausted.*\nNot done +Check "mark" does not pass.*\nSpent .*\nBest .*\nChanged +Nothing was kept/m,
  );
  const { stdout } = await p.pawl('resume', '--attempts', '2');
  expect(stdout).toMatch(/^Outcome +success.*^Changed +4 files, \+1 -2: .*^Applied .*^Not covered .*^Next /ms);

  expect((await p.json('diff', '--stat')).files).toEqual([
    { path: 'a\tb', change: 'added', added: null, removed: null },
    { path: 'mark', change: 'added', added: 0, removed: 0 },
    { path: 'notes', change: 'modified', added: 1, removed: 0 },
    { path: 'old', change: 'deleted', added: 0, removed: 2 },
  ]);
  expect((await p.pawl('diff', '--stat')).stdout).toMatch(/added +binary +a\tb\n.*\n +modified \+1 -0 +notes\n/);
  expect((await p.pawl('diff', '1', '--stat')).stdout).toMatch(/^Changed +1 file, \+0 -0\n +added +\+0 -0 +other\n$/);
});
