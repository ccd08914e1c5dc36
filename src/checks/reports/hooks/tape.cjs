// Watches tape's own test objects, so that results survive a pipe and a comment is never taken for a test.
const { inspect } = require('node:util');
const { hideHooks, openLog } = require('./log.cjs');
const { afterLoad, atExit, stackFiles, wrap } = require('./observe.cjs');
const { leaveOut, letChainGoOn, wantsFile } = require('./part.cjs');

function install() {
  afterLoad(/\/node_modules\/tape\/lib\/results\.js$/, ({ exports: Results }) => {
    const log = openLog('tap');
    if (!log) return;
    hideHooks();
    const groups = [];
    let harness;
    let done = false;
    wrap(Results.prototype, 'push', (push, results, [test]) => {
      // A second harness belongs to a test.
      harness ??= results.once('done', () => {
        done = true;
      });
      const file = stackFiles().find((one) => !one.startsWith('node:') && !one.includes('/node_modules/'));
      if (results === harness && wantsFile(file)) watch(test, { file, names: [] }, groups);
      else if (results === harness) skip(test);
      return push();
    });
    atExit((code, callers) => {
      for (const group of groups) record(log, group);
      if (done || (!harness && code === 0 && !callers)) log.end();
    });
    letChainGoOn();
  });
}

/** A part has whole files, since tape has no hooks, and one test often sets up the next. */
function skip(test) {
  test._skip = true;
  leaveOut();
}

function watch(test, { file, names }, groups) {
  const group = { test, file, names: [...names, test.name], assertions: [], isParent: false };
  test.once('prerun', () => groups.push(group));
  test.on('result', (result) => typeof result === 'object' && group.assertions.push(result));
  test.on('test', (subtest) => {
    group.isParent = true;
    watch(subtest, group, groups);
  });
}

function record(log, { test, file, names, assertions, isParent }) {
  const problems = assertions.filter((one) => !one.ok && !one.todo && !one.skip).map(explain);
  if (!test.ended && !isParent) problems.push('The test did not end.');
  if (problems.length > 0) log.test({ file, names, status: isParent ? 'error' : 'fail', message: problems.join('\n') });
  else if (!isParent) log.test({ file, names, status: statusOf(test, assertions) });
}

function statusOf(test, assertions) {
  if (test._skip || (assertions.length > 0 && assertions.every((one) => one.skip))) return 'skip';
  return test._todo || assertions.some((one) => one.todo && !one.ok) ? 'todo' : 'pass';
}

function explain(assertion) {
  const values = ['expected', 'actual'].filter((key) => key in assertion);
  const lines = values.map((key) => `${key}: ${inspect(assertion[key], { depth: 5 })}`);
  return [assertion.name, ...lines, assertion.at && `    at ${assertion.at}`].filter(Boolean).join('\n');
}

module.exports = { install };
