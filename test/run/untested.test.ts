import { expect, test } from 'vitest';
import { checkMarkdown } from '../../src/views/check.ts';
import { project } from '../support/project.ts';
import { library, SAMPLE, SUITE, save, say, spec, turns } from '../support/sample.ts';

const RATE = { 'src/rate.js': 'exports.rate = 0.2;\n' };
/** Its tests note each run that has `trim` mended and `shout` not, as only a take-back has. */
const LOGGED = `${SAMPLE['test/text.test.js']}
if (lib.shout('a') === 'a' && lib.trim(' a') === 'a') require('node:fs').appendFileSync(process.env.LOG, 'taken back');\n`;

/** Its clock is slow, so that a busy machine does not use up the time for take-backs. */
function logging(files = {}) {
  const user = project({ ...SAMPLE, ...RATE, 'test/text.test.js': LOGGED, ...files });
  const slow = 'const now = performance.now.bind(performance); performance.now = () => now() / 20;';
  user.env.NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(slow)}`;
  user.env.LOG = `${user.top}/log`;
  return user;
}

test('names what no test notices to the checker, in the outcome and in the report, and refuses nothing', async () => {
  const user = logging();
  const work = save({
    'src/text.js': `// Text.\n${library({ first: 'text.at(0)' })}`,
    'src/rate.js': 'exports.rate = 0.9;\n',
    'NEWS.md': 'Mended.\n',
  });
  const checker = { command: `cat > ${user.top}/question; ${say({ verdict: 'pass', findings: [] })}` };
  const run = await user.run({ ...SUITE, maker: turns(work), checker });
  expect(run.outcome).toBe('success');
  expect(run.untested).toEqual([
    { path: 'src/rate.js', lines: [1, 1] },
    { path: 'src/text.js', lines: [10, 10] },
  ]);
  expect(user.has('../log')).toBe(true);
  expect(user.read('../question')).toMatch(/tests concerned pass too.*\n+`+text\nsrc\/rate.js:1\nsrc\/text.js:10\n/);
  const told = 'The tests concerned also pass without these changes: src/rate.js:1, src/text.js:10';
  const { stdout } = await user.pawl('status');
  expect(stdout).toContain(told);
  expect(stdout).toMatch(
    /Evidence +Against luck, 2 tests passed 7 times in a row\. Pawl made sure that 2 tests can fail.*\n +The checker was given the goal/,
  );
  expect((await user.pawl('report')).stdout).toMatch(/Against luck.*also pass without these changes: src\/rate/s);
});

test('takes nothing back of a lone change, nor of work that falls short of the goal', async () => {
  const half = library({ trim: 'text' });
  const noting = `${SAMPLE['test/text.test.js']}
require('node:fs').appendFileSync(process.env.LOG, lib.shout('a') + require('../src/rate.js').rate + ' ');\n`;
  const user = logging({ 'src/text.js': library({ shout: 'text' }), 'test/text.test.js': noting });
  const marked = `// Comments are no change.\n${RATE['src/rate.js']}`;
  const lone = await user.run({ ...SUITE, maker: turns(save({ 'src/text.js': library(), 'src/rate.js': marked })) });
  expect(lone).toMatchObject({ outcome: 'success', untested: [] });
  expect(user.read('../log')).toMatch(/^(a0.2 )+(A0.2 )+$/);

  const other = logging({ 'test/text.test.js': noting });
  const maker = turns(save({ 'src/text.js': half, 'src/rate.js': 'exports.rate = 0.9;\n' }));
  const short = await other.run({ ...SUITE, maker, budget: { attempts: 1 } });
  expect(short).toMatchObject({ best: { attempt: 1 }, untested: null });
  expect(other.read('../log')).toMatch(/^(a0.2 )+(A0.9 )+$/);
});

test('pawl check lists neither what an old test of another file needs, nor what the rest cannot load without', async () => {
  const greet = (name) => `exports.greet = (text) => require('./text.js').${name}(text);\n`;
  const user = logging({
    'src/text.js': `${library()}exports.up = exports.shout;\n`,
    'src/greet.js': greet('up'),
    'test/greet.test.js': spec('greets', "greet('a')", 'A').replace('text.js', 'greet.js'),
  });
  user.write({ 'src/loud.js': "module.exports = (text) => text.toUpperCase().replace('?', '!');\n" });
  user.write({ 'src/text.js': `${library()}exports.loud = require('./loud.js');\n` });
  user.write({ 'src/greet.js': greet('loud') });
  user.write({ 'src/rate.js': 'exports.rate = 0.9;\n' });
  user.write({ 'test/loud.test.js': spec('exclaims', "loud('a?')", 'A!') });
  const checked = JSON.parse((await user.pawl('check', '--json')).stdout);
  expect(checked).toMatchObject({ verdict: 'sound', untested: [{ path: 'src/rate.js', lines: [1, 1] }] });
  expect(checkMarkdown(checked)).toMatch(/Untested\W+src\/rate.js:1 .?\(no test notices/);
});

test('pawl check needs no run to list a change that gains no test', async () => {
  const user = logging({ 'src/text.js': library() });
  user.write({ 'src/text.js': library({ shout: 'text.toLocaleUpperCase()', first: 'text.at(0)' }) });
  expect((await user.pawl('check')).stdout).toMatch(/Untested +src\/text.js:1,9 \(no test notices\)/);
});

test('does not look where the work is for a check that names no tests', async () => {
  const user = logging({ 'src/text.js': library() });
  const loop = { goal: 'Raise the rate', checks: { rate: 'grep -q 0.9 src/rate.js' }, guards: SUITE.checks };
  const run = await user.run({ ...loop, maker: turns(save({ 'src/rate.js': 'exports.rate = 0.9;\n' })) });
  expect(run).toMatchObject({ outcome: 'success', untested: null });
});
