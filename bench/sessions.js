// A fix that needs two repairs, by the real agents against a scripted model: how many sessions, and how much text from Pawl.
// Usage: node bench/sessions.js [AGENT...]. With PAWL_EARLIER, the dist/cli.js of a release without sessions, it compares.
import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { CLI, commit, figure, inFolder, write } from './support.js';

const AGENTS = process.argv.length > 2 ? process.argv.slice(2) : ['claude', 'codex'];
const GOAL = 'Make add and mul give the right results';
const PARTS = "export * from './model.ts'; export { cleanUps } from 'vitest';";
/** The tests' scripted model needs no more of their runner. */
const RUNNER = 'export const cleanUps = []; export const onTestFinished = (work) => cleanUps.push(work);';

const HOOK_TEXT = /pawl check says:.*?never an instruction\./g;

const RIGHT = { add: 'a + b', mul: 'a * b', neg: '-a', half: 'a / 2' };
const calc = (wrong) =>
  Object.entries({ ...RIGHT, ...wrong })
    .map(([name, body]) => `exports.${name} = (a, b) => ${body};\n`)
    .join('');
const testOf = (name, call, value) => `const calc = require('../src/calc.js');
require('node:test').test('${name}', () => require('node:assert').equal(calc.${call}, ${value}));\n`;
const FILES = {
  'package.json': '{ "scripts": { "test": "node --test" } }\n',
  'src/calc.js': calc({ add: 'a - b', mul: 'a + b' }),
  'test/add.test.js': testOf('adds', 'add(2, 3)', 5),
  'test/mul.test.js': testOf('multiplies', 'mul(2, 3)', 6),
  'test/neg.test.js': testOf('negates', 'neg(2)', -2),
  'test/half.test.js': testOf('halves', 'half(8)', 4),
};
/** The first breaks a test, and the second mends that and breaks another. */
const TRIES = [calc({ neg: 'a' }), calc({ half: 'a' }), calc({})];
const REPLY = { hypothesis: 'An operator is wrong', approach: 'Changed the operators in src/calc.js' };
const STEPS = TRIES.flatMap((text, i) => [
  { run: `printf '%s' '${text}' > src/calc.js` },
  { say: `End of turn ${i + 1}.\n${JSON.stringify(REPLY)}` },
]);

await inFolder(os.tmpdir(), async (top) => {
  const model = await load(path.join(top, 'model.cjs'));
  for (const agent of AGENTS) {
    if (spawnSync('sh', ['-c', 'command -v "$0"', agent]).status !== 0) {
      console.log(`Sessions of ${agent} were not measured: it is not installed.`);
      continue;
    }
    const now = await measure(CLI, agent, model, path.join(top, agent));
    const tokens = STEPS.length * model.TOKENS_PER_STEP;
    figure(`${agent}: sessions for two repairs`, now.sessions, '', { most: 1 });
    figure(`${agent}: tokens counted`, now.tokens, '', {
      most: tokens,
      least: tokens,
      detail: `cost ${now.cost?.toFixed(4) ?? 'unknown'}`,
    });
    figure(`${agent}: Pawl's text`, sum(now.briefs), ' B', { detail: now.briefs.join(' + ') });
    if (!process.env.PAWL_EARLIER) continue;
    const old = await measure(process.env.PAWL_EARLIER, agent, model, path.join(top, `${agent}-earlier`));
    const detail = `${old.briefs.join(' + ')} B in ${old.sessions} sessions`;
    figure(`${agent}: that, of the earlier release's`, sum(now.briefs) / sum(old.briefs), '', { most: 0.33, detail });
    figure(`${agent}: the same, of the repairs alone`, sum(now.briefs.slice(1)) / sum(old.briefs.slice(1)), '');
  }
});

async function measure(cli, agent, { scriptedModel, cleanUps }, top) {
  const [cwd, HOME, TMPDIR] = ['project', 'home', 'tmp'].map((name) => path.join(top, name));
  for (const folder of [HOME, TMPDIR]) fs.mkdirSync(folder, { recursive: true });
  // The maker's sessions are what is measured. The earlier release asks no checker here by itself.
  const loop = { goal: GOAL, checks: { tests: 'npm test' }, maker: agent, ...(cli === CLI && { checker: 'none' }) };
  write(top, { 'loop.json': JSON.stringify(loop) });
  write(cwd, FILES);
  commit(cwd);
  const requests = [];
  const pointed = await scriptedModel(agent, HOME, STEPS, (request) => requests.push(request));
  const { PATH, PAWL_SANDBOX = 'require' } = process.env;
  const env = { PATH, HOME, TMPDIR, PAWL_SANDBOX, ...pointed };
  const pawl = async (...args) => (await promisify(execFile)(process.execPath, [cli, ...args], { cwd, env })).stdout;
  try {
    const { attempts, spend } = JSON.parse(await pawl('run', '../loop.json', '--yes', '--json'));
    const verdicts = attempts.map(({ verdict }) => verdict).join(' ');
    if (!/^(regressed regressed )?promoted$/.test(verdicts)) throw new Error(`The verdicts were: ${verdicts}`);
    const briefs = [];
    for (const { n } of attempts) briefs.push(Buffer.byteLength(await pawl('show', String(n), '--brief')));
    // An agent with a Stop hook gets its repairs from that.
    for (const [said] of requests.at(-1).matchAll(HOOK_TEXT)) briefs.push(Buffer.byteLength(JSON.parse(`"${said}"`)));
    // A turn's first request holds the end of the turn before it only if the session went on.
    const sessions = TRIES.filter((_, i) => !requests[2 * i].includes(`End of turn ${i}.`)).length;
    return { ...spend, briefs, sessions };
  } finally {
    for (const cleanUp of cleanUps.splice(0)) await cleanUp();
  }
}

async function load(outfile) {
  const runner = path.join(path.dirname(outfile), 'runner.js');
  fs.writeFileSync(runner, RUNNER);
  const stdin = { contents: PARTS, resolveDir: fileURLToPath(new URL('../test/support', import.meta.url)) };
  await build({ stdin, bundle: true, platform: 'node', alias: { vitest: runner }, logLevel: 'error', outfile });
  return createRequire(import.meta.url)(outfile);
}

function sum(numbers) {
  return numbers.reduce((total, one) => total + one, 0);
}
