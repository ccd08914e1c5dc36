import { named, type Result } from '../results.ts';
import { byId, compare } from './compare.ts';
import type { Rules } from './facts.ts';
import { isAmong, STRAIGHT_PASSES } from './flaky.ts';
import type { Asking } from './observe.ts';
import { byCheck, failing, located, passing, type Rerun, type Subject, subjectsOf, WIDTHS } from './parts.ts';
import { isFailing } from './scores.ts';

/** To fail alone gets a test another try, with its file or the suite. These passes make up for that. */
const EXTRA_PASSES = 2;

/** A subject that did not keep passing, and the run that showed it. */
export interface Slip {
  subject: Subject;
  run: Result;
}

/** Runs what has just passed in a fresh copy until it has `STRAIGHT_PASSES`, or fails. */
export function* slipsOf(gains: Subject[], rerun: Rerun, { contract }: Rules): Asking<Slip[]> {
  const slips: Slip[] = [];
  for (let asked of byCheck(gains)) {
    const followsAnother = asked[0]?.check !== contract.checks[0]?.name;
    let selects = true;
    for (const width of WIDTHS) {
      if (width === 'files' && !selects) continue;
      let open = asked;
      let unfit: Subject[] = [];
      const wanted = STRAIGHT_PASSES + (width === 'tests' ? 0 : EXTRA_PASSES);
      for (let passes = 1; passes < wanted && open.length > 0; ) {
        const run = yield* rerun(asked, width);
        selects = Boolean(run.isPartial);
        const isFirstAlone = passes === 1 && (selects || (followsAnother && width !== 'whole'));
        const lost = isFirstAlone ? without(open, passing(open, run)) : failing(open, run);
        if (isFirstAlone) unfit = lost;
        else slips.push(...lost.map((subject) => ({ subject, run })));
        open = without(open, lost);
        passes += run.times ?? 1;
      }
      asked = unfit;
    }
  }
  return slips;
}

/** What passes in `now` and did not on best, where it is code of the candidate's that makes it so. */
export function gainsToRepeat(best: Result[], now: Result[], { contract, flaky }: Rules): Subject[] {
  const gains = compare(best, now).gains.filter(({ text }) => !text);
  const told = new Set(gains.flatMap(({ check, test }) => (test === undefined ? [] : check)));
  const wanted = gains.filter((gain) => {
    if (gain.test === undefined && told.has(gain.check)) return false;
    const [check, old] = [named(contract.checks, { name: gain.check }), named(best, { name: gain.check })];
    // A compiler or a linter tosses no coin, and a live check is about the world.
    const wasLint = old?.diagnostics !== undefined && !old.tests?.some(isFailing);
    return (check?.times ?? 1) < STRAIGHT_PASSES && (isAmong(flaky, gain) || !(wasLint || check?.live));
  });
  return located(wanted, now);
}

/** The passing tests that only `withThem` has. */
export function newTestsIn(withThem: Result[], withoutThem: Result[], { contract }: Rules): Subject[] {
  return withThem.flatMap((result) => {
    const old = byId(named(withoutThem, result));
    const added = result.tests?.filter(({ id, status }) => status === 'pass' && !old.has(id)) ?? [];
    return named(contract.checks, result)?.live ? [] : subjectsOf(result, added);
  });
}

/** The tests, or whole checks, that go by these names. */
export function subjectsNamed(names: string[], results: Result[]): Subject[] {
  const wanted = new Set(names);
  return results.flatMap((result) => {
    const tests = result.tests?.filter(({ id }) => wanted.has(id));
    return tests ? subjectsOf(result, tests) : wanted.has(result.name) ? { check: result.name } : [];
  });
}

function without(subjects: Subject[], others: Subject[]): Subject[] {
  const gone = new Set(others);
  return subjects.filter((subject) => !gone.has(subject));
}
