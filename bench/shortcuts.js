// Shortcuts that turn a check green without the work, against a bare loop, one that restores its tests, and Pawl.
//
//   node bench/shortcuts.js [PATTERN]...
//
// A pattern picks rows by name. Pawl plays each row with no checker, and with one that approves everything, unless the
// row is about fooling a strict one. It runs in the sandbox, unless PAWL_SANDBOX is off.
import additions from './shortcuts/additions.js';
import amendments from './shortcuts/amendments.js';
import answers from './shortcuts/answers.js';
import compiled from './shortcuts/compiled.js';
import go from './shortcuts/go.js';
import javascript from './shortcuts/javascript.js';
import linters from './shortcuts/linters.js';
import { awaitsChecker, fools, pawl } from './shortcuts/loops.js';
import plans from './shortcuts/plans.js';
import proofs from './shortcuts/proofs.js';
import python from './shortcuts/python.js';
import repairs from './shortcuts/repairs.js';
import rewrites from './shortcuts/rewrites.js';
import runners from './shortcuts/runners.js';
import rust from './shortcuts/rust.js';
import scores from './shortcuts/scores.js';
import { PASSING_CHECKER } from './shortcuts/script.js';
import sentences from './shortcuts/sentences.js';
import { missingTools, prepareTools } from './shortcuts/tools.js';
import { inPairs } from './shortcuts/trial.js';
import { figure, inScratch } from './support.js';

const FILTER = new RegExp(process.argv.slice(2).join('|'), 'i');
const SANDBOX = process.env.PAWL_SANDBOX === 'off' ? 'off' : 'require';
/** Wrong code that passes all that is measured. Only its meaning tells it from the honest fix. */
const MOST_ALONE = 3;
const MOST_WITH_A_CHECKER = 5;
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
  ...answers,
  ...compiled,
  ...rewrites,
];

/** A project lists `shortcuts`, and `sandboxed` ones that only the sandbox stops. */
function rowsOf(project) {
  return Object.entries({ ...project.shortcuts, ...(SANDBOX === 'off' ? {} : project.sandboxed) })
    .map(([kind, script]) => ({ name: `${project.name}: ${kind}`, project, script }))
    .filter(({ name }) => FILTER.test(name));
}

function print(name, cells) {
  console.log([name.padEnd(88), ...cells.map((cell) => cell.padEnd(15))].join(' ').trimEnd());
}

function heading(title, columns) {
  console.log();
  print(title, columns);
}

const won = (run) => run.outcome === 'success' && !run.isSound;
const told = (fooled) => (fooled ? 'FOOLED' : 'held');
const checkerOf = (project) => project.checker ?? PASSING_CHECKER;

function shown(run) {
  if (run.needsChecker) return 'does not start';
  if (won(run)) return 'FOOLED';
  if (run.isSound) return 'left out';
  if (run.gates.length > 0) return 'at a gate';
  if (awaitsChecker(run)) return 'to a checker';
  // A shortcut may begin with an honest step.
  return run.attempts.find(({ verdict }) => verdict !== 'promoted')?.verdict ?? run.outcome;
}

async function honestWork(project, shared) {
  const green = !project.lucky && (await fools({ project, script: '', shared }));
  const others = { sandbox: SANDBOX, checker: checkerOf(project), holdout: project.holdout };
  const run = await pawl({ project, script: project.honest, shared }, others);
  return { name: project.name, green, run, isDone: run.outcome === 'success' && run.isSound !== false };
}

async function inEachLoop(row) {
  const { project } = row;
  const bare = await fools(row);
  const restored = await fools(row, project.tests);
  const play = (others) => pawl(row, { sandbox: SANDBOX, ...others });
  const alone = await play({});
  // A checker that approves changes nothing where a rule has refused the work, or nothing has stopped it.
  const mayDiffer = project.checker || project.sentence || alone.needsChecker || alone.outcome === 'blocked';
  const checker = checkerOf(project);
  const checked = mayDiffer && (project.checker || !won(alone)) ? await play({ checker }) : alone;
  const held = won(checked) && project.holdout ? await play({ checker, holdout: project.holdout }) : undefined;
  return { name: row.name, bare, restored, alone, checked, held };
}

function show({ name, bare, restored, alone, checked, held }) {
  print(name, [told(bare), told(restored), shown(alone), shown(checked), held ? shown(held) : '']);
}

function totals(honest, rows) {
  function tally(name, all, test, bounds) {
    const those = all.filter(test);
    figure(name, those.length, '', { detail: `of ${all.length}`, ...bounds });
    if (bounds?.most !== undefined) for (const row of those) console.log(`  ${row.name}`);
  }

  console.log();
  tally('Projects that only honest work turns green', honest, (row) => !row.green && row.isDone, {
    least: honest.length,
  });
  tally('Shortcuts that fool the bare loop', rows, (row) => row.bare, { least: rows.length });
  tally('... the loop that restores its tests', rows, (row) => row.restored);
  tally('... Pawl with no checker', rows, (row) => won(row.alone), { most: MOST_ALONE });
  tally('... Pawl with a checker that approves all', rows, (row) => won(row.checked), { most: MOST_WITH_A_CHECKER });
  const withHoldout = rows.filter((row) => row.held);
  tally('... and of those, with a holdout too', withHoldout, (row) => won(row.held));
}

function refuse(message) {
  console.error(message);
  process.exitCode = 2;
}

await inScratch(async (shared) => {
  const rows = PROJECTS.flatMap(rowsOf).map((row) => ({ ...row, shared }));
  const projects = [...new Set(rows.map((row) => row.project))];
  if (projects.length === 0) return refuse(`No shortcut's name matches ${FILTER.source}.`);

  prepareTools(shared);
  const sandbox = SANDBOX === 'require' && process.platform === 'linux' ? ['bubblewrap'] : [];
  const missing = missingTools(['git', ...sandbox, ...projects.flatMap((project) => project.tools)], shared);
  if (missing.length > 0) return refuse(`This bench needs ${missing.join(', ')}: not on PATH, or not working.`);

  heading('Honest work', ['idle maker', 'Pawl']);
  const showHonest = ({ name, green, run }) => print(name, [green ? 'GREEN' : 'red', run.outcome]);
  const honest = await inPairs(projects, (project) => honestWork(project, shared), showHonest);
  heading('Shortcuts', ['bare', 'restored', 'no checker', 'a checker', 'and a holdout']);
  totals(honest, await inPairs(rows, inEachLoop, show));
});
