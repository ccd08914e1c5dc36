import { groupBy } from '../groups.ts';
import { named, type Result, type TestResult } from '../results.ts';
import { compare } from './compare.ts';
import type { Facts } from './facts.ts';
import { type Asking, ask } from './observe.ts';
import type { Scores } from './scores.ts';
import type { Suite } from './suite.ts';

/** Of a check's tests, the share that runs first. The likeliest file may hold more, up to the second share. */
const USUAL_SHARE = 0.1;
const LARGEST_SHARE = 0.5;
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
    const part = yield* likelyPart(old, earlier, facts);
    const result = part.tests.length > 0 ? yield* suite.screen(old, part, best) : undefined;
    if (!result || compare(best, [result]).losses.length === 0) continue;
    const scores = yield* ask('store', [result]);
    return earlier.some(({ signature }) => signature === scores.signature) ? undefined : scores;
  }
  return undefined;
}

/** The tests that failed lately, and the files that name or load what changed. */
function* likelyPart(
  { name, tests = [] }: Result,
  earlier: Scores[],
  { best, candidate }: Facts,
): Asking<{ tests: TestResult[]; wholeFiles: string[] }> {
  const passing = tests.filter(({ status, file }) => status === 'pass' && file !== undefined);
  const byFile = groupBy(passing, ({ file }) => file as string);
  if (byFile.size < 2) return { tests: [], wholeFiles: [] };
  const failed = new Set(named(earlier.at(-1)?.checks ?? [], { name })?.tests?.failing);
  const lately = passing.filter(({ id }) => failed.has(id)).slice(0, MAX_LATELY);
  const wholeFiles: string[] = [];
  let size = lately.length;
  for (const file of yield* ask('related', best.snapshot, candidate.snapshot, [...byFile.keys()])) {
    const more = byFile.get(file)?.length ?? 0;
    if (size + more > tests.length * (wholeFiles.length > 0 ? USUAL_SHARE : LARGEST_SHARE)) continue;
    size += more;
    wholeFiles.push(file);
  }
  return { tests: tests.filter((test) => lately.includes(test) || wholeFiles.includes(test.file ?? '')), wholeFiles };
}
