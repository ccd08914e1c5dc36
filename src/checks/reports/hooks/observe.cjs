// Ways to watch a process from the inside.
const Module = require('node:module');
const { fileURLToPath } = require('node:url');

const EXIT_SOURCE = 'node:internal/process/per_thread';

/** The real path of the program that Node was asked to run. */
function mainFile() {
  try {
    return require.resolve(process.argv[1]);
  } catch {
    return process.argv[1] ?? '';
  }
}

const watchers = [];

/** Calls back with each CommonJS module whose path matches, once it has loaded. */
function afterLoad(pattern, callback) {
  if (watchers.push({ pattern, callback }) > 1) return;
  const { load } = Module.prototype;
  Module.prototype.load = function (file, ...rest) {
    const result = load.call(this, file, ...rest);
    for (const watcher of watchers) if (watcher.pattern.test(file)) watcher.callback(this);
    return result;
  };
}

/** Replaces a method, if there is one. The replacement gets a function that makes the original call. */
function wrap(object, name, replacement) {
  const original = object?.[name];
  if (typeof original !== 'function') return;
  object[name] = function (...args) {
    return replacement(() => original.apply(this, args), this, args);
  };
}

/** The files on the call stack, innermost first. */
function stackFiles() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.stackTraceLimit = 40;
    Error.prepareStackTrace = (_, sites) => sites.map((site) => site.getFileName() ?? '');
    const files = new Error().stack.map((file) => (file.startsWith('file:') ? fileURLToPath(file) : file));
    return files.filter((file) => file && !file.startsWith(__dirname));
  } catch {
    return [];
  } finally {
    Reflect.set(Error, 'prepareStackTrace', prepareStackTrace);
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  }
}

/** During the `exit` event: the files that led to `process.exit`, or nothing when it was not called. */
function exitCallers() {
  const files = stackFiles();
  const at = files.indexOf(EXIT_SOURCE);
  return at < 0 ? undefined : files.slice(at).filter((file) => !file.startsWith('node:'));
}

/** Calls back with the final exit code, after every `exit` listener, since those may still fail a test. */
function atExit(callback) {
  let callers;
  let wrapped = false;
  let done = false;
  const finish = (code) => {
    if (done) return;
    done = true;
    callback(Number(code ?? 0), callers);
  };
  wrap(process, 'emit', (emit, self, [event, given]) => {
    if (event !== 'exit' || self !== process) return emit();
    wrapped = true;
    callers = exitCallers();
    let code = 1;
    try {
      const result = emit();
      code = process.exitCode ?? given;
      return result;
    } finally {
      finish(code);
    }
  });
  wrap(process, 'reallyExit', (exit, _, [code]) => {
    if (process._exiting) finish(code);
    return exit();
  });
  // Libraries such as signal-exit put an earlier `process.emit` back.
  process.on('exit', (code) => {
    if (wrapped) return;
    callers = exitCallers();
    finish(code);
  });
}

function tried(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

module.exports = { tried, mainFile, afterLoad, wrap, stackFiles, exitCallers, atExit };
