// Adds a reporter to jest's resolved configuration. `--reporters` would replace those in the user's config file.
const { standInFor } = require('./jest-sequencer.cjs');
const { hideHooks, openLog } = require('./log.cjs');
const { afterLoad, exitCallers, tried } = require('./observe.cjs');
const { isPart, keep, leaveOut, letChainGoOn, namePattern, wants } = require('./part.cjs');

const STATUSES = { passed: 'pass', failed: 'fail', todo: 'todo' };
const NO_RUN = ['listTests', 'showConfig', 'clearCache', 'collectTests'];

let log;
let started = false;
let isByName = false;

class Reporter {
  static install() {
    let isJest = false;
    afterLoad(/\/@jest\/core\/build\/(index|jest)\.js$/, () => {
      isJest = true;
    });
    afterLoad(/\/jest-config\/build\/index\.js$/, (loaded) => {
      const original = loaded.exports;
      const value = (argv, ...rest) => {
        const read = () => original.readConfigs(argv, ...rest);
        return isJest && !NO_RUN.some((flag) => argv[flag]) ? begin(read) : read();
      };
      const exported = Object.getOwnPropertyDescriptors(original);
      loaded.exports = Object.defineProperties({}, { ...exported, readConfigs: { value, enumerable: true } });
    });
  }

  onRunStart() {
    started = true;
  }

  onTestResult(test, { testFilePath: file, testResults, testExecError, failureMessage }) {
    const { displayName } = test.context.config;
    const project = displayName ? [`[${displayName.name ?? displayName}]`] : [];
    const named = testResults.map((result) => ({
      ...result,
      names: [...project, ...result.ancestorTitles, result.title],
    }));
    for (const { names, status, failureMessages } of keep(named, ({ names }) => !isByName || wants(file, names))) {
      log.test({ file, names, status: STATUSES[status] ?? 'skip', message: failureMessages?.join('\n') });
    }
    if (testExecError) log.test({ file, names: project, status: 'error', message: failureMessage });
  }

  onRunComplete() {
    log.end();
  }
}

function begin(readConfigs) {
  const opened = openLog('jest');
  if (!opened) return readConfigs();
  log = opened;
  hideHooks();
  letChainGoOn();
  process.on('exit', () => {
    // When it finds no test file, jest's core exits without a word to any reporter.
    const caller = exitCallers()?.find((file) => !/\/node_modules\/exit(-x)?\//.test(file));
    if (!started && caller?.includes('/@jest/core/')) log.end();
  });
  const configs = readConfigs();
  return configs.then ? configs.then(addReporter) : addReporter(configs);
}

function addReporter(configs) {
  const reporters = [...(configs.globalConfig.reporters ?? [['default', {}]]), [__filename, {}]];
  const narrowed = isPart && narrowing(configs.globalConfig);
  return { ...configs, globalConfig: Object.freeze({ ...configs.globalConfig, reporters, ...narrowed }) };
}

function narrowing({ testSequencer, testNamePattern, collectCoverage }) {
  const pattern = testNamePattern ? undefined : namePattern();
  isByName = pattern !== undefined;
  if (collectCoverage) leaveOut();
  return {
    bail: 0,
    collectCoverage: false,
    testNamePattern: pattern ?? testNamePattern,
    // A sequencer that is an ES module cannot be required, and every file then runs.
    testSequencer: tried(() => standInFor(testSequencer)) ?? testSequencer,
  };
}

module.exports = Reporter;
