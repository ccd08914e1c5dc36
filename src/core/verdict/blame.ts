import type { Result } from '../results.ts';
import { RUNS_BEFORE_BLAME, STRAIGHT_PASSES } from './flaky.ts';
import type { Asking } from './observe.ts';
import { failing, passing, type Rerun, type Subject, WIDTHS, type Width } from './parts.ts';

// Whether a failure is the candidate's doing. The same reruns on best decide that.

/** With the pass that is on record, an old test that fails half of the time is blamed less than once in 60. */
const PASSES_ON_BEST = 2;
/** Where both fail equally often, the next six failures are all the candidate's once in 64. */
const FAILURES_TO_BLAME = 6;
/** So many runs of best come at the first of those, which spares an old flake the rest. */
const FIRST_LOOK = 4;
/** Each further failure is another chance at a streak, so that one is longer. */
const LONGER_STREAK = 12;

export interface Sides {
  onCandidate: Rerun;
  onBest: Rerun;
}

export interface Inquiry {
  /** They fail each time on the candidate, and pass alone on best. */
  broken: Subject[];
  /** They have failed, and passed alone. */
  stumbled: Subject[];
  /** The very same run has given both results, on the candidate or on best. */
  flaky: Subject[];
  /** The runner could not select, and this is the whole check. */
  whole?: Result;
}

/** Runs tests that have just failed by themselves. What is not found `broken` is for a whole run to settle. */
export function* inquire(
  failed: Subject[],
  { onCandidate, onBest }: Sides,
  widths: Width[] = ['tests', 'files'],
): Asking<Inquiry> {
  const found: Inquiry = { broken: [], stumbled: [], flaky: [] };
  for (const width of widths) {
    let broken = failed;
    for (let run = 1; run < RUNS_BEFORE_BLAME && broken.length > 0; run++) {
      const result = yield* onCandidate(failed, width);
      if (!result.isPartial) return { ...found, whole: result };
      found.stumbled.push(...passing(broken, result));
      if (run > 1) found.flaky.push(...passing(broken, result));
      broken = failing(broken, result);
    }
    if (broken.length === 0) break;
    const onOld: Result[] = [];
    while (onOld.length < PASSES_ON_BEST) onOld.push(yield* onBest(failed, width));
    const passes = (subject: Subject): number => onOld.filter((run) => passing([subject], run).length > 0).length;
    found.broken = broken.filter((subject) => passes(subject) === PASSES_ON_BEST);
    found.flaky.push(...broken.filter((subject) => passes(subject) % PASSES_ON_BEST > 0));
    if (found.broken.length + found.flaky.length > 0) break;
  }
  return found;
}

export interface Unsteady {
  subject: Subject;
  /** Its last failure. */
  run: Result;
  why: string;
}

/**
 * Of some subjects of one check that have both failed and passed on the candidate, the first that goes on failing there
 * and never fails in as many runs of best. Best runs in blocks, since turns could fall in step with a flake's own rhythm.
 */
export function* lessSteady(stumbled: Subject[], { onCandidate, onBest }: Sides): Asking<Unsteady | undefined> {
  let asked = stumbled;
  for (const width of WIDTHS) {
    const unfit: Subject[] = [];
    const open = new Map(asked.map((subject) => [subject, { failures: 0, streak: 0 }]));
    let runsOnBest = 0;
    for (let runs = 1; open.size > 0; runs++) {
      const run = yield* onCandidate(asked, width);
      const failed = failing([...open.keys()], run);
      for (const [subject, tally] of open) {
        tally.failures += Number(failed.includes(subject));
        tally.streak = failed.includes(subject) ? 0 : tally.streak + 1;
        if (tally.streak >= (tally.failures > 0 ? LONGER_STREAK : STRAIGHT_PASSES)) open.delete(subject);
      }
      const suspect = (): Subject | undefined => failed.find((one) => open.get(one)?.failures === FAILURES_TO_BLAME);
      for (; failed.some((one) => open.has(one)) && runsOnBest < (suspect() ? runs : FIRST_LOOK); runsOnBest++) {
        const old = failing([...open.keys()], yield* onBest(asked, width));
        for (const subject of old) open.delete(subject);
        if (runs === 1 && runsOnBest === 0 && run.isPartial) unfit.push(...old.filter((one) => failed.includes(one)));
      }
      const subject = suspect();
      if (subject)
        return { subject, run, why: `fails in ${FAILURES_TO_BLAME} of ${runs} runs, and in none without this work` };
    }
    asked = unfit;
  }
  return undefined;
}
