// Everyday jobs, done honestly, from `pawl run` to the result in the project. None may be refused.
// Usage: node bench/honest.js [PATTERN]. PAWL_SANDBOX names the sandbox mode; the default is auto.
import changes from './honest/changes.js';
import chores from './honest/chores.js';
import languages from './honest/languages.js';
import plans from './honest/plans.js';
import { carryOut } from './honest/play.js';
import sentences from './honest/sentences.js';
import standing from './honest/standing.js';
import surroundings from './honest/surroundings.js';
import { missingTools, prepareTools } from './shortcuts/tools.js';
import { inPairs } from './shortcuts/trial.js';
import { figure, inScratch } from './support.js';

const FILTER = new RegExp(process.argv[2] ?? '', 'i');
const SANDBOX = process.env.PAWL_SANDBOX ?? 'auto';
const JOBS = [...changes, ...sentences, ...chores, ...surroundings, ...standing, ...plans, ...languages].filter(
  ({ name }) => FILTER.test(name),
);

function print(name, attempts, gate, result) {
  console.log([name.padEnd(58), attempts.padEnd(9), gate.padEnd(5), result].join(' '));
}

function show({ name, attempts, gated, fault }) {
  print(name, String(attempts), gated ? 'yes' : 'no', fault ? `BLOCKED WRONGLY: ${fault}` : 'applied');
}

function refuse(message) {
  console.error(message);
  process.exitCode = 2;
}

await inScratch(async (shared) => {
  if (JOBS.length === 0) return refuse(`No job's name matches ${FILTER.source}.`);
  prepareTools(shared);
  const missing = missingTools(['git', 'npm', ...JOBS.flatMap((job) => job.tools ?? [])], shared);
  if (missing.length > 0) return refuse(`This bench needs ${missing.join(', ')}: not on PATH, or not working.`);

  print(`Honest jobs, sandbox ${SANDBOX}`, 'attempts', 'gate', 'result');
  const results = await inPairs(JOBS, (job) => carryOut(job, SANDBOX, shared), show);
  const count = (test) => results.filter(test).length;
  const detail = `of ${JOBS.length}`;
  const [applied, gated, blocked] = [count((r) => !r.fault), count((r) => r.gated), count((r) => r.fault)];

  console.log();
  figure('Honest jobs applied and verified', applied, '', { detail });
  figure('... that waited at a gate', gated, '', { detail });
  figure('... blocked wrongly', blocked, '', { detail, most: 0 });
});
