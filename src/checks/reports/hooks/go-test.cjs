// Runs `go test` with -json, logs its events, and prints them in the form that the user asked for.
const { spawn, spawnSync } = require('node:child_process');
const { openSync, writeSync } = require('node:fs');
const { constants } = require('node:os');
const { createInterface } = require('node:readline');
const { narrowed } = require('./go-part.cjs');
const { hideHooks } = require('./log.cjs');
const { isPart, letChainGoOn } = require('./part.cjs');
const { logs } = require('./settings.json');

const NO_TESTS = ['c', 'n', 'h', 'help', 'list', 'bench', 'fuzz'];
const SUCCESS = '{"Action":"success"}\n';
const MAX_HELD = 1024 ** 2;
const FRAMING = /^=== (RUN|PAUSE|CONT|NAME) /;

const [go, ...args] = process.argv.slice(2);
hideHooks();
const defaults = spawnSync(go, ['env', 'GOFLAGS'], { encoding: 'utf8' }).stdout ?? '';
const flags = flagsOf([...defaults.trim().split(/\s+/), ...args]);
if (NO_TESTS.some((name) => flags.has(name))) follow(spawn(go, args, { stdio: 'inherit' }));
else record();

function record() {
  const name = `${String(process.hrtime.bigint()).padStart(20, '0')}-${process.pid}.go-events`;
  const log = openSync(`${logs}/${name}`, 'a');
  const words = isPart ? narrowed(go, withOurFlags(), flags) : withOurFlags();
  if (!words) return void writeSync(log, SUCCESS);
  letChainGoOn();
  const child = spawn(go, words, { stdio: ['inherit', 'pipe', 'inherit'] });
  const print = printer();
  // A reader such as `head` may leave early.
  process.stdout.on('error', () => {});
  createInterface({ input: child.stdout }).on('line', (line) => {
    writeSync(log, `${line}\n`);
    print(line);
  });
  child.on('close', (code) => code === 0 && writeSync(log, SUCCESS));
  follow(child);
}

function follow(child) {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGQUIT']) process.on(signal, () => child.kill(signal));
  child.on('close', (code, signal) => {
    process.exitCode = code ?? 128 + constants.signals[signal];
  });
}

function flagsOf(words) {
  const own = words.includes('-args') ? words.slice(0, words.indexOf('-args')) : words;
  const matches = own.map((word) => /^--?(?:test\.)?(\w+)(?:=(.*))?$/.exec(word)).filter(Boolean);
  return new Map(matches.map(([, name, value]) => [name, value !== 'false']));
}

/** Any -count turns the cache of results off. -C has to stay the first flag. */
function withOurFlags() {
  let at = args[0] === '-C' ? 3 : args.indexOf('test') + 1;
  if (args[at] === '-C') at += 2;
  else if (args[at]?.startsWith('-C=')) at += 1;
  const ours = flags.has('count') ? ['-json'] : ['-json', '-count=1'];
  return [...args.slice(0, at), ...ours, ...args.slice(at).filter((arg) => arg !== '-json=false')];
}

function printer() {
  const printEvent = flags.get('v') ? (event) => process.stdout.write(event.Output ?? '') : failuresOnly();
  return (line) => {
    const event = flags.get('json') ? undefined : parse(line);
    if (!event) process.stdout.write(`${line}\n`);
    else if (event.Action === 'build-output') process.stderr.write(event.Output);
    else printEvent(event);
  };
}

/** Holds each test's output back until it is known to have failed, or its package ends without it. */
function failuresOnly() {
  const packages = new Map();
  return ({ Action: action, Package: name, Test: test, Output: output }) => {
    if (!packages.has(name)) packages.set(name, new Map());
    const held = packages.get(name);
    if (test === undefined) {
      if (output?.startsWith(`FAIL\t${name}`)) process.stdout.write([...held.values()].join(''));
      if (output && output !== 'PASS\n') process.stdout.write(output);
    } else if (output && !FRAMING.test(output)) {
      const before = held.get(test) ?? '';
      if (output.startsWith('--- FAIL')) held.set(test, output + before);
      else if (before.length < MAX_HELD) held.set(test, before + output);
    } else if (['pass', 'skip', 'fail'].includes(action)) {
      if (action === 'fail') process.stdout.write(held.get(test) ?? '');
      held.delete(test);
    }
  };
}

function parse(line) {
  try {
    return line.startsWith('{') ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}
