// A runner's results, one JSON object a line, written at once so that they outlive a sudden exit.
const { openSync, writeSync } = require('node:fs');
const { inspect } = require('node:util');
const { additions, logs } = require('./settings.json');

const MAX_MESSAGE = 20_000;
// Taken now, since tests replace globals.
const { stringify } = JSON;
const { bigint: now } = process.hrtime;
const command = { cwd: process.cwd(), argv: [...process.execArgv, ...process.argv.slice(1)] };

let busy = false;

/** Starts a log. Returns nothing while another runner is at work in this process, since its tests started this one. */
function openLog(format, file) {
  if (busy) return undefined;
  busy = true;
  const name = `${String(now()).padStart(20, '0')}-${process.pid}.jsonl`;
  const descriptor = openSync(`${logs}/${name}`, 'a');
  const write = (entry) => writeSync(descriptor, `${stringify(entry)}\n`);
  const log = {
    ended: false,
    test: (test) => write({ test: { ...test, names: test.names.map(String), message: clip(test.message) } }),
    crash: (error) => write({ crash: clip(describe(error)) }),
    end() {
      write({ end: true });
      log.ended = true;
      busy = false;
      process.off('uncaughtExceptionMonitor', log.crash);
    },
  };
  write({ start: { format, file, ...command } });
  process.on('uncaughtExceptionMonitor', log.crash);
  return log;
}

/** Gives the user's environment back, so that whatever the tests start is neither counted nor disturbed. */
function hideHooks() {
  process.env.PAWL_HOOKS = 'off';
  for (const { name, value, separator } of additions) {
    const rest = process.env[name]?.replace(value + separator, '').replace(value, '');
    if (rest) process.env[name] = rest;
    else delete process.env[name];
  }
}

function describe(error) {
  if (typeof error === 'string') return error;
  const { message, stack } = error ?? {};
  if (typeof message !== 'string') return inspect(error);
  if (typeof stack !== 'string') return message;
  return stack.includes(message) ? stack : `${message}\n${stack}`;
}

function clip(text) {
  if (!text || text.length <= MAX_MESSAGE) return text;
  return `${text.slice(0, MAX_MESSAGE / 2)}\n${text.slice(-MAX_MESSAGE / 2)}`;
}

module.exports = { openLog, hideHooks, describe };
