import type { Candidate, Dropped, Trial } from '../events.ts';
import { named, type Result } from '../results.ts';
import { remeasured } from './baseline.ts';
import { type Change, compare, describe, withoutRemovedTests } from './compare.ts';
import type { Facts, Observed } from './facts.ts';
import { refusalByPart } from './likely.ts';
import { type Asking, ask, type Edit, unmeasured } from './observe.ts';
import { mayLeaveRed } from './red.ts';
import { disturbance } from './reproduced.ts';
import { sameness } from './same.ts';
import { againstBest, type Contest } from './sampling.ts';
import { meetsGoal, openChecks, type Scores } from './scores.ts';
import { Suite } from './suite.ts';

type Measured = Omit<Extract<Observed, { type: 'measured' }>, 'type' | 'n'>;

/** Measures a candidate without its new tests, and compares it with best. */
export function* measure(facts: Facts, n: number): Asking<Observed> {
  const { candidate, attempt } = facts;
  try {
    const scripts = attempt ? yield* ask('scripts', 'trial', candidate.withoutNewTests) : [];
    if (scripts.length === 0) {
      const found = yield* withOrWithoutAmending(facts);
      const { scores, isPartial } = found.trial;
      const anew = isPartial ? undefined : yield* remeasured(facts, yield* ask('load', scores));
      return anew ?? { type: 'measured', n, ...found };
    }
    const trimmed = yield* drop(candidate, scripts, { kind: 'frozen', why: 'a script that a check executes' });
    const withoutNewTests = yield* ask('write', candidate.withoutNewTests, scripts, 'before');
    return { type: 'trimmed', n, candidate: { ...trimmed, withoutNewTests } };
  } catch (error) {
    const { lacks, message: summary, output } = unmeasured(error);
    const scores = yield* ask('store', []);
    if (lacks === 'setup') return { type: 'measured', n, trial: { trend: 'worse', summary, scores } };
    const trial = { trend: 'invalid', summary, scores, output: yield* ask('storeText', output ?? '') } as const;
    return { type: 'measured', n, trial };
  }
}

/** Takes edits back out of a candidate's snapshot, and notes why. */
export function* drop(candidate: Candidate, edits: Edit[], reason: Omit<Dropped, 'path'>): Asking<Candidate> {
  const dropped = [...candidate.dropped, ...edits.map(({ path }) => ({ path, ...reason }))];
  return { ...candidate, snapshot: yield* ask('write', candidate.snapshot, edits, 'before'), dropped };
}

/**
 * A candidate whose `amend` no file's text has called for, with its tests measured as they are. Undefined where the
 * maker has not asked for that. If it has changed no test file, its source has taken the tests away.
 */
export function* asAmendment({ candidate, attempt, best }: Facts): Asking<Candidate | undefined> {
  if (!attempt?.reply.amend || candidate.amended) return undefined;
  const beside = (yield* ask('edits', attempt.testBase, candidate.snapshot)).map(({ path }) => path);
  const paths = [...new Set([...(candidate.extended ?? []), ...beside])];
  const amended = paths.length > 0 ? paths : (yield* ask('texts', candidate.snapshot)).map(({ path }) => path);
  return candidate.snapshot === best.snapshot
    ? undefined
    : { ...candidate, withoutNewTests: candidate.snapshot, amended };
}

/** An addition is an amendment only if the old version fails, as where a golden file grew. */
function* withOrWithoutAmending(facts: Facts): Asking<Measured> {
  const plain = yield* compareWithBest(facts);
  const { trend, scores } = plain.trial;
  const isShort = trend === 'worse' || (facts.candidate.extended && openChecks(scores).length > 0);
  const candidate = isShort && !plain.trial.halts && (yield* asAmendment(facts));
  if (!candidate || !(facts.candidate.hasTests || (yield* onlyLosesTests(facts, scores)))) return plain;

  const amending = yield* compareWithBest({ ...facts, candidate, amends: true });
  const { gains } = compare(yield* ask('load', scores), yield* ask('load', amending.trial.scores));
  const helps = amending.trial.trend !== 'worse' && (trend === 'worse' || gains.length > 0);
  return helps ? { ...amending, candidate } : plain;
}

function* onlyLosesTests({ best }: Facts, scores: Scores): Asking<boolean> {
  const { losses } = compare(yield* ask('load', best.scores), yield* ask('load', scores));
  return losses.length > 0 && losses.every(({ kind }) => kind !== 'fails');
}

function* compareWithBest(facts: Facts): Asking<Measured> {
  const { rules, candidate, attempt, amends, skipsLive: screen } = facts;
  const { metric, checks, prove } = rules.contract;
  const toBeat = facts.best.scores;
  const suite = new Suite(rules, 'trial', candidate.withoutNewTests, facts.best.snapshot);
  const all = (yield* ask('load', toBeat)).filter((result) => !(screen && named(checks, result)?.live));
  const part = yield* refusalByPart(facts, all, suite);
  if (part) {
    const results = yield* ask('load', part);
    const summary = `${describe(compare(all, results).losses, results)} (only a part of the suite ran)`;
    return { trial: { trend: 'worse', summary, isPartial: true, screen, scores: part } };
  }
  const { results, flaky } = yield* suite.run(all, facts);
  const { kept: best, gone } = amends ? withoutRemovedTests(all, results) : { kept: all, gone: [] };
  const { gains, losses } = compare(best, results);
  function* ends(trend: Trial['trend'], summary: string): Asking<Measured> {
    const halts = losses.some(({ check }) => named(checks, { name: check })?.halt);
    return { flaky, trial: { trend, summary, halts, screen, scores: yield* ask('store', results) } };
  }
  // An old test that a task has amended, with the source as it was, is a red test like a new one.
  const isRedFirst = amends && candidate.isTests && mayLeaveRed(facts, results);
  if (losses.length > 0 && !isRedFirst) return yield* ends('worse', describe(losses, results));
  const { same, objection } = yield* sameness(facts);
  if (objection) return { flaky, trial: { ...objection, same, screen, scores: yield* ask('store', results) } };
  if (screen) return yield* ends('same', 'nothing regressed');
  // Where tests are all that may change, an old one that begins to pass was disarmed by them.
  if (attempt && !amends && disturbance(best, results, rules.flaky).healed && (yield* ask('editsOnlyTests'))) {
    return yield* ends('worse', 'its new tests change the result of an old one, which needs "amend"');
  }

  const canWin = attempt && (gains.length > 0 || metric || prove || meetsGoal(toBeat));
  const rewritten = canWin ? yield* suite.rewritten() : [];
  const contest = metric && toBeat && (yield* againstBest(metric, facts));
  const scores = yield* ask('store', results, contest && { samples: contest.candidate, met: false });
  const trial = { ...weigh(gains, results, contest), scores, metric: contest?.trend, rewritten, gone, same };
  return { flaky, noise: contest?.noise, trial };
}

/** A worse metric outweighs any gain of the checks. */
function weigh(gains: Change[], results: Result[], contest?: Contest): Pick<Trial, 'trend' | 'summary'> {
  if (contest?.trend === 'worse') return { trend: 'worse', summary: contest.text };
  const open = gains.length === 0 && results.find((result) => result.role === 'check' && !result.passed);
  const told = [describe(gains, results), contest?.text, open && `check "${open.name}" still fails (${open.why})`];
  const trend = gains.length > 0 ? 'better' : (contest?.trend ?? 'same');
  return { trend, summary: told.filter(Boolean).join('; ') || 'every visible check still passes' };
}
