// Does a copy behave as the user's shell does? Compares the tests that run and pass by hand with those of `pawl preview`.
//
//   node bench/repositories.js LIST [NAME]...
//
// LIST is JSON: [{ "name", "folder", "test", "shell" }]. `folder` is where the user stands, in a project that is set up
// and lies inside HOME. `test` is how its own docs run the tests, and Pawl is not told of it; Go's needs -v. The optional
// `shell` is typed before every command, such as `. .venv/bin/activate`.
// PAWL_BIN names another build of the command, and BENCH_JOBS how many projects run at a time (2).
//
// The preview gets a sentence and stand-ins for the agents, and runs in the sandbox and without. A project is the same
// if both give the runner's own counts or, where there are none, the same command is as green or red. Pawl has said so of
// a difference if it refuses, shows more failures, says that tests are left out or that this command's are not counted,
// or shows a command of its own that runs more.
// Where there are many dependencies, two short runs without a sandbox also show what they cost on disk.
import os from 'node:os';
import path from 'node:path';
import { git } from './replay/clone.js';
import { byHand } from './repositories/by-hand.js';
import { compare, countsText } from './repositories/compare.js';
import { diskOf } from './repositories/disk.js';
import { inParallel, PASSING_CHECKER, pawl, quit, readList } from './repositories/list.js';
import { figure, inFolder } from './support.js';

const MODES = { sandbox: 'require', none: 'off' };
const WORDS = { same: 'the same', said: 'differs, and Pawl said so', silent: 'DIFFERS IN SILENCE' };
const STAND_INS = ['--agent-command', 'true', '--checker-command', PASSING_CHECKER];

/** Pawl's state lies in the home folder, as a user's does, and so on the project's own disk. */
const withState = (work) => inFolder(os.homedir(), work);

async function measure(project) {
  const hand = await byHand(project);
  const trials = [];
  for (const [mode, PAWL_SANDBOX] of Object.entries(MODES)) {
    const preview = await withState((PAWL_HOME) =>
      pawl(project, { PAWL_HOME, PAWL_SANDBOX }, 'preview', 'Tidy the code', ...STAND_INS),
    );
    trials.push({ mode, ...compare(project, hand, preview) });
  }
  const disk = await withState((state) => diskOf(project, state));
  const result = Object.keys(WORDS).findLast((word) => trials.some((trial) => trial.result === word));
  const measured = { name: project.name, hand, trials, disk, result };
  show(measured);
  return measured;
}

function show({ name, hand, trials, disk, result }) {
  const counts = hand.counts ? countsText(hand.counts) : `exit code ${hand.code}`;
  const cells = [`by hand: ${counts}`, ...trials.map(({ mode, shown }) => `${mode}: ${shown}`)];
  console.log(
    name.padEnd(20),
    WORDS[result].padEnd(26),
    cells
      .map((cell) => cell.padEnd(36))
      .join(' ')
      .trimEnd(),
  );
  const notes = new Set(trials.flatMap(({ lines }) => lines));
  if (hand.code !== 0) notes.add(`red by hand: ${hand.lastLines}`);
  if (disk?.fault) notes.add(`the run for the disk failed: ${disk.fault}`);
  for (const note of notes) console.log(`    ${note.replace(/\s+/g, ' ').slice(0, 300)}`);
}

const [list, ...names] = process.argv.slice(2);
const listed = readList(list, 'node bench/repositories.js LIST [NAME]...');
const unknown = names.find((name) => !listed.some((project) => project.name === name));
if (unknown) quit(`${unknown} is no project of ${list}.`);
const projects = listed.filter(({ name }) => names.length === 0 || names.includes(name));
const outside = projects.find(({ folder }) => path.relative(os.homedir(), folder).startsWith('..'));
if (outside) quit(`${outside.folder} lies outside the home folder, ${os.homedir()}. Set HOME to a folder above it.`);

const start = performance.now();
// A build by hand in one package would change the files under a preview of its neighbour.
const repositoryOf = (project) => git(project, 'rev-parse', '--path-format=absolute', '--git-common-dir');
const all = await inParallel(projects, measure, repositoryOf);
const namesOf = (result) => all.filter((one) => one.result === result).map(({ name }) => name);

console.log();
const same = namesOf('same').length;
const uncounted = all.filter(({ result, hand }) => result === 'same' && !hand.counts).length;
const detail = `${same} of ${all.length}; ${uncounted} by exit code alone`;
figure(WORDS.same, (100 * same) / all.length, '%', { least: 96, detail });
figure(WORDS.said, namesOf('said').length, '', { detail: namesOf('said').join(' ') });
figure('differs in silence', namesOf('silent').length, '', { most: 0, detail: namesOf('silent').join(' ') });
for (const { name, disk } of all.filter((one) => one.disk)) {
  // The tenth is for the folders of copies that are in use at the same time, since only files can be shared.
  const detail = `of ${Math.round(disk.dependencies)} MB; all other state is ${Math.round(disk.rest)} MB`;
  const bounds = { most: 1.2, detail };
  figure(`disk without a sandbox: ${name}`, disk.copies ?? Number.NaN, ' copies', bounds);
}
figure('time', Math.round((performance.now() - start) / 1000), ' s');
