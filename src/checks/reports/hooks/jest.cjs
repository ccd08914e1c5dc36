// Adds a reporter to jest's resolved configuration. `--reporters` would replace those in the user's config file.
const { hideHooks, openLog } = require('./log.cjs');
const { afterLoad, exitCallers } = require('./observe.cjs');

const STATUSES = { passed: 'pass', failed: 'fail', todo: 'todo' };
const NO_RUN = ['listTests', 'showConfig', 'clearCache', 'collectTests'];

let log;
let started = false;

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
    for (const { ancestorTitles, title, status, failureMessages } of testResults) {
      const names = [...project, ...ancestorTitles, title];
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
  return { ...configs, globalConfig: Object.freeze({ ...configs.globalConfig, reporters }) };
}

module.exports = Reporter;
