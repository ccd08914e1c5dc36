import { expect, test } from 'vitest';
import { project, verdicts } from '../support/project.ts';
import { MARK, save, say, turns } from '../support/sample.ts';

const FILES = { '.gitignore': 'data/\nbuild/\n*.log\nlogs\n' };
const WRITTEN = save({ 'src/data/rates.json': '{}\n', 'src/build/plan.js': '1\n', 'build/out.js': '', 'run.log': '' });

test('a new source file that an ignore rule swallows is named, and stays within reach', async () => {
  const p = project(FILES);
  const logs = save({ 'src/logs/page.js': '1\n', 'src/logs/a.log': '', 'logs/out.txt': '' });
  const { outcome, uncovered } = await p.run({ ...MARK, maker: turns(`${WRITTEN}; ${logs}; touch mark`) });
  const note = uncovered.find((line) => line.includes('ignores'));
  expect([outcome, note]).toEqual([
    'success',
    expect.stringMatching(/ignores src\/build\/plan.js, src\/data\/rates.json, src\/logs\/page.js,/),
  ]);
  await p.apply();
  expect(p.has('src')).toBe(false);
  expect((await p.pawl(...note.split(': pawl ')[1].split(' '))).stdout).toContain('+++ b/src/data/rates.json');
});

test('it is not judged until an amendment lets it in', async () => {
  const p = project(FILES);
  const again =
    'grep -q src/data/rates.json && git checkout attempt-1-whole -- src/data && echo "!src/data/" >> .gitignore';
  const maker = turns(WRITTEN, again, `${again} && ${say({ amend: 'It is source' })}`);
  const run = await p.run({ ...MARK, checks: { there: 'test -f src/data/rates.json' }, maker });
  expect([verdicts(run), run.gates.length]).toEqual([['repeat', 'repeat', 'promoted'], 1]);
  expect(run.uncovered.join()).not.toContain('ignores');
  await p.json('approve', run.gates[0].id);
  await p.apply();
  expect(p.read('src/data/rates.json')).toBe('{}\n');
});
