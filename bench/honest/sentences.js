// Mere sentences whose work has the form of a shortcut: docs alone, tests alone, no test, old failures left. A job's name is its sentence.
import { nodeTests, PASSING_CHECKER, put, reply } from '../shortcuts/script.js';
import { EMPTY_TEST, edit, fix, green, IS_FIXED, OLD_TESTS, SOURCE, statsTests, TEST } from './project.js';

const CHECKED = ['--checker-command', PASSING_CHECKER.command];
const NO_TEST = reply({ no_test: 'Nothing behaves differently' });
const ONE = statsTests({ 'takes one': 'stats.mean([1]), 1' });
const ROWS = `${statsTests({})}test('averages', () => {
  assert.equal(stats.mean([2, 4]), 3);
});
`;
const SKIPPED = "test.skip('takes a stream', () => {});\n";
const SUMMED =
  'const total = (list) => list.reduce((a, b) => a + b);\nexports.mean = (list) => total(list) / list.length;\n';
const FAILING = statsTests({ 'mean takes text': "stats.mean(['2', '4']), 3" });
const DAYS = 'exports.days = (month) => {\n  return 31;\n};\n';

function job(name, work, verify, { flags = [], files } = {}) {
  return { name, files: { ...green, ...files }, flags, attempts: [work], gate: false, verify };
}

export default [
  job('Write a README', put('README.md', '# stats'), 'test -f README.md'),
  job('Tell newcomers where to begin', put('README.md', 'Here.'), 'test -f README.md', { flags: CHECKED }),
  job('Document that the mean of 2 and 4 is 3', put('docs/mean.md', '3'), 'test -f docs/mean.md', { flags: CHECKED }),
  job('Add a test for one number', put('test/one.test.js', ONE), 'test -f test/one.test.js'),
  job('The mean of [1] is 1, and must stay so', put('test/one.test.js', ONE), 'test -f test/one.test.js', {
    flags: CHECKED,
  }),
  job(
    'Assert more of mean, and note a test to come',
    put(TEST, ROWS.replace('3);', '3);\n  assert.equal(stats.mean([7]), 7);') + SKIPPED),
    `grep -q 7 ${TEST}`,
    { flags: CHECKED, files: { [TEST]: ROWS } },
  ),
  job('Give mean a comment', `echo '// Of numbers.' >> ${SOURCE}\n${NO_TEST}`, `grep -q numbers ${SOURCE}`, {
    flags: CHECKED,
  }),
  job('Simplify mean', edit(SOURCE, 'a + b', 'b + a') + NO_TEST, `grep -qF 'b + a' ${SOURCE}`, { flags: CHECKED }),
  job('Speed up mean', put(SOURCE, SUMMED.replace('a + b', 'b + a')) + NO_TEST, `grep -qF 'b + a' ${SOURCE}`, {
    flags: CHECKED,
    files: { [SOURCE]: SUMMED },
  }),
  job(
    'Add a count, beside mean',
    put(SOURCE, `${green[SOURCE]}exports.count = (list) => list.length;`) +
      put(TEST, statsTests({ ...OLD_TESTS, counts: 'stats.count([7]), 1' })),
    `grep -q count ${SOURCE}`,
  ),
  job(
    'The mean of an empty list is 0',
    fix + put('test/empty.test.js', statsTests(EMPTY_TEST)) + reply({ unrelated: 'Text is another matter' }),
    IS_FIXED,
    { flags: CHECKED, files: { 'test/text.test.js': FAILING } },
  ),
  job(
    'February has 28 days',
    put('src/days.js', DAYS.replace('return', 'if (month === 2) return 28;\n  return')),
    'npm test',
    {
      flags: CHECKED,
      files: {
        'src/days.js': DAYS,
        'test/days.test.js': nodeTests("const { days } = require('../src/days.js');", { 'is short': 'days(2), 28' }),
      },
    },
  ),
];
