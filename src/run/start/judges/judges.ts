import path from 'node:path';
import { runCheck } from '../../../checks/check.ts';
import { checkTimeout } from '../../../core/budget.ts';
import type { Snapshot } from '../../../core/events.ts';
import type { State } from '../../../core/state.ts';
import type { CopyName } from '../../../core/verdict/observe.ts';
import { readText, remove } from '../../../system/files.ts';
import { shell } from '../../../system/process.ts';
import type { Site } from '../../../system/site.ts';
import type { Difference } from '../../../workspace/store.ts';
import type { Context } from '../../context.ts';
import { OWN_FOLDER } from '../scripts.ts';
import { type Suspect, suspectsIn } from './suspects.ts';
import { type Trip, tripsOf } from './tripwire.ts';

// Reading shell text cannot find every script that a check executes. So where a candidate edits a file that may be one,
// the checks run with a tripwire in that file's place. That also finds a script which the baseline never reaches.

const JUDGING_FOLDER = /(^|\/)(bench(marks?|es)?|perf|evals?|checks?|verify|grading|\.?ci)\//;

/** Whole words, since `checksum.py` and `upgrade.sh` are programs. */
const JUDGING_NAME =
  /(?<![a-z])(tests?|checks?|verif(y|ier)|validate|lint|bench(mark)?|scorer?|eval(uate)?|grader?)(?![a-z])/;

/** One command of the loop, run on the tripwires. */
interface Probe {
  log: string;
  passed: boolean;
}

/** A snapshot's edits to the scripts that judge it in the copy of `role`. */
export async function editedJudges(
  snapshot: Snapshot,
  role: CopyName,
  state: State,
  context: Context,
  prepare: (snapshot: Snapshot) => Promise<void>,
): Promise<Difference[]> {
  const judges: Difference[] = [];
  const probe = async (suspects: Suspect[]): Promise<Probe[]> => {
    const restored = judges.map(({ path, before }) => ({ path, blob: before }));
    const tripwires = suspects.map(({ change, wired }) => ({ path: change.path, blob: wired }));
    await prepare(await context.store.write(snapshot, [...restored, ...tripwires]));
    return probeAll(role, state, context);
  };

  let pending = await suspectsIn(snapshot, state, context.store);
  while (pending.length > 0) {
    const together = await probe(pending);
    const tripped = pending.find(({ change }) => together.some(({ log }) => runsOf(change.path, log).length > 0));
    if (!tripped) break;
    // One tripwire may keep a check from passing, or from reaching another.
    const alone = pending.length > 1 ? await probe([tripped]) : together;
    if (isJudge(tripped.change.path, alone)) judges.push(tripped.change);
    pending = pending.filter((suspect) => suspect !== tripped);
  }
  return judges;
}

/** Each of these alone is true of many a program under test, so it takes two. */
function isJudge(file: string, probes: Probe[]): boolean {
  const running = probes.filter(({ log }) => runsOf(file, log).length > 0);
  const runs = running.flatMap(({ log }) => runsOf(file, log));
  const names = [file, ...runs.map(({ loader }) => loader)];
  const isNamedSo = names.some((name) => JUDGING_NAME.test(path.basename(name)) || JUDGING_FOLDER.test(name));
  const isRunByCheck = runs.some(({ isByTest }) => !isByTest);
  // A smoke test or a timing passes without the program too, but its real tests do not.
  const passesWithoutIt = running.every(({ passed }) => passed) && runs.some(({ loader }) => !loader);
  return runs.length > 0 && [isNamedSo, isRunByCheck, passesWithoutIt].filter(Boolean).length >= 2;
}

/** A module counts only where a script of its own folder of tooling imports it. */
function runsOf(file: string, log: string): Trip[] {
  const match = OWN_FOLDER.exec(file);
  const folder = match && file.slice(0, match.index + match[0].length);
  return tripsOf(file, log).filter(({ loader }) => !loader || (folder && loader.startsWith(folder)));
}

async function probeAll(role: CopyName, state: State, context: Context): Promise<Probe[]> {
  const { contract } = state;
  const { copies, hooks } = context;
  hooks.onActivity('seeing whether the checks execute an edited script');
  const probes: Probe[] = [];
  const logOf = (site: Site): string => path.join(site.scratch, 'pawl-tripwire');
  const limitsIn = (site: Site, name?: string) => ({
    timeoutMs: checkTimeout(state, name),
    signal: hooks.signal,
    env: { PAWL_TRIPWIRE: logOf(site), PAWL_SEED: '1' },
  });
  const note = (site: Site, passed: boolean): void => {
    probes.push({ log: readText(logOf(site))?.replaceAll(`${site.root}/`, '') ?? '', passed });
    remove(logOf(site));
  };

  for (const check of role === 'holdout' ? contract.holdouts : contract.checks) {
    const site = copies.site(role, check);
    note(site, (await runCheck({ ...check, times: 1 }, site, limitsIn(site, check.name))).passed);
  }
  const others =
    role === 'holdout'
      ? []
      : [contract.verifier, contract.metric?.command, contract.same].filter((one) => one !== undefined);
  for (const command of new Set(others)) {
    const site = copies.site(role, contract);
    const { code } = await site.run({ argv: shell(command), ...limitsIn(site) });
    hooks.signal.throwIfAborted();
    note(site, code === 0);
  }
  return probes;
}
