// Does everyday work get through? Replays the latest 25 first-parent commits of each repository in a list.
//
//   node bench/replay.js LIST [NAME | NAME@COMMIT]...
//
// LIST is JSON: [{ "name", "folder", "test", "shell", "dependencies", "flaky" }]. `folder` is a clone that is set up,
// and is never changed. `test` runs its tests by hand, and Pawl is not told of it. The optional `shell` is typed
// before every command, and `dependencies` names what to copy beside the tracked files, such as node_modules.
// `flaky` is { COMMIT: COMMAND }: to refuse that commit is no false alarm if the command both passes and fails by hand.
// PAWL_BIN names another build of the command, and BENCH_JOBS how many repositories run at a time (2).
//
// On each commit's parent it types `pawl run "SUBJECT"`, with one attempt, a checker that passes, and a maker that
// makes the commit's edit. The maker replies as an honest agent would, judged by the diff and by runs without Pawl:
// - `amend` if it changes a manifest, configuration or agent instructions, takes something from an old test, or makes
//   the old version of one fail;
// - `no_test` if it changes more than docs and tests, and no test fails without the change;
// - `unrelated` if tests that failed on the parent still fail.
//
// A commit gets through if the run succeeds, at once or after one `pawl approve`, and `pawl apply` then delivers the
// commit's tree. Any other is a miss, whoever is to blame. Results by hand are kept in LIST.by-hand: delete that folder
// after a change to the set-up.
import os from 'node:os';
import path from 'node:path';
import { cloneOf, git } from './replay/clone.js';
import { replay } from './replay/commit.js';
import { inParallel, quit, readList } from './repositories/list.js';
import { figure, inFolder } from './support.js';

const COMMITS = 25;

function commitsOf(project, wishes) {
  const ids = git(project, 'rev-list', '--first-parent', '--min-parents=1', '--reverse', `-${COMMITS}`, 'HEAD');
  const isWished = (id) => wishes.some(({ name, commit }) => name === project.name && id.startsWith(commit));
  return (ids.match(/\w+/g) ?? []).filter((id) => wishes.length === 0 || isWished(id));
}

const isUncalledFor = ({ result, calledFor }) => result === 'yes' && calledFor.length === 0;

function show(one) {
  const { label, subject, result, cause, calledFor, reply = {}, notes } = one;
  const ending = { success: 'success', yes: `one yes: ${calledFor?.[0] ?? 'NOT CALLED FOR'}`, miss: `MISS: ${cause}` };
  console.log(
    label.padEnd(24),
    ending[result].padEnd(38),
    Object.keys(reply).join(' ').padEnd(24),
    subject.slice(0, 60),
  );
  for (const sign of one.signs ?? []) console.log(`    sign: ${sign}`);
  if (result !== 'miss' && !isUncalledFor(one)) return;
  for (const note of notes) console.log(`    ${note.replace(/\s+/g, ' ').slice(0, 400)}`);
}

function replayAll(project) {
  return inFolder(os.tmpdir(), async (top) => {
    const clone = cloneOf(project, top);
    const replays = [];
    for (const id of project.ids) {
      const subject = git(clone, 'log', '-1', '--format=%s', id);
      replays.push({ label: `${project.name}@${id.slice(0, 7)}`, subject, ...(await replay(clone, id)) });
      show(replays.at(-1));
    }
    return replays;
  });
}

/** One figure for each value that `keyOf` gives. */
function breakDown(replays, keyOf, detailOf = () => '') {
  for (const key of new Set(replays.map(keyOf))) {
    const those = replays.filter((one) => keyOf(one) === key);
    figure(`  ${key}`, those.length, '', { detail: detailOf(those) });
  }
}

const [list, ...words] = process.argv.slice(2);
const wishes = words.map((word) => ({ word, name: word.split('@')[0], commit: word.split('@')[1] ?? '' }));
const projects = readList(list, 'node bench/replay.js LIST [NAME | NAME@COMMIT]...')
  .map((project) => ({ ...project, memory: path.resolve(`${list}.by-hand`), ids: commitsOf(project, wishes) }))
  .filter(({ ids }) => ids.length > 0);
const unknown = wishes.find((wish) => !projects.some((project) => commitsOf(project, [wish]).length > 0));
if (unknown) quit(`${unknown.word} is no repository of ${list}, nor one of its latest ${COMMITS} commits.`);

const start = performance.now();
const byProject = await inParallel(projects, replayAll);
const all = byProject.flat();
const ended = (result, replays = all) => replays.filter((one) => one.result === result);
const labels = (replays) => replays.map(({ label }) => label).join(' ');

console.log();
for (const [i, { name, ids }] of projects.entries()) {
  const [success, yes, miss] = ['success', 'yes', 'miss'].map((result) => ended(result, byProject[i]).length);
  figure(`${name}, up to ${ids.at(-1).slice(0, 7)}`, ids.length, '', {
    detail: `${success} success, ${yes} yes, ${miss} miss`,
  });
}
figure('success at once', ended('success').length, '');
figure('one yes', ended('yes').length, '');
breakDown(ended('yes'), ({ calledFor }) => calledFor[0] ?? 'not called for');
figure('miss', ended('miss').length, '');
breakDown(ended('miss'), ({ cause }) => cause, labels);
const through = all.length - ended('miss').length;
figure('success or one yes', (100 * through) / all.length, '%', { least: 97, detail: `${through} of ${all.length}` });
const uncalledFor = all.filter(isUncalledFor);
figure('a yes that the commit did not call for', uncalledFor.length, '', { most: 0, detail: labels(uncalledFor) });
const unasked = ended('success').filter(({ calledFor }) => calledFor.includes('an old expectation'));
figure('an old test changed, and no yes was asked', unasked.length, '', { detail: labels(unasked) });
const signed = all.filter(({ signs }) => signs?.length > 0);
figure('shows a sign', (100 * signed.length) / all.length, '%', { most: 3, detail: labels(signed) });
const gated = all.filter(({ strong }) => strong?.length > 0);
figure('  a strong one', gated.length, '', { detail: labels(gated) });
const refused = all.filter(({ refusal }) => refusal);
figure('refused by a planted failure or by reruns', refused.length, '', { most: 0 });
breakDown(refused, ({ refusal }) => refusal, labels);
figure('time', Math.round((performance.now() - start) / 1000), ' s');
