import { named, type Result, type TestResult } from '../results.ts';
import { compare } from './compare.ts';
import type { Facts } from './facts.ts';
import { type Asking, ask } from './observe.ts';
import { likeliest } from './related.ts';
import type { Scores } from './scores.ts';
import type { Suite } from './suite.ts';

/** With fewer tests than this, a single file is over before a part of it could save anything. */
const LEAST_IN_ONE_FILE = 30;
const MAX_LATELY = 5;

/**
 * Runs the tests that are likeliest to fail, and gives their results if those refuse the candidate. A failure that an
 * earlier attempt had too is left to the whole suite, since it may be the start of a stall.
 */
export function* refusalByPart(facts: Facts, best: Result[], suite: Suite): Asking<Scores | undefined> {
  const { rules, attempt, amends } = facts;
  const { checks } = rules.contract;
  const earlier = attempt?.earlier;
  // An amendment is told by all that it changes, and a halting guard must be seen to fail.
  if (!earlier || amends || attempt.reply.amend || checks.some(({ halt }) => halt)) return undefined;
  for (const old of best) {
    const check = named(checks, old);
    if (!check || check.live || check.times > 1) continue;
    const tests = yield* likelyTests(old, earlier, facts);
    const result = tests.length > 0 ? yield* suite.screen(old, tests, best) : undefined;
    if (!result || compare(best, [result]).losses.length === 0) continue;
    const scores = yield* ask('store', [result]);
    return earlier.some(({ signature }) => signature === scores.signature) ? undefined : scores;
  }
  return undefined;
}

/** The tests that failed lately, and those that name what changed. */
function* likelyTests({ name, tests = [] }: Result, earlier: Scores[], facts: Facts): Asking<TestResult[]> {
  const passing = tests.filter(({ status, file }) => status === 'pass' && file !== undefined);
  if (passing.length < LEAST_IN_ONE_FILE && passing.every(({ file }) => file === passing[0]?.file)) return [];
  const failed = new Set(named(earlier.at(-1)?.checks ?? [], { name })?.tests?.failing);
  const lately = passing.filter(({ id }) => failed.has(id)).slice(0, MAX_LATELY);
  return yield* likeliest(passing, { from: facts.best.snapshot, to: facts.candidate.snapshot }, lately);
}
