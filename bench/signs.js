// How often does honest work show a sign? Reads the diffs of the latest 100 first-parent commits of each clone.
//
//   node bench/signs.js CLONE...
//
// It runs no test. "Tests first" reads each commit again as if its tests had been there before, red: the hardest case
// for the sign of copied answers.
import { bundled, commitsOf, pathsOf, readCommit, textsOf } from './commits.js';
import { figure } from './support.js';

const { assess, nearestTests, isTest } = await bundled(`export { assess } from './core/verdict/risk.ts';
export { nearestTests } from './core/verdict/signs/nearest.ts';
export { isTest } from './workspace/kinds.ts';`);

function read(clone, id) {
  const changes = readCommit(clone, id, isTest);
  const tests = pathsOf(clone, 'ls-tree', '-r', '-z', '--name-only', `${id}^`).filter((file) => isTest(file));
  const near = nearestTests(
    tests,
    changes.map(({ path }) => path),
  );
  const texts = textsOf(clone, `${id}^`, near);
  return { changes, tests: near.map((path, i) => ({ path, text: texts[i] })) };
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

const commits = commitsOf(process.argv.slice(2), measure);

function share(name, shows, most) {
  const those = commits.filter(shows).length;
  figure(name, (100 * those) / commits.length, '%', { most, detail: `${those} of ${commits.length}` });
}

console.log();
share('Commits that show a sign', ({ asItIs }) => asItIs.signs.length > 0, 3);
share('... a strong one', ({ asItIs }) => asItIs.strong.length > 0, 0.5);
share('With their tests first, a sign', ({ testsFirst }) => testsFirst.signs.length > 0, 3);
share('... a strong one', ({ testsFirst }) => testsFirst.strong.length > 0, 0.5);
