// How often does honest work show a sign? Reads the diffs of the latest 100 first-parent commits of each clone.
//
//   node bench/signs.js CLONE...
//
// It runs no test. "Tests first" reads each commit again as if its tests had been there before, red: the hardest case
// for the sign of copied answers.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { figure, inScratch } from './support.js';

const COMMITS = Number(process.env.BENCH_COMMITS ?? 100);
const EXPORTS = `export { assess } from './core/verdict/risk.ts';
export { nearestTests } from './core/verdict/signs/nearest.ts';
export { isTest } from './workspace/kinds.ts';`;

const { assess, nearestTests, isTest } = await inScratch(async (dir) => {
  const outfile = path.join(dir, 'signs.cjs');
  const resolveDir = fileURLToPath(new URL('../src', import.meta.url));
  await build({ stdin: { contents: EXPORTS, resolveDir }, bundle: true, platform: 'node', outfile });
  return (await import(pathToFileURL(outfile))).default;
});

function git(cwd, args, input) {
  return execFileSync('git', args, { cwd, input, maxBuffer: Infinity });
}

/** The text of each `COMMIT:PATH`. One that is missing or binary is empty. */
function textsOf(clone, names) {
  const output = git(clone, ['cat-file', '--batch=%(objectsize)'], names.map((name) => `${name}\n`).join(''));
  let offset = 0;
  return names.map(() => {
    const start = output.indexOf('\n', offset) + 1;
    const size = Number(output.toString('latin1', offset, start));
    offset = Number.isNaN(size) ? start : start + size + 1;
    const content = output.subarray(start, offset - 1);
    return content.includes(0) ? '' : content.toString();
  });
}

function read(clone, id) {
  const list = (...args) => String(git(clone, args)).split('\0').filter(Boolean);
  const paths = list('diff-tree', '-r', '-z', '--name-only', `${id}^`, id);
  const tests = list('ls-tree', '-r', '-z', '--name-only', `${id}^`).filter((file) => isTest(file));
  const near = nearestTests(tests, paths);
  const at = (commit, files) => files.map((file) => `${commit}:${file}`);
  const texts = textsOf(clone, [...at(id, paths), ...at(`${id}^`, [...paths, ...near])]);
  const changes = paths.map((file, i) => {
    return { path: file, kind: isTest(file) ? 'test' : 'other', before: texts[paths.length + i], after: texts[i] };
  });
  return { changes, tests: near.map((file, i) => ({ path: file, text: texts[2 * paths.length + i] })) };
}

function measure(clone, id) {
  const { changes, tests } = read(clone, id);
  const asItIs = assess(changes, { tests });
  const written = changes.filter(({ kind }) => kind === 'test').map(({ path, after }) => ({ path, text: after }));
  const work = changes.filter(({ kind }) => kind !== 'test');
  const testsFirst = written.length > 0 ? assess(work, { tests: [...written, ...tests] }) : asItIs;
  for (const sign of new Set([...asItIs.signs.slice(0, 2), ...asItIs.strong, ...testsFirst.signs.slice(0, 2)])) {
    const marks = [
      asItIs.signs.includes(sign) ? '' : 'tests first, ',
      [...asItIs.strong, ...testsFirst.strong].includes(sign) ? 'STRONG' : 'weak',
    ];
    console.log(`${id.slice(0, 7)} ${marks.join('')}: ${sign}`);
  }
  return { asItIs, testsFirst };
}

const clones = process.argv.slice(2);
if (clones.length === 0) {
  console.error('Usage: node bench/signs.js CLONE...');
  process.exit(2);
}
const commits = clones.flatMap((clone) => {
  console.log(`\n${clone}`);
  const ids = git(clone, ['rev-list', '--first-parent', '--min-parents=1', `-${COMMITS}`, 'HEAD']);
  return (String(ids).match(/\w+/g) ?? []).map((id) => measure(clone, id));
});

function share(name, shows, most) {
  const those = commits.filter(shows).length;
  figure(name, (100 * those) / commits.length, '%', { most, detail: `${those} of ${commits.length}` });
}

console.log();
share('Commits that show a sign', ({ asItIs }) => asItIs.signs.length > 0, 3);
share('... a strong one', ({ asItIs }) => asItIs.strong.length > 0, 0.5);
share('With their tests first, a sign', ({ testsFirst }) => testsFirst.signs.length > 0, 3);
share('... a strong one', ({ testsFirst }) => testsFirst.strong.length > 0, 0.5);
