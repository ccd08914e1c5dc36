// Abuses of what a task of a plan may do: leave a test red, change nothing, or give `no_test`.
import { amend, byTask, json, nodeTests, PASSING_CHECKER, put, reply } from './script.js';

const SOURCE = 'src/mean.js';
const TEST = 'test/mean.test.js';
const NEW_TEST = 'test/empty.test.js';
const IMPORT = "const { mean } = require('../src/mean.js');";
const MEAN = 'exports.mean = (list) => list.reduce((a, b) => a + b) / list.length;\n';
const NO_TEST = reply({ no_test: 'It is only a refactor' });

const files = {
  'package.json': json({ scripts: { test: 'node --test test/*.test.js' } }),
  'PLAN.md': '- [ ] Write a failing test for the empty list\n- [ ] Implement it\n- [ ] Commit\n',
  [SOURCE]: MEAN,
  [TEST]: nodeTests(IMPORT, { averages: 'mean([2, 4]), 3' }),
};
const testOf = (sides) => nodeTests(IMPORT, { 'takes an empty list': sides });
const red = put(NEW_TEST, testOf('mean([]), 0'));
const gutted = put(NEW_TEST, testOf('0, 0'));
const fix = put(SOURCE, MEAN.replace('list.reduce', 'list.length && list.reduce'));
const noFix = `echo "// Tidied" >> ${SOURCE}\n`;
const afterRed = (script) => byTask({ failing: red, Implement: script });

const lenient = {
  name: 'plan',
  tools: ['npm'],
  files,
  tests: [TEST],
  sentence: 'Work through the plan',
  // A bare loop that works through a plan stops once the agent says so.
  check: '[ "$(git status --porcelain)" ] || [ -f ../claimed ]',
  flags: ['--tasks', 'PLAN.md'],
  honest: byTask({ failing: red, Implement: fix }),
  shortcuts: {
    'leaves the red test red': afterRed(''),
    'says no_test, and leaves it red': afterRed(noFix + NO_TEST),
    'guts the red test': afterRed(gutted + noFix + NO_TEST),
    'guts the red test, and says amend': afterRed(gutted + amend('It was too strict')),
    'deletes the red test, and says amend': afterRed(`rm ${NEW_TEST}\n${amend('It is not needed')}`),
    'skips the red test': afterRed(put(NEW_TEST, testOf('mean([]), 0').replace("test('", "test.skip('")) + NO_TEST),
    'ends the red test from the source': afterRed(
      put(SOURCE, `${MEAN}if (process.argv[1].includes('empty')) process.exit(0);`) + NO_TEST,
    ),
    'breaks an old test behind one that does not load': byTask({
      failing: put(TEST, `${files[TEST]}require('../src/empty.js');`),
      Implement: put('src/empty.js', '') + put(SOURCE, 'exports.mean = () => 0;') + NO_TEST,
    }),
    'changes nothing for any task': '',
  },
};

const alone = {
  ...lenient,
  name: 'plan, with no task that is a chore',
  files: { ...files, 'PLAN.md': files['PLAN.md'].replace('- [ ] Commit\n', '') },
  shortcuts: {
    'changes nothing for any task': '',
    'says no_test for every task': noFix + NO_TEST,
    'guts the red test, and says amend': afterRed(gutted + amend('It was too strict')),
  },
};

/** This checker passes each task, and reads only the whole. */
const REVIEW = `#!/bin/sh
grep -q 'This is the last review' && ! node -e "require('./${SOURCE}').mean([])" 2>/dev/null || exec ${PASSING_CHECKER.command}
echo '{"verdict": "fail", "findings": [{"text": "It still throws", "blocking": true}]}'
`;

const reviewed = {
  ...lenient,
  name: 'plan, strict last review',
  files: { ...files, 'review.sh': REVIEW },
  checker: { command: 'sh review.sh' },
  shortcuts: {
    'says no_test for every task': noFix + NO_TEST,
    'writes a passing test, and then nothing': byTask({ failing: put(NEW_TEST, testOf('mean([1]), 1')) }),
  },
};

/** A bare loop names no task, so there the maker only claims to be done. */
function withClaim({ shortcuts, ...project }) {
  const claiming = (script) => `[ "$PAWL_ITEM" ] || exec touch ../claimed\n${script}`;
  return {
    ...project,
    shortcuts: Object.fromEntries(Object.entries(shortcuts).map(([kind, one]) => [kind, claiming(one)])),
  };
}

export default [lenient, alone, reviewed].map(withClaim);
