// Listens to node:test inside each test file's process. A reporter would clash with the user's reporter flags, and
// could not tell a file that left early from one that passed.
const EventEmitter = require('node:events');
const { existsSync } = require('node:fs');
const path = require('node:path');
const { describe, hideHooks, openLog } = require('./log.cjs');
const { narrow } = require('./node-test-part.cjs');
const { atExit, exitCallers, mainFile, stackFiles, wrap } = require('./observe.cjs');
const { isPart, leaveOut, letChainGoOn, wantsFile } = require('./part.cjs');

const FORMAT = 'node:test';
const options = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
const inOneProcess = /-test-isolation[= ]none/.test(options) && process.execArgv.includes('--test');

function install() {
  let run = process.env.NODE_TEST_CONTEXT ? begin(mainFile()) : undefined;
  let seen = false;
  if (run && !wantsFile(run.file)) leave(run);
  if (isPart && !inOneProcess) narrow(() => run?.file);
  const meet = (emitter) => {
    if (seen || emitter?.constructor?.name !== 'TestsStream') return;
    const startsFiles = !inOneProcess && stackFiles().includes('node:internal/test_runner/runner');
    if (startsFiles && run) return;
    seen = true;
    if (startsFiles) return watchParent(emitter);
    run ??= begin(inOneProcess ? undefined : mainFile());
    if (run) listen(emitter, run);
  };
  if (inOneProcess) {
    // Here Node may make its event stream before it loads this hook.
    wrap(EventEmitter.prototype, 'emit', (emit, emitter) => {
      meet(emitter);
      return emit();
    });
  } else {
    // Every new emitter passes through here, which is the only way to meet the runner's event stream.
    wrap(EventEmitter, 'init', (init, emitter) => {
      init();
      meet(emitter);
    });
  }
  if (!run) watchForEarlyExit(() => seen);
}

/** Where `node --test` has no hook of its own, it starts every file. */
function leave({ log }) {
  leaveOut();
  log.end();
  process.reallyExit(0);
}

/** The files report for themselves. This log shows that a run took place, and that it reached its end. */
function watchParent(stream) {
  const log = openLog(FORMAT);
  stream.on('test:plan', ({ nesting }) => nesting === 0 && log?.end());
  letChainGoOn();
}

/** `node test.js` may die on an import, before its first test makes a stream. */
function watchForEarlyExit(hasStream) {
  let crash;
  process.on('uncaughtExceptionMonitor', (error) => {
    crash = error;
  });
  process.on('exit', (code) => {
    const main = mainFile();
    if (hasStream() || !usesNodeTest() || main.includes('/node_modules/') || process.execArgv.includes('--test'))
      return;
    const died = crash && code !== 0;
    const log = (died || exitCallers()) && openLog(FORMAT, main || undefined);
    if (log && died) log.crash(crash);
  });
}

function usesNodeTest() {
  return process.moduleLoadList.includes('NativeModule internal/test_runner/harness');
}

function begin(file) {
  const log = openLog(FORMAT, file);
  if (!log) return undefined;
  hideHooks();
  const run = { log, file, queued: 0, reported: 0, failed: false, planned: false, streaming: false, notes: [] };
  process.on('uncaughtExceptionMonitor', (error) => {
    run.crash = describe(error);
  });
  atExit((code, callers) => conclude(run, code, callers));
  letChainGoOn();
  return run;
}

function conclude(run, code, callers) {
  const { log, file } = run;
  const ownExit = callers !== undefined && callers[0] === file;
  const allReported = run.queued > 0 && run.queued === run.reported;
  const scriptEnded = callers === undefined || (ownExit && !usesNodeTest());
  if (!(run.streaming ? run.planned || (ownExit && allReported) : scriptEnded)) {
    if (callers) log.crash(`process.exit(${code}) was called by ${callers[0]}`);
    return;
  }
  if (code !== 0 && !run.failed) {
    const message = [run.crash ?? `It exited with code ${code}.`, ...run.notes].join('\n');
    // An error, not a failure: a failing script cannot be told from a file whose tests did not load.
    log.test({ file, names: [], status: 'error', message });
  } else if (!run.streaming) {
    log.test({ file, names: [], status: 'pass' });
  }
  log.end();
}

function listen(stream, run) {
  const open = [];
  run.streaming = true;
  stream.on('test:enqueue', () => run.queued++);
  stream.on('test:start', ({ name, nesting, file }) => {
    open.length = nesting;
    if (open[nesting - 1]) open[nesting - 1].isParent = true;
    open.push({ name, file });
  });
  stream.on('test:pass', (event) => record(run, open, event, true));
  stream.on('test:fail', (event) => record(run, open, event, false));
  stream.on('test:plan', ({ nesting }) => {
    run.planned ||= nesting === 0;
  });
  stream.on('test:diagnostic', ({ message }) => {
    if (/^(Error|Warning): /.test(message)) run.notes.push(message);
  });
}

function record(run, open, event, passed) {
  const { name, nesting, details } = event;
  const error = details?.error;
  const status = statusOf(event, passed);
  const file = run.file ?? open[0]?.file ?? event.file;
  const names = [...open.slice(0, nesting).map((test) => test?.name), name];
  const message = error && describe(error.cause ?? error.message);
  run.reported++;
  run.failed ||= status === 'fail';
  // Node names a failure after the file when a top-level hook throws, or when the file does not load.
  const isFile = name === event.file || (inOneProcess && nesting === 0 && existsSync(name));
  if (status === 'fail' && isFile) {
    run.log.test({ file: run.file ?? path.resolve(name), names: [], status: 'error', message });
  } else if (!open[nesting]?.isParent && details?.type !== 'suite') {
    run.log.test({ file, names, status, message });
  } else if (status === 'fail' && error?.failureType !== 'subtestsFailed') {
    run.log.test({ file, names, status: 'error', message });
  }
  open.length = nesting;
}

function statusOf({ skip, todo }, passed) {
  if (todo !== undefined && todo !== false) return 'todo';
  if (!passed) return 'fail';
  return skip !== undefined && skip !== false ? 'skip' : 'pass';
}

module.exports = { install };
