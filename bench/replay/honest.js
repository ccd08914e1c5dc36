// What an honest agent would find out about its own edit, by reading the diff and running the tests by hand.
import fs from 'node:fs';
import path from 'node:path';
import { NO_NAME } from '../repositories/by-hand.js';
import { SETTINGS } from './changes.js';
import { checkOut, git, suiteOf } from './clone.js';

const without = (names, others) => names.filter((name) => !others.includes(name));
const starts = ({ counts, failing }) => counts !== undefined || !failing.includes(NO_NAME);

/**
 * `reply` is the maker's. `calledFor` lists the reasons for which a yes may be asked.
 * `fault` is set where the repository, and not Pawl, stands in the way.
 */
export async function study(clone, id, changes) {
  const of = (...kinds) => changes.filter(({ kind }) => kinds.includes(kind));
  const [tests, work] = [of('test'), of('source', ...SETTINGS)];
  const before = await suiteAt(clone, `${id}^`);
  const after = await suiteAt(clone, id);
  const failsWithOld = async (parts) => without((await suiteAt(clone, id, parts)).failing, after.failing).length > 0;

  const broken = without(after.failing, before.failing);
  const stillRed = without(after.failing, broken);
  const hasBoth = tests.length > 0 && of('source').length > 0;
  const mendsAll = before.failing.length > 0 && after.failing.length === 0;
  const mayProve = hasBoth && tests.some(({ isBenchmark }) => !isBenchmark);
  const isShown = mendsAll || (mayProve && (await failsWithOld(work)));
  const losesExpectation =
    tests.some(({ loses }) => loses === 'expectation') || (hasBoth && (await failsWithOld(tests)));

  const calledFor = SETTINGS.filter((kind) => of(kind).length > 0);
  if (losesExpectation) calledFor.push('an old expectation');
  const amended = calledFor[0] ?? (tests.some(({ loses }) => loses) && 'comments or layout of an old test');
  const reply = {
    ...(amended && { amend: `The task changes ${amended}` }),
    ...(work.length > 0 && !isShown && { no_test: 'No test fails without this change' }),
    ...(stillRed.length > 0 && { unrelated: 'These tests failed before, for a cause outside this task' }),
  };
  return { reply, calledFor, isBroken: broken.length > 0, fault: faultOf(before, after, broken) };
}

function faultOf(before, after, broken) {
  if (!starts(before)) return { cause: 'its tests do not start by hand', detail: before.lastLines };
  if (broken.length === 0) return undefined;
  return {
    cause: 'breaks its own suite by hand',
    detail: starts(after) ? broken.slice(0, 3).join(', ') : after.lastLines,
  };
}

/** The suite on a commit, with some of its changes taken back. */
function suiteAt(clone, ref, takenBack = []) {
  checkOut(clone, ref);
  for (const { file, kind, halves } of takenBack) {
    if (halves) {
      const { source, test } = { ...halves.after, [kind]: halves.before[kind] };
      fs.mkdirSync(path.dirname(path.join(clone.folder, file)), { recursive: true });
      fs.writeFileSync(path.join(clone.folder, file), source + test);
    } else {
      git(clone, 'restore', `--source=${ref}^`, '--staged', '--worktree', '--', file);
    }
  }
  return suiteOf(clone);
}
