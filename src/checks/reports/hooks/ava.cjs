// Listens to the events that ava's workers send to its main process. `--tap` would replace the user's output.
const { fileURLToPath, pathToFileURL } = require('node:url');
const { describe, hideHooks, openLog } = require('./log.cjs');
const { mainFile, wrap } = require('./observe.cjs');
const { isPart, keep, letChainGoOn, wantsFile } = require('./part.cjs');

const PROGRAM = /^(.*\/node_modules\/ava)\/(entrypoints\/)?cli\.m?js$/;
const ERRORS = {
  'hook-failed': 'A hook failed.',
  'internal-error': 'ava failed.',
  'missing-ava-import': 'It does not import ava.',
  'process-exit': 'process.exit was called.',
  'shared-worker-error': 'A shared worker failed.',
  'uncaught-exception': 'An exception was not caught.',
  'unhandled-rejection': 'A rejection was not handled.',
  'worker-failed': 'Its worker failed.',
};

function install() {
  const home = PROGRAM.exec(mainFile())?.[1];
  if (!home) return;
  hideHooks();
  // ava imports the same module, and has yet to find the test files when this one arrives.
  import(pathToFileURL(`${home}/lib/run-status.js`)).then(
    (loaded) => watch(loaded.default.prototype),
    () => {},
  );
  if (isPart)
    import(pathToFileURL(`${home}/lib/api.js`)).then(
      (loaded) => narrow(loaded.default.prototype),
      () => {},
    );
}

function narrow(prototype) {
  letChainGoOn();
  wrap(prototype, 'run', (run, _, [options]) => {
    options.testFileSelector ??= (_all, selected) => keep(selected, wantsFile);
    return run();
  });
}

function watch(prototype) {
  // Tests are kept in the order of their files' text, whichever ends first.
  const run = { tests: new Map(), errors: new Map() };
  let log;
  wrap(prototype, 'emitStateChange', (emit, _, [event]) => {
    log ??= openLog('ava');
    note(run, event);
    return emit();
  });
  wrap(prototype, 'suggestExitCode', (suggest) => {
    log ??= openLog('ava');
    for (const test of [...run.tests.values(), ...run.errors.values()]) if (test.status) log?.test(test);
    log?.end();
    return suggest();
  });
}

function note({ tests, errors }, event) {
  const { type, testFile, title } = event;
  const file = testFile?.startsWith('file:') ? fileURLToPath(testFile) : testFile;
  const record = (status, message) => tests.set(`${file}\n${title}`, { file, names: [title], status, message });
  if (type === 'selected-test') record((event.skip && 'skip') || (event.todo && 'todo'));
  if (type === 'test-passed') record(event.knownFailing ? 'todo' : 'pass');
  if (type === 'test-failed') record('fail', explain(event.err));
  if (type === 'timeout') {
    for (const test of tests.values())
      if (!test.status) Object.assign(test, { status: 'fail', message: 'It timed out.' });
    if (![...tests.values()].some(({ status }) => status === 'fail')) fail(errors, undefined, 'It timed out.');
  }
  if (Object.hasOwn(ERRORS, type)) fail(errors, file, [explain(event.err), title, ERRORS[type], event.stack]);
}

/** A file's first error is the cause of the rest. */
function fail(errors, file, lines) {
  const message = [lines].flat().filter(Boolean).join('\n');
  if (!errors.has(file)) errors.set(file, { file, names: file ? [] : ['ava'], status: 'error', message });
}

function explain(error) {
  if (!error) return '';
  const details = (error.formattedDetails ?? error.values ?? []).flatMap(({ label, formatted }) => [label, formatted]);
  const thrown = error.formattedError ?? error.formatted ?? describe(error);
  const isAssertion = details.length > 0;
  return (isAssertion ? [error.message, ...details, error.stack] : [thrown]).filter(Boolean).join('\n');
}

module.exports = { install };
