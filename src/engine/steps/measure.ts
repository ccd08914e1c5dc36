import { type Change, compare, describe, forgive } from '../../core/compare.ts';
import { disturbance } from '../../core/confirm.ts';
import type { Candidate, Event, Trial } from '../../core/events.ts';
import { amendsBest } from '../../core/lineage.ts';
import { named, type Result } from '../../core/results.ts';
import { meetsGoal } from '../../core/standing.ts';
import { attemptAt, type State } from '../../core/state.ts';
import { NoResult } from '../../oracle/command.ts';
import { namesOnlyTests } from '../../workspace/kinds.ts';
import type { Context } from '../context.ts';
import { editedJudges } from '../judges/judges.ts';
import { Measuring } from '../measuring.ts';
import { type Contest, Sampling } from '../sampling.ts';
import { SetupError } from '../supplier.ts';

interface Step {
  n: number;
  candidate: Candidate;
  screen: boolean;
}

/** Measures a candidate without its new tests, and compares it with best. */
export async function measure(step: Step, state: State, context: Context): Promise<Event> {
  const { n, candidate } = step;
  try {
    const judges = await editedJudges(candidate.bare, 'trial', state, context);
    if (judges.length > 0) return { type: 'trimmed', n, candidate: await context.sieve.freeze(candidate, judges) };
    return { type: 'measured', n, ...(await tryOut(step, state, context)) };
  } catch (error) {
    if (!(error instanceof SetupError || error instanceof NoResult)) throw error;
    const standing = context.evidence.putResults([]);
    const output = error instanceof NoResult ? context.evidence.put(error.output) : undefined;
    const trend = error instanceof NoResult ? 'invalid' : 'worse';
    return { type: 'measured', n, trial: { trend, summary: error.message, standing, output } };
  }
}

type Measured = Omit<Extract<Event, { type: 'measured' }>, 'type' | 'n'>;

async function tryOut({ n, candidate: { bare }, screen }: Step, state: State, context: Context): Promise<Measured> {
  const { evidence } = context;
  const { metric, checks, prove } = state.contract;
  const amends = amendsBest(state, n);
  const measuring = new Measuring(state, context, 'trial', bare);
  const all = evidence.results(state.best.standing).filter((result) => !(screen && named(checks, result)?.live));
  const { results, flaky } = await measuring.all(all, { skipsLive: screen, amends });
  const { kept: best, gone } = amends ? forgive(all, results) : { kept: all, gone: [] };
  const { gains, losses } = compare(best, results);
  const ends = (trend: Trial['trend'], summary: string): Measured => {
    const halts = losses.some(({ check }) => named(checks, { name: check })?.halt);
    return { flaky, trial: { trend, summary, halts, screen, standing: evidence.putResults(results) } };
  };
  if (losses.length > 0) return ends('worse', describe(losses, results));
  if (screen) return ends('same', 'nothing regressed');
  // Where tests are all that may change, an old one that begins to pass was disarmed by them.
  if (namesOnlyTests(state.contract.scope.edit) && !amends && disturbance(best, results, state.flaky).healed) {
    return ends('worse', 'its new tests change the result of an old one, which needs "amend"');
  }

  const { standing: toBeat } = state.best;
  const canWin = gains.length > 0 || metric || prove || (toBeat && meetsGoal(toBeat));
  const rewritten = canWin ? await measuring.rewritten() : [];
  const rival = attemptAt(state, state.best.attempt)?.candidate?.bare ?? state.baseline.snapshot;
  const contest = metric && (await new Sampling(metric, state, context).againstBest(bare, rival));
  const standing = evidence.putResults(results, contest && { samples: contest.candidate, met: false });
  const { trend, summary } = weigh(gains, results, contest);
  const trial = { trend, summary, standing, metric: contest?.trend, rewritten, gone };
  return { flaky, noise: contest?.noise, trial };
}

/** A worse metric outweighs any gain of the checks. */
function weigh(gains: Change[], results: Result[], contest?: Contest): Pick<Trial, 'trend' | 'summary'> {
  if (contest?.trend === 'worse') return { trend: 'worse', summary: contest.text };
  const told = [describe(gains, results), contest?.text, gains.length === 0 && stillOpen(results)].filter(Boolean);
  const trend = gains.length > 0 ? 'better' : (contest?.trend ?? 'same');
  return { trend, summary: told.join('; ') || 'every visible check still passes' };
}

function stillOpen(results: Result[]): string | undefined {
  const open = results.find((result) => result.role === 'check' && !result.passed);
  return open && `check "${open.name}" still fails (${open.why})`;
}
