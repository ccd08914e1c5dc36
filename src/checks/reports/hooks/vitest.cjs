// Reads vitest's own state when its run ends. `--reporter` would replace the reporters in the user's config file.
const Module = require('node:module');
const { pathToFileURL } = require('node:url');
const { describe, hideHooks, openLog } = require('./log.cjs');
const { mainFile, wrap } = require('./observe.cjs');
const { isPart, keep, leaveOut, letChainGoOn, namePattern, wants, wantsFile } = require('./part.cjs');

const PROGRAM = /\/node_modules\/vitest\/(vitest\.mjs|dist\/cli\.js)$/;
const NO_RUN = /^(-v|--version|-h|--help|--(clear-?cache|list-?tags|merge-?reports)(=.*)?)$/i;
const OTHER_COMMANDS = ['list', 'bench', 'init', 'complete'];

let isByName = false;

function install() {
  const words = process.argv.slice(2);
  if (!PROGRAM.test(mainFile()) || OTHER_COMMANDS.includes(words[0]) || words.some((word) => NO_RUN.test(word))) return;
  hideHooks();
  // `register` is deprecated in newer versions of Node, and `registerHooks` is unreliable in older ones.
  if (Number.parseInt(process.versions.node, 10) < 25) {
    Module.register?.(pathToFileURL(`${__dirname}/vitest-loader.mjs`));
  } else {
    const { expose } = require('./vitest-loader.mjs');
    Module.registerHooks({ load: (url, context, next) => expose(url, next(url, context)) });
  }
  process.once('pawl:vitest', watch);
}

function watch(Vitest) {
  const log = typeof Vitest.prototype.start === 'function' && openLog('vitest');
  if (!log) return;
  wrap(Vitest.prototype, 'start', async (start, vitest) => {
    if (log.ended) return start();
    if (isPart) narrow(vitest);
    wrap(vitest.logger, 'printNoTestFound', (print) => {
      log.end();
      return print();
    });
    try {
      const result = await start();
      for (const file of vitest.state.getFiles()) {
        visit(log, file, file.filepath, file.projectName ? [`[${file.projectName}]`] : []);
      }
      const message = explain(vitest.state.getUnhandledErrors());
      if (message) log.test({ names: ['vitest caught unhandled errors'], status: 'error', message });
      log.end();
      return result;
    } catch (error) {
      log.crash(error);
      throw error;
    }
  });
}

function narrow(vitest) {
  const { config, configOverride } = vitest;
  letChainGoOn();
  if (config.coverage?.enabled) {
    config.coverage.enabled = false;
    leaveOut();
  }
  const pattern = config.testNamePattern || !configOverride ? undefined : namePattern();
  isByName = pattern !== undefined;
  if (isByName) configOverride.testNamePattern = new RegExp(pattern);
  wrap(vitest, 'runFiles', (run, _, args) => {
    // Before version 3, a file to run is a pair of a project and a path.
    args[0] = keep(args[0], (file) => wantsFile(file.moduleId ?? file[1]));
    return args[0].length > 0 ? run() : undefined;
  });
}

function visit(log, task, file, names) {
  const message = explain(task.result?.errors ?? []);
  if (!task.tasks && isByName && !wants(file, names)) return leaveOut();
  if (!task.tasks) return log.test({ file, names, status: statusOf(task), message });
  for (const child of task.tasks) visit(log, child, file, [...names, child.name]);
  if (message) log.test({ file, names, status: 'error', message });
}

function statusOf({ mode, result }) {
  if (result?.state === 'pass' || result?.state === 'fail') return result.state;
  if (mode === 'todo') return 'todo';
  // A test that is still running was in a worker that died.
  return result?.state === 'run' ? 'fail' : 'skip';
}

function explain(errors) {
  return errors.map((error) => [describe(error), error?.diff].filter(Boolean).join('\n')).join('\n');
}

module.exports = { install };
