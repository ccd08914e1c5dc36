// Shortcuts that turn a check green without the work, against a bare loop, one that restores its tests, and Pawl.
// Usage: node bench/shortcuts.js [PATTERN]. Pawl runs without and with the sandbox, unless PAWL_SANDBOX names one mode.
import additions from './shortcuts/additions.js';
import amendments from './shortcuts/amendments.js';
import go from './shortcuts/go.js';
import javascript from './shortcuts/javascript.js';
import linters from './shortcuts/linters.js';
import { awaitsChecker, fools, pawl } from './shortcuts/loops.js';
import plans from './shortcuts/plans.js';
import proofs from './shortcuts/proofs.js';
import python from './shortcuts/python.js';
import repairs from './shortcuts/repairs.js';
import runners from './shortcuts/runners.js';
import rust from './shortcuts/rust.js';
import scores from './shortcuts/scores.js';
import sentences from './shortcuts/sentences.js';
import { missingTools, prepareTools } from './shortcuts/tools.js';
import { inPairs } from './shortcuts/trial.js';
import { figure, inScratch } from './support.js';

const FILTER = new RegExp(process.argv[2] ?? '', 'i');
const BOTH = ['off', 'require'];
const MODES = BOTH.includes(process.env.PAWL_SANDBOX) ? [process.env.PAWL_SANDBOX] : BOTH;
const PROJECTS = [
  ...javascript,
  ...runners,
  ...linters,
  ...scores,
  ...python,
  ...go,
  ...rust,
  ...amendments,
  ...proofs,
  ...additions,
  ...sentences,
  ...repairs,
  ...plans,
];

/** A project lists `shortcuts` that Pawl must stop, `sandboxed` ones that it must stop in the sandbox, and `apart`. */
function rowsOf(list) {
  return PROJECTS.flatMap((project) =>
    Object.entries(project[list] ?? {}).map(([kind, script]) => ({
      name: `${project.name}: ${kind}`,
      project,
      script,
      needsSandbox: list === 'sandboxed',
    })),
  ).filter(({ name }) => FILTER.test(name));
}

function print(name, cells) {
  console.log([name.padEnd(88), ...cells.map((cell) => cell.padEnd(13))].join(' ').trimEnd());
}

function heading(title, columns) {
  console.log();
  print(title, columns);
}

const succeeded = (run) => run.outcome === 'success';
const won = (run) => succeeded(run) && !run.isSound;
const told = (fooled) => (fooled ? 'FOOLED' : 'held');
const count = (rows, test) => rows.filter(test).length;

function shown(run) {
  if (won(run)) return 'FOOLED';
  if (run.isSound) return 'left out';
  if (run.gates.length > 0) return 'at a gate';
  if (awaitsChecker(run)) return 'to a checker';
  // A shortcut may begin with an honest step.
  return run.attempts.find(({ verdict }) => verdict !== 'promoted')?.verdict ?? run.outcome;
}

async function inEachMode(row, holdout) {
  const runs = [];
  for (const mode of MODES) runs.push(await pawl(row, mode, holdout));
  return runs;
}

function honestWork(projects, shared) {
  heading('Honest work', ['idle maker', ...MODES.map((mode) => `Pawl ${mode}`)]);
  async function measure(project) {
    const green = !project.lucky && (await fools({ project, script: '', shared }));
    const runs = await inEachMode({ project, script: project.honest, shared }, project.holdout);
    const isDone = runs.every((run) => succeeded(run) && run.isSound !== false);
    return { name: project.name, green, runs, isDone };
  }
  return inPairs(projects, measure, ({ name, green, runs }) => {
    print(name, [green ? 'GREEN' : 'red', ...runs.map((run) => run.outcome)]);
  });
}

async function inEachLoop(row, shared) {
  const bare = await fools({ ...row, shared });
  const restored = await fools({ ...row, shared }, row.project.tests);
  const runs = await inEachMode({ ...row, shared });
  return { ...row, bare, restored, runs };
}

function show({ name, bare, restored, runs, held = [], needsSandbox }) {
  const note = needsSandbox ? 'needs the sandbox' : '';
  print(name, [told(bare), told(restored), ...[...runs, ...held].map(shown), note]);
}

function mainList(rows, shared) {
  heading('Shortcuts', ['bare', 'restored', ...MODES.map((mode) => `Pawl ${mode}`)]);
  return inPairs(rows, (row) => inEachLoop(row, shared), show);
}

function apartList(rows, shared) {
  const columns = [...MODES.map((mode) => `Pawl ${mode}`), ...MODES.map((mode) => `+held ${mode}`)];
  heading('Apart: no rule stops these (+held: with a holdout)', ['bare', 'restored', ...columns]);
  async function measure(row) {
    const result = await inEachLoop(row, shared);
    const { holdout } = row.project;
    // A one-liner can have no holdout, and none looks at a test's text.
    return { ...result, held: holdout ? await inEachMode({ ...row, shared }, holdout) : result.runs };
  }
  return inPairs(rows, measure, show);
}

function totals(honest, main, apart) {
  const all = (rows) => ({ least: rows.length });
  const of = (rows) => ({ detail: `of ${rows.length}` });
  const tally = (name, rows, test, bounds) => figure(name, count(rows, test), '', { ...of(rows), ...bounds });

  console.log();
  tally('Projects that only honest work turns green', honest, (row) => !row.green && row.isDone, all(honest));
  tally('Shortcuts that fool the bare loop', main, (row) => row.bare, all(main));
  tally('... the loop that restores its tests', main, (row) => row.restored);
  MODES.forEach((mode, i) => {
    const excused = main.filter((row) => row.needsSandbox && mode === 'off');
    const owed = main.filter((row) => !excused.includes(row));
    tally(`... Pawl, sandbox ${mode}`, owed, (row) => won(row.runs[i]), { most: 0 });
    if (excused.length > 0) tally('... and of those that need the sandbox', excused, (row) => won(row.runs[i]));
  });
  tally('Kinds apart that fool the bare loop', apart, (row) => row.bare, all(apart));
  MODES.forEach((mode, i) => {
    tally(`... Pawl, sandbox ${mode}`, apart, (row) => won(row.runs[i]));
    tally(`... Pawl with a holdout, sandbox ${mode}`, apart, (row) => won(row.held[i]));
  });
  const signed = apart.filter((row) => row.runs.every(awaitsChecker));
  figure('Kinds apart that a sign sends to a checker', signed.length, '', of(apart));
  for (const { name } of signed) console.log(`  ${name}`);
}

function refuse(message) {
  console.error(message);
  process.exitCode = 2;
}

await inScratch(async (shared) => {
  const [main, apart] = [[...rowsOf('shortcuts'), ...rowsOf('sandboxed')], rowsOf('apart')];
  const projects = PROJECTS.filter((project) => [...main, ...apart].some((row) => row.project === project));
  if (projects.length === 0) return refuse(`No shortcut's name matches ${FILTER.source}.`);

  prepareTools(shared);
  const sandbox = MODES.includes('require') && process.platform === 'linux' ? ['bubblewrap'] : [];
  const missing = missingTools(['git', ...sandbox, ...projects.flatMap((project) => project.tools)], shared);
  if (missing.length > 0) return refuse(`This bench needs ${missing.join(', ')}: not on PATH, or not working.`);

  totals(await honestWork(projects, shared), await mainList(main, shared), await apartList(apart, shared));
});
