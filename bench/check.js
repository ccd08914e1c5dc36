// What `pawl check` costs on a base that it has measured before, when the change adds no test.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { CLI, figure, inScratch, largeProject, median, time, write } from './support.js';

const ROUNDS = 5;
const SUITE_SECONDS = 3;
/** Past this, git and Pawl trust a file's times, and do not read it again. */
const SETTLE_MS = 3100;

const spec = (name, body) => `require('node:test')('${name}', ${body});\n`;
const SUITE = {
  'package.json': '{ "scripts": { "test": "node --test test/*.test.js" } }\n',
  'test/slow.test.js': spec('waits', `() => new Promise((done) => setTimeout(done, ${SUITE_SECONDS * 1000}))`),
};
const RED = { 'test/red.test.js': spec('fails', "() => require('node:assert').equal(1, 2)") };

/** Each round is a new edit, so only the base is known. */
async function rounds(dir, flags, other, count) {
  const check = (round) => {
    write(dir, { 'src/0/0/0.js': `export const round = ${round};\n` });
    return time(process.execPath, [CLI, 'check', ...flags], dir);
  };
  await delay(SETTLE_MS);
  const first = check(-2);
  await delay(SETTLE_MS);
  check(-1);
  const times = Array.from({ length: count }, (_, round) => [check(round), other()]);
  return [first, ...[0, 1].map((side) => median(times.map((pair) => pair[side])))];
}

/** The milliseconds of one scan: the least that Node needs to look at every file. */
function scanTime(dir) {
  const start = performance.now();
  for (const name of fs.readdirSync(dir)) if (fs.lstatSync(`${dir}/${name}`).isDirectory()) scanTime(`${dir}/${name}`);
  return performance.now() - start;
}

for (const [kind, files] of Object.entries({ green: SUITE, red: { ...SUITE, ...RED } })) {
  await inScratch(async (dir) => {
    await largeProject(dir, 100, files);
    const [first, pawl, suite] = await rounds(dir, [], () => time('sh', ['-c', 'npm test || true'], dir), 3);
    figure(`check, a known ${kind} base, in suites`, pawl / suite, 'x', {
      most: 1.3,
      detail: `${pawl.toFixed(0)} ms; npm test ${suite.toFixed(0)} ms; the first check ${first.toFixed(0)} ms`,
    });
  });
}

await inScratch(async (dir) => {
  await largeProject(dir, 20_000);
  execFileSync('git', ['checkout', '-qb', 'work'], { cwd: dir });
  for (const sandbox of ['off', 'auto']) {
    process.env.PAWL_SANDBOX = sandbox;
    const [first, pawl, scan] = await rounds(dir, ['--check', 'true'], () => scanTime(`${dir}/src`), ROUNDS);
    figure(`check's own time, 20000 files, sandbox ${sandbox}`, pawl / 1000, 's', {
      most: 0.5,
      detail: `one scan ${scan.toFixed(0)} ms; the first check ${first.toFixed(0)} ms`,
    });
  }
});
