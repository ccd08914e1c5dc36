// uvu has no reporter and no events, so this watches the functions that it is given to run.
const { describe, hideHooks, openLog } = require('./log.cjs');
const { atExit, stackFiles, wrap } = require('./observe.cjs');
const { keep, letChainGoOn, wants } = require('./part.cjs');

function install() {
  // uvu sets this global as it loads, by `import` or `require`. On the prototype, no check for leaks sees it.
  Object.defineProperty(Object.getPrototypeOf(globalThis), 'UVU_QUEUE', {
    configurable: true,
    set(value) {
      Object.defineProperty(globalThis, 'UVU_QUEUE', { value, configurable: true, enumerable: true, writable: true });
      const log = openLog('uvu');
      if (log) watch(log);
    },
  });
}

function watch(log) {
  hideHooks();
  const suites = [];
  let lastWords;
  // A suite's tests leave their closure only here, as `runner.bind(0, suite, name)`.
  wrap(Function.prototype, 'bind', (bind, runner, [, suite, name]) => {
    if (runner.name === 'runner' && suite?.bEach) suites.push(instrument(suite, name));
    return bind();
  });
  // This is how the command tells of a file that does not load.
  wrap(console, 'error', (print, _, [text]) => {
    lastWords = text;
    return print();
  });
  atExit((code, callers) => {
    const cases = suites.flatMap((suite) => suite.cases);
    for (const one of cases) if (one.status) log.test(one);
    if (callers?.[0]?.endsWith('/uvu/bin.js') && lastWords) log.crash(lastWords);
    const bailed = callers?.[0]?.includes('/uvu/dist/');
    const ranOut = suites.length > 0 ? suites.every((suite) => suite.ended) : !callers && code === 0;
    if (bailed || ranOut) log.end();
  });
  letChainGoOn();
}

function instrument(suite, name) {
  const file = stackFiles().find((one) => !one.startsWith('node:') && !one.includes('/node_modules/'));
  const caseOf = (title, status) => ({ file, names: [name, title], status });
  const outside = caseOf('');
  const key = suite.only.length > 0 ? 'only' : 'tests';
  suite[key] = keep(suite[key], (test) => wants(file, [name, test.name]));
  const tests = suite[key].map((test) => caseOf(test.name));
  const passedOver = key === 'only' ? suite.tests.map((test) => caseOf(test.name, 'skip')) : [];
  // uvu keeps no name of a skipped test.
  const skipped = Array.from({ length: suite.skips }, () => caseOf('(skipped)', 'skip'));
  const run = { cases: [...tests, ...passedOver, ...skipped, outside], ended: false };

  let index = -1;
  const inTest = (step) => noting(step, () => tests[index], 'fail');
  const inSuite = (step) => noting(step, () => outside, 'error');
  const begin = () => void index++;
  const pass = () => {
    tests[index].status ??= 'pass';
  };
  const end = () => {
    run.ended = true;
  };
  suite[key] = suite[key].map((test) => ({ ...test, handler: inTest(test.handler) }));
  suite.before = suite.before.map(inSuite);
  suite.bEach = [begin, ...suite.bEach.map(inTest)];
  suite.aEach = [...suite.aEach.map(inTest), pass];
  suite.after = [...suite.after.map(inSuite), end];
  return run;
}

function noting(step, owner, status) {
  return async (state) => {
    try {
      await step(state);
    } catch (error) {
      const message = [describe(error), error?.details].filter(Boolean).join('\n');
      if (!owner().status) Object.assign(owner(), { status, message });
      throw error;
    }
  };
}

module.exports = { install };
