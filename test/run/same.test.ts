import { expect, test } from 'vitest';
import { project, verdicts } from '../support/project.ts';
import { save, turns } from '../support/sample.ts';

const FILES = {
  cost: '9',
  'src/times.js': 'module.exports = (n) => n * 7;\n',
  'scripts/same.js': `const times = require('../src/times.js');
console.log(__dirname, process.env.PAWL_SEED);
console.error(Math.random());
console.log(Array.from({ length: 300_000 }, (_, n) => times(n)).join('\\n'));
`,
};
const LOOP = {
  goal: 'Make it faster',
  same: 'node scripts/same.js',
  metric: { run: 'cat cost', direction: 'lower', target: 5 },
};
const rewrite = (body, more = {}) => save({ cost: '1', 'src/times.js': `module.exports = (n) => ${body};\n`, ...more });

test('refuses one wrong line in the middle of megabytes, shows it with its seed, and tries that seed again', async () => {
  const user = project(FILES);
  const maker = turns(
    rewrite('(n === 150_000 ? 0 : n * 7)', { 'scripts/same.js': 'console.log(1);\n' }),
    rewrite('n * 6'),
    rewrite('process.exit(3)'),
    rewrite('n * 8 - n'),
  );
  const run = await user.run({ ...LOOP, maker, budget: { stall: 9 } });
  expect(verdicts(run)).toEqual(['regressed', 'regressed', 'regressed', 'promoted']);
  expect(run.attempts[0].dropped).toEqual(['scripts/same.js']);
  const [seed] = run.attempts[0].summary.match(/PAWL_SEED=\d+/);
  expect(run.attempts[1].summary).toBe(`"same" differs with ${seed}: line 3 is not what the baseline prints`);
  expect(run.attempts[2].summary).toContain('it exited with 3');
  const { stdout } = await user.pawl('show', '2', '--brief');
  expect(stdout).toContain(`$ ${seed} node scripts/same.js`);
  expect(stdout).toMatch(/baseline prints, from line 150002:\n1050000\n.*work prints, from line 150002:\n0\n1050007/s);
  expect((await user.pawl('verify', '--yes')).code).toBe(0);

  // The user's own edit changes the output too, and is no fault of the work.
  user.write('scripts/same.js', `console.log(require('../src/times.js')(2));\n`);
  expect((await user.pawl('apply', '--yes')).code).toBe(0);
});

test.each([
  ['echo out of cheese >&2; exit 4', /it exited with 4.*out of cheese/s],
  ['cat cost >&2', /printed nothing on standard output/],
  ['node -p "Math.random()"', /two runs differ at line 1.*PAWL_SEED alone/s],
])('pays no maker where the command is: %s', async (same, cause) => {
  const user = project(FILES);
  const maker = ['--agent-command', `touch ${user.top}/paid`];
  const { code, stderr } = await user.pawl(
    'run',
    'Make it faster',
    '--check',
    'grep -q 1 cost',
    '--same',
    same,
    ...maker,
  );
  expect([code, user.has('../paid')]).toEqual([2, false]);
  expect(stderr).toMatch(cause);
});
