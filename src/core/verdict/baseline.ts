import { named, type Result } from '../results.ts';
import { agree, byId, compare } from './compare.ts';
import type { Facts, Observed, Rules } from './facts.ts';
import { flakesBetween, unionOfPasses } from './flaky.ts';
import { type Asking, ask, type CopyName } from './observe.ts';
import { byCheck, failing, located, passing, type Subject, subjectsOf } from './parts.ts';
import { type Renaming, renamingsBetween, withNamesOf, withSteadyNames } from './renaming.ts';
import { isFailing } from './scores.ts';
import { type Measurement, Suite } from './suite.ts';

export interface BaselineMeasurement extends Measurement {
  renamings: Renaming[];
  rewritten: string[];
}

/** It sees each measurement, and throws where the loop is not ready. */
type Inspect = (results: Result[]) => void;

/**
 * Runs the checks once, and what fails in them again. `isTwice` runs them all again, as does a goal that seems met
 * already. Where the two runs disagree, something counts as passing once it has passed twice.
 */
export function* measureBaseline(
  rules: Rules,
  copy: CopyName,
  inspect: Inspect,
  isTwice = false,
): Asking<BaselineMeasurement> {
  const { snapshot } = rules.baseline;
  const suite = new Suite(rules, copy, snapshot);
  const { results } = yield* suite.run();
  inspect(results);
  const repeated =
    isTwice || seemsMet(results, rules) ? (yield* suite.run()).results : yield* withReruns(results, suite);
  inspect(repeated);
  const rewritten = yield* suite.rewritten();
  const again = withNamesOf(results, repeated);
  const renamings = renamingsBetween(results, again);
  const first = results.map((result) => withSteadyNames(result, renamings));
  const second = again.map((result) => withSteadyNames(result, renamings));
  const flaky = flakesBetween(first, second);
  if (agree(first, second)) return { results: first, flaky, renamings, rewritten };

  // Whatever passed in either must pass once more, with the reruns that any flaky test gets.
  const knowing = { ...rules, flaky, renamings: [...rules.renamings, ...renamings] };
  const third = yield* new Suite(knowing, copy, snapshot).run(unionOfPasses(first, second));
  inspect(third.results);
  // A check with `times` hunts flakiness, so one failure stands.
  const failures = [...first, ...second].filter(({ times, passed }) => times && !passed);
  const settled = third.results.map((result) => named(failures, result) ?? result);
  return { results: settled, flaky: [...flaky, ...third.flaky], renamings, rewritten };
}

/** No maker would start, so one lucky pass would end the run. */
function seemsMet(results: Result[], { contract }: Rules): boolean {
  const goals = results.filter(({ role }) => role === 'check');
  return goals.length > 0 && goals.every(({ passed }) => passed) && !contract.prove && !contract.metric;
}

/** Each red check by a second run, unless its failures fail alone too. */
function* withReruns(results: Result[], suite: Suite): Asking<Result[]> {
  const second: Result[] = [];
  for (const result of results) {
    const failed = subjectsOf(result, result.tests?.filter(isFailing) ?? []);
    const isSure = result.passed || result.times || (result.diagnostics && failed.length === 0);
    const subjects = failed.length > 0 ? failed : [{ check: result.name }];
    const alone = isSure ? result : yield* suite.rerun(subjects, 'tests');
    if (!alone.isPartial) second.push(alone);
    else second.push(failing(failed, alone).length === failed.length ? result : yield* suite.rerun(subjects, 'whole'));
  }
  return second;
}

/**
 * Measures the baseline anew, if a candidate's `results` differ from it in a way that its own files now do too. Names
 * that change on each run show no sooner, nor does a remembered result that is out of date.
 */
export function* remeasured({ rules, best, attempt }: Facts, results: Result[]): Asking<Observed | undefined> {
  const { baseline } = rules;
  if (!attempt || baseline.isRemeasured || best.snapshot !== baseline.snapshot || !baseline.scores) return undefined;
  const recorded = yield* ask('load', baseline.scores);
  const suite = new Suite(rules, 'trial', baseline.snapshot);
  for (const subjects of byCheck(doubted(recorded, results, baseline.remembered !== undefined))) {
    const old = named(recorded, { name: subjects[0]?.check ?? '' }) as Result;
    const was = passing(subjects, old);
    // What the work has broken need only pass alone, as for a part's refusal.
    const reported = byId(named(results, old));
    const isByName =
      was.length === subjects.length && subjects.every(({ test = '' }) => reported.get(test)?.status === 'fail');
    let now = yield* suite.rerun(subjects, isByName ? 'tests' : 'files', recorded);
    if (isByName && now.isPartial && passing(subjects, now).length < was.length)
      now = yield* suite.rerun(subjects, 'files', recorded);
    const is = passing(subjects, now);
    if (was.length !== is.length || was.some((one, i) => one !== is[i])) return yield* measuredAnew(rules);
  }
  return undefined;
}

export function* measuredAnew(rules: Rules): Asking<Observed> {
  const { results, flaky, renamings } = yield* measureBaseline(rules, 'trial', () => {}, true);
  if (rules.baseline.remembered !== undefined) yield* ask('unlearn', results);
  const { metric, proofs } = rules.baseline.scores ?? {};
  return { type: 'remeasured', scores: yield* ask('store', results, metric, proofs), flaky, renamings };
}

function doubted(recorded: Result[], results: Result[], isRemembered: boolean): Subject[] {
  const { gains, losses } = compare(recorded, results);
  const newcomers = results.flatMap((result) => {
    const known = byId(named(recorded, result));
    return result.tests?.filter(({ id, status }) => !known.has(id) && status !== 'error') ?? [];
  });
  const files = new Set(newcomers.map(({ file }) => file));
  const missing = losses.filter(({ kind, test }) => kind === 'missing' && test !== undefined);
  if (!isRemembered) return located(missing, recorded).filter(({ file }) => files.has(file));
  const changes = [...gains, ...losses].filter(({ check }) => named(results, { name: check }));
  const told = new Set(changes.flatMap(({ check, test }) => (test === undefined ? [] : check)));
  const wanted = changes.filter(({ check, test }) => test !== undefined || !told.has(check));
  const [there, here] = [located(wanted, recorded), located(wanted, results)];
  return there.map((subject, i) => ({ ...subject, file: subject.file ?? here[i]?.file }));
}

export function withNewBaseline<T extends Rules & Pick<Facts, 'best'>>(
  known: T,
  { scores, renamings }: Extract<Observed, { type: 'remeasured' }>,
): T {
  const wasStale = known.baseline.remembered !== undefined;
  return {
    ...known,
    baseline: { ...known.baseline, scores, remembered: undefined, isRemeasured: true, wasStale },
    best: { ...known.best, scores },
    renamings: [...known.renamings, ...renamings],
  };
}
