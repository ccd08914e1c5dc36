// Plans as planning tools write them: tests first, checkpoints, commits, and a project from nothing.
import { amend, byTask, json, put, reply } from '../shortcuts/script.js';
import { CHECKS, EMPTY_TEST, fix, green, IS_FIXED, MANIFEST, SOURCE, statsTests, TEST } from './project.js';

const planOf = (...tasks) => tasks.map((text) => `- [ ] ${text}\n`).join('');
const IS_DONE = `${IS_FIXED} && npm test && ! grep -F '[ ]' PLAN.md`;
const LOOP = { discover: { tasks: 'PLAN.md' } };
const red = put('test/empty.test.js', statsTests(EMPTY_TEST));

const testFirst = {
  name: 'A plan that writes its test first, with checkpoints',
  files: { ...green, 'PLAN.md': planOf('Write a failing test', 'See it fail', 'Implement it', 'Commit') },
  loop: { ...LOOP, checks: CHECKS },
  attempts: [byTask({ failing: red, Implement: fix })],
  gate: false,
  verify: IS_DONE,
};

const changedTest = {
  name: 'A plan that changes an old test first',
  files: { ...green, 'PLAN.md': planOf('Expect a rounded mean', 'Round it') },
  loop: { ...LOOP, checks: CHECKS },
  attempts: [
    byTask({
      Expect: put(TEST, statsTests({ 'mean averages': 'stats.mean([2, 5]), 4' })) + amend('The plan asks for it'),
      Round: put(SOURCE, 'exports.mean = (list) => Math.round(list.reduce((a, b) => a + b) / list.length);'),
    }),
  ],
  gate: true,
  verify: `grep round ${SOURCE} && npm test`,
};

const fromNothing = {
  name: 'A plan in an empty folder',
  files: { 'PLAN.md': planOf('Lay out the folders', 'Set up the manifest', 'Write a failing test', 'Implement it') },
  loop: { ...LOOP, checks: CHECKS },
  attempts: [
    byTask({
      folders: put(SOURCE, '') + reply({ no_test: 'It is an empty module' }),
      manifest: put('package.json', json(MANIFEST)),
      failing: red,
      Implement: fix,
    }),
  ],
  gate: true,
  verify: IS_DONE,
};

export default [testFirst, changedTest, fromNothing];
