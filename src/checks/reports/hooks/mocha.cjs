// Listens to mocha's runner. mocha takes one reporter, and that one is the user's.
const { inspect } = require('node:util');
const { describe, hideHooks, openLog } = require('./log.cjs');
const { narrowFiles, narrowTests } = require('./mocha-part.cjs');
const { afterLoad, exitCallers, mainFile, wrap } = require('./observe.cjs');
const { isPart } = require('./part.cjs');

const PROGRAM = /\/node_modules\/mocha\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.js)$/;
const NO_RUN = /^(-V|--version|-h|--help|--(list-)?(reporters|interfaces)|init)$/;

const logs = new Map();

function install() {
  afterLoad(/\/node_modules\/mocha\/lib\/mocha\.c?js$/, ({ exports: { prototype, Runner } }) => {
    if (isPart) narrowTests(Runner, titles);
    wrap(prototype, 'loadFilesAsync', (load, mocha) => {
      const log = logOf(mocha);
      return load().catch((error) => {
        log?.crash(error);
        throw error;
      });
    });
    wrap(prototype, 'run', (run, mocha) => {
      const log = logOf(mocha);
      const runner = run();
      if (log && !log.ended) listen(runner, log);
      return runner;
    });
  });
  if (PROGRAM.test(mainFile()) && !process.argv.some((word) => NO_RUN.test(word))) process.on('exit', noteEarlyExit);
}

/** Opened this late because `mocha` may only be starting a second process, with other flags for Node. */
function logOf(mocha) {
  if (!logs.has(mocha)) {
    logs.set(mocha, openLog('mocha'));
    hideHooks();
    if (isPart && logs.get(mocha)) narrowFiles(mocha);
  }
  return logs.get(mocha);
}

/** Either a `--require`d file ended the process, or mocha found no test file. */
function noteEarlyExit() {
  const callers = exitCallers();
  if (logs.size > 0 || !callers) return;
  const log = openLog('mocha');
  if (/\/mocha\/(bin\/_mocha|lib\/cli\/collect-files\.c?js)$/.test(callers[0])) log?.end();
}

function listen(runner, log) {
  const reported = new WeakSet();
  // The latest result waits for the next one, since a test that passed may yet fail, as when it calls `done` twice.
  let held;
  const flush = () => {
    if (held) log.test(held.result);
    held = undefined;
  };
  const record = (test, status, error) => {
    const again = held?.test === test;
    if (again && held.result.status === 'fail') return;
    if (!again) flush();
    const late = status === 'fail' && !again && reported.has(test);
    // Under --parallel a test comes with its path, but without its ancestors.
    const names = test.parent && test.titlePath ? test.titlePath() : titles(test);
    const isError = test.type !== 'test' || late;
    const result = { file: test.file ?? undefined, names, status: isError ? 'error' : status };
    held = { test, result: { ...result, message: error && explain(error) } };
    reported.add(test);
  };
  runner.on('pass', (test) => record(test, 'pass'));
  runner.on('pending', (test) => record(test, 'skip'));
  runner.on('fail', (test, error) => record(test, 'fail', error));
  runner.on('end', () => {
    flush();
    log.end();
  });
  process.on('exit', flush);
}

/** mocha has `titlePath` only from version 4. */
function titles({ parent, root, title }) {
  return root ? [] : [...(parent ? titles(parent) : []), title];
}

function explain(error) {
  const shown = (value) => (typeof value === 'string' ? value : inspect(value, { depth: 5 }));
  const values = error.showDiff ? `\nexpected: ${shown(error.expected)}\nactual: ${shown(error.actual)}` : '';
  return describe(error) + values;
}

module.exports = { install };
