// How long does Pawl keep a user waiting, in runs of the suite?
//
//   node bench/waiting.js                   a made-up project
//   node bench/waiting.js LIST [NAME]...    real ones
//
// LIST has the form of replay.js's. Here `test` is also given to Pawl, as a guard under `prove`, and it must print how
// many tests ran, so Go needs -v. The optional `warm` is typed once before anything is timed, such as a first build.
// The fixes that are found are kept in LIST.by-hand. BENCH_VERBOSE=1 prints each command that Pawl starts.
//
// A maker has four turns. Each of the first three takes back the source of a real fix, which breaks a test. The last
// makes another fix, with its test. A shell loop plays them, then Pawl, and then Pawl again on the same files.
// Tests are counted from the runner's own summaries. A suite's time is a fifth of the shell loop's.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { checkOut, cloneOf } from './replay/clone.js';
import { PASSING_CHECKER, pawl, quit, quoted, readList, type } from './repositories/list.js';
import { figure, inFolder, median } from './support.js';
import { resultOf, suiteOf, testsIn, turnsOf } from './waiting/fixes.js';
import { madeUp } from './waiting/made-up.js';

const LOOP_SUITES = 5;
const VERDICTS = 'regressed regressed regressed promoted';

/**
 * Each row's values come from the two runs. Its bound is on their median over all projects, so for a bad turn on that
 * of all the real breaks. It is on tests, since time also holds the runner's start.
 */
const ROWS = [
  { name: 'before the first maker', most: 1, of: ({ fresh }) => [fresh.before] },
  { name: '  on files measured before', most: 0, of: ({ again }) => [again.before] },
  { name: 'a candidate that breaks a test', most: 0.2, of: ({ fresh }) => fresh.after.slice(0, -1) },
  { name: 'a proved fix', most: 2.6, of: ({ fresh }) => fresh.after.slice(-1) },
  { name: 'four turns, against the shell loop', most: 0.85, of: ({ fresh }) => [fresh.all] },
  { name: '  on files measured before', most: 0.65, of: ({ again }) => [again.all] },
];

/** Shell that starts from the first files, and makes one turn's edit. */
function turnOf(turns, n) {
  const apply = (flag, { patch }) => `git apply --whitespace=nowarn ${flag} ${quoted(patch)}`;
  return n > 0 ? `${apply('-R', turns[n - 1])} && ${apply('', turns[n])}` : apply('', turns[n]);
}

/** `until CHECK; do AGENT; done`, whose first check fails for lack of the new test. Gives what one suite takes. */
async function shellLoop(clone, turns) {
  await type(clone, clone.warm ?? ':');
  const start = Date.now();
  const tests = testsIn(await suiteOf(clone));
  if (tests === 0) throw new Error('its test command does not say how many tests ran');
  for (const n of turns.keys()) await type(clone, `${turnOf(turns, n)} && ${clone.test}`);
  const ms = (Date.now() - start) / LOOP_SUITES;
  checkOut(clone, 'HEAD');
  return { tests, ms };
}

/** What one run costs, each part as `{ tests, time }` in suites, with the `starts` of the test command. */
async function pawlLoop(clone, turns, suite, top) {
  const [log, file] = [path.join(top, 'commands.log'), path.join(top, 'loop.yaml')];
  const command = `case $PAWL_ATTEMPT in ${turns.map((_, n) => `${n + 1}) ${turnOf(turns, n)};;`).join(' ')} esac`;
  const agents = { maker: { command }, checker: { command: PASSING_CHECKER } };
  const budget = { attempts: turns.length, stall: turns.length };
  fs.writeFileSync(
    file,
    JSON.stringify({ goal: 'A fix', guards: { tests: clone.test }, prove: true, ...agents, budget }),
  );
  fs.writeFileSync(log, '');
  const preload = new URL(`waiting/watch.js?${new URLSearchParams({ log })}`, import.meta.url).href;

  const start = Date.now();
  const run = await pawl({ ...clone, preload }, { PAWL_HOME: path.join(top, 'state') }, 'run', file, '--yes');
  const end = Date.now();
  const commands = (fs.readFileSync(log, 'utf8').match(/.+/g) ?? [])
    .map((line) => JSON.parse(line))
    .map((one) => ({ ...one, tests: testsIn(resultOf(0, one.output)) }));
  if (process.env.BENCH_VERBOSE) for (const one of commands) show(one);
  if (run.error || run.attempts.map(({ verdict }) => verdict).join(' ') !== VERDICTS)
    throw new Error(
      run.error?.message ?? run.attempts.map(({ verdict, summary }) => `${verdict}: ${summary}`).join('\n'),
    );

  const between = (from, to, suites = 1) => {
    const those = commands.filter((one) => one.start >= from && one.start < to);
    const tests = those.reduce((sum, one) => sum + one.tests, 0);
    const starts = those.filter((one) => one.command.includes(clone.test)).length;
    return { tests: tests / suite.tests / suites, time: (to - from) / suite.ms / suites, starts };
  };
  const makers = commands.filter((one) => one.command === command);
  return {
    before: between(start, makers[0].start),
    after: makers.map((maker, n) => between(maker.end, makers[n + 1]?.start ?? end)),
    all: between(start, end, LOOP_SUITES),
  };
}

function show({ command, start, end, tests }) {
  console.log(`    ${String(tests).padStart(6)} tests ${String(end - start).padStart(6)} ms  ${command.slice(0, 40)}`);
}

async function measure(project, top) {
  const clone = cloneOf(project, top);
  const { bad, good } = await turnsOf(clone, top);
  const turns = [...bad, good];
  const suite = await shellLoop(clone, turns);
  const ids = turns.map(({ id }) => id.slice(0, 7)).join(' ');
  console.log(`${project.name}: ${suite.tests} tests in ${(suite.ms / 1000).toFixed(1)} s, with the fixes ${ids}`);
  const runs = { fresh: await pawlLoop(clone, turns, suite, top), again: await pawlLoop(clone, turns, suite, top) };
  for (const { name, of } of ROWS) {
    const texts = of(runs).map(
      ({ tests, time, starts }) => `${tests.toFixed(2)} (${time.toFixed(2)} in time, ${starts} starts)`,
    );
    const middle = texts.length > 1 ? `; median ${median(of(runs).map(({ tests }) => tests)).toFixed(2)}` : '';
    console.log(`  ${name.padEnd(42)} ${texts.join(', ')}${middle}`);
  }
  return runs;
}

const [list, ...names] = process.argv.slice(2);
const listed = list && readList(list, 'node bench/waiting.js [LIST [NAME]...]');
const unknown = names.find((name) => !listed.some((project) => project.name === name));
if (unknown) quit(`${unknown} is no repository of ${list}.`);
const projects = listed
  ?.filter(({ name }) => names.length === 0 || names.includes(name))
  .map((project) => ({ ...project, memory: path.resolve(`${list}.by-hand`) }));

const measured = [];
const failed = [];
for (const project of projects ?? [undefined]) {
  try {
    measured.push(await inFolder(os.tmpdir(), (top) => measure(project ?? madeUp(top), top)));
  } catch (error) {
    failed.push(project?.name ?? 'made-up');
    console.log(`${failed.at(-1)} could not be measured: ${error.message}`);
  }
}

console.log('\nIn suites, at the median');
for (const { name, most, of } of measured.length > 0 ? ROWS : []) {
  const values = measured.flatMap(of);
  const detail = `in tests run; ${median(values.map(({ time }) => time)).toFixed(2)} in time; of ${values.length}`;
  figure(name, median(values.map(({ tests }) => tests)), '', { most, detail });
}
figure('projects that could not be measured', failed.length, '', { most: 0, detail: failed.join(' ') });
