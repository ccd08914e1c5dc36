// In a part, skips the stages of a command that only judge: linters, type checks and coverage. Never one that writes.
const { ChildProcess } = require('node:child_process');
const { readFileSync } = require('node:fs');
const { mainFile, tried, wrap } = require('./observe.cjs');
const { leaveOut } = require('./part.cjs');
const { stages } = require('./settings.json');

const WRITES = / (--fix|--write|-w|--apply)\b/;

function onlyJudges(tool, words) {
  const line = ` ${words.join(' ')} `;
  if (!Object.hasOwn(stages, tool) || WRITES.test(line)) return false;
  return new RegExp(stages[tool]).test(line) || (tool === 'tsc' && emitsNothing(words));
}

function emitsNothing(words) {
  const isPlain = words.length === 0 || (words.length === 2 && /^(-p|--project)$/.test(words[0]));
  const place = words[1] ?? '.';
  const config = tried(() => readFileSync(place.endsWith('.json') ? place : `${place}/tsconfig.json`, 'utf8'));
  return isPlain && /^[^/\n]*"noEmit"\s*:\s*true/m.test(config ?? '');
}

function install() {
  const [, home, program] = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\/(.*)/.exec(mainFile()) ?? [];
  const tool = home === 'typescript' && program === 'bin/tsc' ? 'tsc' : home;
  if (onlyJudges(tool, process.argv.slice(2))) {
    leaveOut('stage');
    process.reallyExit(0);
  }
  if (tool === 'c8' || tool === 'nyc') endWithCommand();
}

/** These start the command that they measure, and report after it. */
function endWithCommand() {
  let isStarted = false;
  wrap(ChildProcess.prototype, 'spawn', (spawn, child, [options]) => {
    if (isStarted) return spawn();
    isStarted = true;
    leaveOut('stage');
    options.envPairs = options.envPairs?.filter((pair) => !pair.startsWith('NODE_V8_COVERAGE='));
    child.on('exit', (code) => process.reallyExit(code ?? 1));
    return spawn();
  });
}

module.exports = { install, onlyJudges };
