// Finds real fixes in a repository's history, and makes a maker's turns of them.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { changesOf } from '../replay/changes.js';
import { checkOut, git, gitBytes } from '../replay/clone.js';
import { summaryOf } from '../repositories/by-hand.js';
import { type } from '../repositories/list.js';

const BREAKS = 3;
const COMMITS = 400;
const IDENTITY = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid'];

export function resultOf(code, output) {
  return summaryOf(code, stripVTControlCharacters(output));
}

export async function suiteOf(clone) {
  const { code, output } = await type(clone, clone.test);
  return resultOf(code, output);
}

/** Leaves the clone at a commit that lacks one fix. Gives patches: `good` is that fix, and each of `bad` takes back another. */
export async function turnsOf(clone, top) {
  const head = git(clone, 'rev-parse', 'HEAD');
  const key = createHash('sha256').update(JSON.stringify([head, clone.shell, clone.test]));
  const file = path.join(clone.memory ?? top, `${clone.name}-fixes-${key.digest('hex').slice(0, 16)}`);
  const { proved, breaks } = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : await search(clone, top);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify({ proved, breaks }));

  checkOut(clone, head);
  commitWithout(clone, proved, top);
  return {
    good: {
      id: proved.id,
      patch: patchOf(clone, top, `${proved.id}^`, proved.id, [...proved.source, ...proved.tests]),
    },
    bad: breaks.map(({ id, source }) => ({ id, patch: patchOf(clone, top, id, `${id}^`, source) })),
  };
}

/** The latest fixes that some test misses when they are taken back. The proved one must also only add to the tests. */
async function search(clone, top) {
  const head = git(clone, 'rev-parse', 'HEAD');
  const ids = git(clone, 'rev-list', '--no-merges', '--min-parents=1', `-${COMMITS}`, head).split('\n');
  checkOut(clone, head);
  const before = await suiteOf(clone);
  const isMissed = async (fix) => {
    takeBack(clone, fix.id, fix.source, top);
    const { counts, failing } = await suiteOf(clone);
    checkOut(clone, 'HEAD');
    return counts !== undefined && failing.some((name) => !before.failing.includes(name));
  };

  let proved;
  for (const fix of fixesAmong(clone, ids)) {
    if (!fix.onlyAdds || !comesOff(clone, fix.id, [...fix.source, ...fix.tests], top) || !(await isMissed(fix)))
      continue;
    proved = fix;
    break;
  }
  if (!proved) throw new Error(`none of its latest ${COMMITS} commits is a fix with a new test that can be taken back`);

  commitWithout(clone, proved, top);
  const breaks = [];
  for (const fix of fixesAmong(clone, ids)) {
    if (fix.id !== proved.id && comesOff(clone, fix.id, fix.source, top) && (await isMissed(fix))) breaks.push(fix);
    if (breaks.length === BREAKS) return { proved, breaks };
  }
  throw new Error(`only ${breaks.length + 1} of its latest ${COMMITS} commits are fixes that can be taken back`);
}

/** Commits that change source and tests, and nothing else but docs. */
function* fixesAmong(clone, ids) {
  for (const id of ids) {
    const changes = changesOf(clone, id).filter(({ kind }) => kind !== 'docs');
    const [source, tests] = ['source', 'test'].map((wanted) =>
      changes.filter(({ kind, halves }) => kind === wanted && !halves).map(({ file }) => file),
    );
    if (source.length > 0 && tests.length > 0 && source.length + tests.length === changes.length)
      yield { id, source, tests, onlyAdds: changes.every(({ loses }) => !loses) };
  }
}

function patchOf(clone, top, from, to, files) {
  const patch = path.join(top, `${to}.patch`);
  fs.writeFileSync(patch, gitBytes(clone, 'diff', '--binary', '--no-renames', from, to, '--', ...files));
  return patch;
}

function takeBack(clone, id, files, top, ...flags) {
  git(clone, 'apply', '--index', '--whitespace=nowarn', ...flags, patchOf(clone, top, id, `${id}^`, files));
}

function comesOff(clone, id, files, top) {
  try {
    takeBack(clone, id, files, top, '--check');
    return true;
  } catch {
    return false;
  }
}

function commitWithout(clone, { id, source, tests }, top) {
  takeBack(clone, id, [...source, ...tests], top);
  git(clone, ...IDENTITY, 'commit', '--quiet', '--no-verify', '-m', 'Take back a fix');
}
