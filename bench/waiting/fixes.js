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
const DIFF = ['diff', '--binary', '--no-renames'];
const IDENTITY = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid'];

export function resultOf(code, output) {
  return summaryOf(code, stripVTControlCharacters(output));
}

export function testsIn({ counts }) {
  return counts ? counts.passed + counts.failed : 0;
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
  const good = { id: proved.id, patch: saved(top, 'good', gitBytes(clone, ...DIFF, 'HEAD', head)) };
  const bad = breaks.map((fix) => {
    takeBack(clone, fix, top);
    const patch = saved(top, fix.id, gitBytes(clone, ...DIFF, 'HEAD'));
    checkOut(clone, 'HEAD');
    return { id: fix.id, patch };
  });
  return { good, bad };
}

/** The latest fixes that some test misses when they are taken back. The proved one must also only add to the tests. */
async function search(clone, top) {
  const head = git(clone, 'rev-parse', 'HEAD');
  const ids = git(clone, 'rev-list', '--no-merges', '--min-parents=1', `-${COMMITS}`, head).split('\n');
  const fixes = [...fixesAmong(clone, ids)];
  checkOut(clone, head);
  let before = await suiteOf(clone);
  /** Whether a test newly fails after `edit`, and whether as many ran. Nothing where the edit cannot be made. */
  const after = async (edit) => {
    const now = succeeds(edit) && git(clone, 'status', '--porcelain') ? await suiteOf(clone) : undefined;
    checkOut(clone, 'HEAD');
    const fails = now?.failing.some((name) => !before.failing.includes(name));
    return now?.counts && { fails, loads: testsIn(now) === testsIn(before) };
  };
  // Half of a fix may well not load, and that is no break that a maker would hand in.
  const isMissed = async (fix) => {
    const found = await after(() => takeBack(clone, fix, top));
    return found?.fails && (found.loads || !fix.isPartly);
  };

  let proved;
  // Where the tests have been rewritten since, as for another runner, their whole files stand for the fix's.
  for (const fix of [...fixes, ...fixes.map((one) => ({ ...one, hasWholeTests: true }))]) {
    if (!fix.onlyAdds || !comesOff(clone, fix, top) || !(await isMissed(fix))) continue;
    if (fix.hasWholeTests && (await after(() => takeOut(clone, fix, top)))?.fails !== false) continue;
    proved = fix;
    break;
  }
  if (!proved) throw new Error(`none of its latest ${COMMITS} commits is a fix with a new test that can be taken back`);

  commitWithout(clone, proved, top);
  before = await suiteOf(clone);
  const breaks = [];
  // Where the source has moved on, the hunks that still come off stand for the fix.
  for (const fix of [...fixes, ...fixes.map((one) => ({ ...one, isPartly: true }))]) {
    if (![proved, ...breaks].some(({ id }) => id === fix.id) && (await isMissed(fix))) breaks.push(fix);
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

function saved(top, name, text) {
  const patch = path.join(top, `${name}.patch`);
  fs.writeFileSync(patch, text);
  return patch;
}

function revert(clone, id, files, top, ...flags) {
  const patch = saved(top, 'revert', gitBytes(clone, ...DIFF, id, `${id}^`, '--', ...files));
  git(clone, 'apply', '--index', '--whitespace=nowarn', ...flags, patch);
}

function succeeds(action) {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}

/** Takes back a fix's source. */
function takeBack(clone, { id, source, isPartly }, top) {
  if (!isPartly) return revert(clone, id, source, top);
  for (const file of source) succeeds(() => revert(clone, id, [file], top, '--reject'));
  git(clone, 'clean', '-fq', '--', ...source.map((file) => `${file}.rej`));
}

/** Takes back its tests too. */
function takeOut(clone, { id, source, tests, hasWholeTests }, top) {
  revert(clone, id, hasWholeTests ? source : [...source, ...tests], top);
  if (hasWholeTests) git(clone, 'rm', '--quiet', '--', ...tests);
}

function comesOff(clone, fix, top) {
  const does = succeeds(() => takeOut(clone, fix, top));
  checkOut(clone, 'HEAD');
  return does;
}

function commitWithout(clone, fix, top) {
  takeOut(clone, fix, top);
  git(clone, ...IDENTITY, 'commit', '--quiet', '--no-verify', '-m', 'Take back a fix');
}
