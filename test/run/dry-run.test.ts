import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { long, needs } from '../support/needs.ts';
import { CLI, project, verdicts } from '../support/project.ts';
import { FIX, library, MARK, RIGHT, SAMPLE, SUITE, save, say, spec } from '../support/sample.ts';
import { stage, strictly } from '../system/sandbox/stage.ts';

const BREAK = save({ 'src/text.js': library({ first: 'text[1]' }) });
const once = { budget: { attempts: 1 } };

/** Shell that keeps what `pawl check` said, and its exit code, in a file beside the project. */
const asks = (p, name, flags = '') => `pawl check ${flags} > ${p.top}/${name} 2>&1; echo "exit $?" >> ${p.top}/${name}`;
const heard = (p, name) => p.read(`../${name}`).replace(/ +/g, ' ');

long()('a maker hears what broke and what would be dropped, and only the confirming run comes again', async () => {
  const p = project();
  // Nothing concerns this test, so only a whole suite runs it.
  const counts = `require('node:test')('counts', () => require('node:fs').appendFileSync('${p.top}/runs', 'run\\n'));`;
  p.write({ 'test/whole.test.js': counts });
  const gutted = save({ 'test/text.test.js': spec('shouts', "shout('a')", 'A') });
  const steps = [
    asks(p, 'untouched'),
    `${BREAK} && ${gutted}`,
    asks(p, 'broken'),
    asks(p, 'misused', '--from main'),
    `git checkout -q -- test && ${FIX}`,
    asks(p, 'fixed'),
    `${CLI} check --json > ${p.top}/again`,
    `echo turn ends >> ${p.top}/runs`,
  ];
  const run = await p.run({ ...SUITE, ...once, maker: { command: steps.join('\n') } });

  expect(verdicts(run)).toEqual(['promoted']);
  expect(heard(p, 'untouched')).toMatch(/changed nothing\nStill red .*shouts.*exit 3/s);
  expect(heard(p, 'broken')).toMatch(/worse.*Broke .*takes the first.*Dropped test\/text.test.js.*"amend".*exit 6/s);
  expect(heard(p, 'misused')).toMatch(/pawl check \[--json\].*exit 2/s);
  expect(heard(p, 'fixed')).toMatch(/sound.*Fixed .*shouts.*exit 0/s);
  expect(JSON.parse(heard(p, 'again'))).toMatchObject({ verdict: 'sound', refusal: null, broke: [], dropped: [] });
  // One for the baseline, none for the break, and one for the fix, however often it is asked about.
  expect(heard(p, 'runs')).toBe('run\nrun\nturn ends\nrun\n');
  expect((await p.pawl('show', '1')).stdout).toContain('+exports.trim = (text) => text.trim();');
});

test('a refusal stands for the same files, though the next toss would pass', async () => {
  const p = project({ 'a.txt': 'a' });
  const checks = { mark: `test -f mark && test -f ${p.top}/heads` };
  const command = `touch mark; ${asks(p, 'first')}; touch ${p.top}/heads; ${asks(p, 'second')}`;
  const run = await p.run({ goal: 'Leave a mark', checks, ...once, maker: { command } });
  expect(heard(p, 'second')).toBe(heard(p, 'first'));
  expect(verdicts(run)).toEqual(['no-gain']);
});

long()('a sentence is told why it has no proof, and can try its reason', async () => {
  const p = project({ ...SAMPLE, 'src/text.js': RIGHT });
  const steps = [
    `echo '// Text helpers' >> src/text.js`,
    asks(p, 'bare'),
    asks(p, 'excused', '--no-test "a comment"'),
    save({ 'test/more.test.js': spec('shouts b', "shout('b')", 'B') }),
    asks(p, 'passing'),
    save({ 'test/more.test.js': spec('shouts b', "shout('b')", 'b') }),
    asks(p, 'failing'),
    `rm test/more.test.js; ${say({ no_test: 'a comment' })}`,
  ];
  const run = await p.json('run', 'Say what the file is for', '--agent-command', steps.join('\n'), '--yes');
  expect(heard(p, 'bare')).toMatch(/it adds no test.*pawl check --no-test.*exit 3/s);
  expect(heard(p, 'excused')).toMatch(/exit 0/);
  expect(heard(p, 'passing')).toMatch(/pass without its work too.*exit 3/s);
  expect(heard(p, 'failing')).toMatch(/shouts b \(a new test\).*exit 6/s);
  expect(verdicts(run)).toEqual(['promoted']);
});

long()('a task that needs no edit is not told that it would be refused', async () => {
  const p = project({ ...SAMPLE, 'src/text.js': RIGHT, 'PLAN.md': '- [ ] Checkpoint\n' });
  const agents = { maker: { command: asks(p, 'idle') }, checker: { command: say({ verdict: 'pass' }) } };
  const run = await p.run({ ...SUITE, discover: { tasks: 'PLAN.md' }, ...agents });
  expect(heard(p, 'idle')).toMatch(/look: no check objects.*needs no edit/s);
  expect(run.items[0].outcome).toBe('no-op');
});

test('a check that hangs holds up neither the next question nor the end of the turn', async () => {
  const p = project({ 'a.txt': 'a' });
  const checks = { mark: `if test -f hang; then touch ${p.top}/hangs; sleep 1000; fi; test -f mark` };
  const hangs = `rm -f ${p.top}/hangs; touch hang; pawl check & until test -f ${p.top}/hangs; do sleep 0.05; done; rm hang`;
  const command = `${hangs}; touch mark; ${asks(p, 'later')}; ${hangs}`;
  const run = await p.run({ goal: 'Leave a mark', checks, ...once, maker: { command } });
  expect(heard(p, 'later')).toContain('exit 0');
  expect(run.outcome, run.reason).toBe('success');
});

test('a failure for a port that the maker itself holds does not stand', async () => {
  const p = project({ 'a.txt': 'a' });
  const isFree = `if test -f ${p.top}/serving; then echo 'listen EADDRINUSE: address already in use :::3000'; exit 1; fi`;
  const command = `touch mark ${p.top}/serving; ${asks(p, 'busy')}; rm ${p.top}/serving`;
  const run = await p.run({ ...MARK, checks: { mark: `${isFree}; test -f mark` }, ...once, maker: { command } });
  expect(heard(p, 'busy')).toMatch(/port in use.*ask again.*prints: listen EADDRINUSE/s);
  expect(verdicts(run)).toEqual(['promoted']);
});

test('a flaky holdout is not named, and taking back a dropped edit costs no run', async () => {
  const p = project({ 'a.txt': 'a\n' });
  const command = `touch mark; echo b > a.txt; ${asks(p, 'first')}; echo a > a.txt; ${asks(p, 'second')}`;
  const run = await p.run({
    ...MARK,
    ...once,
    checks: { mark: `test -f mark && echo run >> ${p.top}/runs` },
    holdouts: { zebra: `test -f ${p.top}/tossed || { touch ${p.top}/tossed; exit 1; }` },
    scope: { protect: ['a.txt'] },
    maker: { command },
  });
  expect(verdicts(run)).toEqual(['promoted']);
  expect(heard(p, 'first')).toContain('Dropped a.txt');
  expect(heard(p, 'second')).toContain('exit 0');
  expect(heard(p, 'second')).not.toContain('zebra');
  // One in the turn, and the seven that a gain needs afterwards.
  expect(heard(p, 'runs')).toBe('run\n'.repeat(8));
});

test('an amendment is named for what it is, and a run out of reach is no crash', async () => {
  const p = project({ 'package.json': '{}' });
  const steps = [
    `touch mark; echo '{"name":"a"}' > package.json`,
    asks(p, 'amending', '--amend "a name"'),
    'rm -r "$(dirname "$PAWL_CHECK")/../in"',
    asks(p, 'barred'),
  ];
  await p.run({ ...MARK, ...once, maker: { command: steps.join('\n') } });
  expect(heard(p, 'amending')).toContain('Amended package.json: a manifest');
  expect(heard(p, 'barred')).toMatch(/^pawl: The run cannot be reached.*exit 2/s);
});

long()('a setup that builds runs once for the work, however often it is asked about', async () => {
  const p = project({ '.gitignore': 'dist\n', source: 'old\n' });
  const run = await p.run({
    ...MARK,
    ...once,
    setup: `mkdir -p dist && tee -a ${p.top}/built < source > dist/built.js`,
    checks: { built: 'grep new dist/built.js' },
    maker: { command: 'echo new > source; pawl check & pawl check; wait; pawl check' },
  });
  expect(verdicts(run)).toEqual(['promoted']);
  expect(heard(p, 'built')).toBe('old\nnew\n');
});

long()(
  "the Stop hook gives up before the turn's time does, so that the reply is not lost",
  async () => {
    const p = project({ 'a.txt': 'a' });
    const checks = { mark: `test -f mark && while test -f ${p.top}/slow; do sleep 0.05; done` };
    const command = `touch mark ${p.top}/slow; echo {} | pawl turn-ends; rm ${p.top}/slow; ${say({ lesson: 'kept' })}`;
    await p.run({ ...MARK, checks, budget: { attempts: 1, 'attempt-time': '20s' }, maker: { command } });
    expect((await p.pawl('show', '1')).stdout).toContain('kept');
  },
  90_000,
);

needs('bwrap')('in the sandbox it tells nothing of holdouts, and spares what setup gave the maker', async () => {
  const place = stage({ '.gitignore': 'node_modules\ndist\n', 'held/zebra.sh': 'exit 1' });
  const command = strictly('touch mark', 'pawl check > said', 'test -f node_modules/dep/index.js', 'echo kept >> said');
  const run = await place.run({
    setup: 'mkdir -p node_modules/dep dist && touch node_modules/dep/index.js dist/built.js',
    checks: { mark: 'test -f mark' },
    holdouts: { unseen: { run: 'sh held/zebra.sh', files: ['held/**'] } },
    maker: { command },
  });
  expect(verdicts(run)).toEqual(['rejected']);
  const { stdout } = await place.pawl('diff', '1');
  expect(stdout).toMatch(/sound.*kept/s);
  expect(stdout).not.toMatch(/zebra|unseen/);
});

function stops(p, more = {}) {
  const input = JSON.stringify({ session_id: 'chat', cwd: p.dir, ...more });
  return spawnSync(process.execPath, [CLI, 'stop-hook'], { input, env: p.env, encoding: 'utf8' }).stdout;
}

long()("the plugin's hook checks an ordinary chat only when asked to, and says each thing once", () => {
  const p = project({ ...SAMPLE, 'src/text.js': RIGHT });
  p.sh(BREAK);
  expect(stops(p)).toBe('');
  p.sh('git config pawl.stopHook true');
  expect(JSON.parse(stops(p))).toEqual({ decision: 'block', reason: expect.stringContaining('takes the first') });
  expect(stops(p, { stop_hook_active: true })).toBe('');
  p.sh(`${FIX} && echo '// Mended' >> src/text.js`);
  expect(stops(p, { stop_hook_active: true })).toBe('');
});

test("the plugin's hook runs no suite for a turn that only commits", () => {
  const p = project({ ...SAMPLE, 'src/text.js': RIGHT });
  p.write({ 'package.json': JSON.stringify({ scripts: { test: `echo run >> ${p.top}/runs` } }) });
  p.sh('git commit -qam count && git checkout -qb work && git config pawl.stopHook true');
  p.sh(`echo '// More' >> src/text.js && echo new > new.txt`);
  stops(p);
  const before = p.read('../runs');
  p.sh('git add -A && git commit -qm more');
  stops(p);
  expect(p.read('../runs')).toBe(before);
});
