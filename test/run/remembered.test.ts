import { expect, test } from 'vitest';
import { write } from '../support/folder.ts';
import { long } from '../support/needs.ts';
import { project, verdicts } from '../support/project.ts';

// A test passes if its word is in `words` or in a file outside the project, which no key can know.
const SUITE = `echo >> "$HOME/runs"; echo "1..$(cat test/*.txt | wc -l)"; code=0
for word in $(cat test/*.txt); do
  if grep -qsw "skip_$word" words "$HOME/outside"; then echo "ok - $word # SKIP"
  elif grep -qsw "todo_$word" words "$HOME/outside"; then echo "not ok - $word # TODO"
  elif grep -qsw "$word" words "$HOME/outside"; then echo "ok - $word"
  else echo "not ok - $word"; code=1; fi
done; exit $code\n`;
const CHECKS = { tests: 'sh run.sh' };
const proved = (word) => `echo ${word} >> words; echo ${word} > test/${word}.txt`;

/** A green project, whose test `b` passes thanks to the outside. A preview has measured it. */
async function measured(outside = 'b', loop = { checks: CHECKS, prove: true }) {
  const files = {
    'run.sh': SUITE,
    'test/old.txt': 'a\nb\n',
    words: 'a\n',
    Makefile: '.PHONY: test\ntest:\n\t@sh run.sh\n',
  };
  const p = project(files);
  const world = (text) => write(p.home, { outside: text });
  const checker = `echo '{"verdict":"pass"}'`;
  /** Without a loop, the goal is a mere sentence. */
  function words(script) {
    const maker = { command: `cp "$HOME/runs" "$HOME/before"; ${script}` };
    if (!loop) return ['Add a word', '--agent-command', maker.command, '--checker-command', checker, '--attempts', '1'];
    return [p.loop({ goal: 'Add a word', maker, checker: { command: checker }, budget: { attempts: 1 }, ...loop })];
  }
  /** `before` counts the suite's runs until the maker starts. */
  async function run(script) {
    write(p.home, { runs: '', before: '' });
    const answer = await p.json('run', ...words(script), '--yes');
    return { ...answer, verdicts: verdicts(answer), before: p.read(`${p.home}/before`).length };
  }
  world(outside);
  expect(await p.json('preview', ...words(':'))).toMatchObject({ code: 0 });
  return { ...p, run, world, words };
}

test('files that were measured before, and work that was applied, cost no suite before the maker', async () => {
  const p = await measured();
  const first = await p.run(proved('c'));
  expect(first).toMatchObject({ outcome: 'success', before: 0 });
  expect(first.uncovered.join()).toMatch(/remembered from/);
  await p.apply();
  expect(await p.run(proved('d'))).toMatchObject({ outcome: 'success', before: 0 });
});

for (const [what, change] of [
  ['a file', (p) => p.write({ note: '' })],
  ['a variable', (p) => Object.assign(p.env, { SOMETHING: 'new' })],
  ['a dependency', (p) => p.write({ 'node_modules/new/index.js': '' })],
])
  long()(`a change to ${what} forgets it`, async () => {
    const p = await measured();
    change(p);
    expect(await p.run(':')).toMatchObject({ before: 1 });
  });

long()('a live check, a preview and a no-op never rest on it', async () => {
  const live = await measured('b', { checks: { tests: { run: 'sh run.sh', live: true } }, prove: true });
  expect(await live.run(':')).toMatchObject({ before: 1 });

  const p = await measured('b', { checks: CHECKS });
  p.world('');
  expect(await p.run('echo b >> words')).toMatchObject({ outcome: 'success' });

  const previewed = await measured();
  write(previewed.home, { runs: '' });
  await previewed.json('preview', ...previewed.words(':'));
  expect(previewed.read(`${previewed.home}/runs`)).toHaveLength(1);
});

long()('nor does a metric that may be at its target', async () => {
  const p = await measured('b', { guards: CHECKS, metric: { run: 'echo 5', direction: 'lower', target: 9 } });
  const run = await p.run(':');
  expect(run.outcome).toBe('no-op');
  expect(run.uncovered.join()).not.toMatch(/remembered/);
});

long()('errors that have gone since leave no room for new ones', async () => {
  const types = `cat "$HOME/outside" words | grep -o 'bad.' | sed 's/.*/a.ts(1,1): error TS2322: &/'; exit 1`;
  const p = await measured('b bad1 bad2 bad3', { checks: CHECKS, guards: { types }, prove: true });
  p.world('b bad1');
  expect(await p.run(`${proved('c')}; echo bad4 >> words`)).toMatchObject({ verdicts: ['regressed'] });
});

long()('nor does the run that a tick starts', async () => {
  const p = await measured('', { checks: CHECKS });
  const [loop] = p.words(':');
  expect(await p.json('serve', '--once', loop)).toMatchObject({ result: 'exhausted' });
  expect((await p.json('status')).uncovered.join()).not.toMatch(/remembered/);
  expect((await p.run(':')).uncovered.join()).toMatch(/remembered/);
});

long()('a test that has begun to fail since is not blamed on the work', async () => {
  const p = await measured('b', { guards: CHECKS, prove: true });
  p.world('');
  expect(await p.run(proved('c'))).toMatchObject({ verdicts: ['promoted'] });
});

for (const [what, script] of [
  ['alone', 'echo b >> words'],
  ['beside a test that proves nothing', 'echo b >> words; echo a > test/new.txt'],
])
  long()(`to mend such a test ${what} is the success that it would have been`, async () => {
    const p = await measured('b', null);
    p.world('');
    const run = await p.run(script);
    expect([run.outcome, run.before], run.reason).toEqual(['success', 0]);
  });

long()('work without a gain makes a sound memory run once, and no more', async () => {
  const p = await measured();
  const run = await p.run('echo z >> words');
  expect(run).toMatchObject({ verdicts: ['no-gain'], before: 0 });
  expect(p.read(`${p.home}/runs`)).toHaveLength(2);
  expect(run.uncovered.join()).not.toMatch(/remembered/);
});

long()('a failure that has gone since is no gain, and a skip that has gone is no excuse', async () => {
  const red = await measured('', { checks: CHECKS });
  red.world('b');
  expect(await red.run('echo z >> words')).toMatchObject({ outcome: 'no-op' });

  const skipping = await measured('skip_b');
  skipping.world('b');
  expect(await skipping.run(`${proved('c')}; echo skip_b >> words`)).toMatchObject({ verdicts: ['regressed'] });
});

long()('a guard that can no longer run stops the run as it would have at the start, and loses no work', async () => {
  const guards = { smoke: 'grep -q up "$HOME/outside" && ! grep -q bad words' };
  const p = await measured('b up', { checks: CHECKS, guards, prove: true });
  p.world('b');
  const script = `${proved('c')}; echo bad >> words`;
  const stopped = await p.run(script);
  expect(stopped).toMatchObject({ code: 2 });
  expect(stopped.error.message).toMatch(/"smoke" already fails/);
  expect(await p.json('run', ...p.words('echo >> "$HOME/called"'), '--yes')).toMatchObject({ code: 2 });
  expect(p.has(`${p.home}/called`)).toBe(false);

  p.world('b up');
  expect(verdicts(await p.json('resume'))).toEqual(['regressed']);
});

long()('a memory that was found wrong is not used again', async () => {
  const p = await measured('b', { guards: CHECKS, prove: true });
  p.world('');
  await p.run(proved('c'));
  expect((await p.run(proved('c'))).before).toBeGreaterThan(0);
});

long()('what one loop may start on is still refused for another', async () => {
  const p = project({ 'README.md': '' });
  const loop = { goal: 'Begin', checks: { tests: 'exit 127' }, maker: { command: 'touch "$HOME/called"' } };
  const checker = { command: `echo '{"verdict":"pass"}'` };
  expect(await p.json('preview', p.loop({ ...loop, checker, prove: true }))).toMatchObject({ code: 0 });
  expect(await p.run({ ...loop, checker })).toMatchObject({ code: 2 });
  expect(p.has(`${p.home}/called`)).toBe(false);
});

long()('a test that was expected to fail, and has passed since, is no excuse either', async () => {
  const p = await measured('todo_b');
  p.world('b');
  expect(await p.run(`${proved('c')}; echo todo_b >> words`)).toMatchObject({ verdicts: ['regressed'] });
});
