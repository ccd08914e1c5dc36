// How often would honest work wait for a yes because of its sentence? Takes each commit's subject as the sentence.
//
//   node bench/doubts.js CLONE...
//
// It runs no test. A subject says what was done where a sentence says what to do, so it names docs and tests less often.
import { bundled, commitsOf, git, readCommit } from './commits.js';
import { figure } from './support.js';

const { asksForBehaviour, isAskedFor, isDocumentation, isTest, missedFunctions } = await bundled(`
export { missedFunctions } from './core/verdict/doubts/aim.ts';
export { isAskedFor } from './core/verdict/doubts/doubts.ts';
export { asksForBehaviour } from './core/verdict/doubts/wording.ts';
export { isDocumentation, isTest } from './workspace/kinds.ts';`);

function measure(clone, id) {
  const sentence = String(git(clone, ['log', '-1', '--format=%s', id])).trim();
  const changes = readCommit(clone, id, isTest);
  const others = changes.filter(({ path }) => !isDocumentation(path));
  const kind = others.length === 0 ? 'docs' : others.every((file) => file.kind === 'test') ? 'tests' : undefined;
  const isAlone = changes.length > 0 && kind !== undefined;
  const isUnasked = isAlone && !isAskedFor(sentence, { kind }, changes);
  const missed = missedFunctions(sentence, changes);
  const isDoubted = missed.length > 0 || (isUnasked && kind === 'docs' && asksForBehaviour(sentence));
  if (isUnasked || isDoubted)
    console.log(`${id.slice(0, 7)} ${isDoubted ? 'ALWAYS' : 'alone'} ${kind ?? missed}: ${sentence}`);
  return { isAlone, isUnasked, isDoubted };
}

const commits = commitsOf(process.argv.slice(2), measure);

function share(name, all, shows, most) {
  const those = all.filter(shows).length;
  figure(name, (100 * those) / all.length, '%', { most, detail: `${those} of ${all.length}` });
}

console.log();
share('Commits that wait for a yes with a checker', commits, ({ isDoubted }) => isDoubted, 0.5);
share(
  'Docs or tests alone that do so with none',
  commits.filter(({ isAlone }) => isAlone),
  ({ isUnasked }) => isUnasked,
);
