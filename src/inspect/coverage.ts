import { lastLines } from '../checks/command.ts';
import { named, type Result } from '../core/results.ts';
import { missedText } from '../core/verdict/planted.ts';
import { summarise } from '../core/verdict/scores.ts';
import { clip, some } from '../core/words.ts';
import { isCountable } from '../run/start/ready.ts';
import { PawlError } from '../system/errors.ts';
import type { Scrub } from '../system/secrets/places.ts';
import { present } from '../text/rows.ts';
import type { Checked } from '../views/check.ts';
import type { Judged } from './judging.ts';
import type { Sides } from './sides.ts';

const SHOWN_LINES = 6;
/** Their packages come from an environment that Pawl does not rebuild by itself. */
const NOT_INSTALLED =
  /(^|\/)(pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.txt|Pipfile(\.lock)?|(poetry|pdm|composer)\.lock)$/;

/** What ran, and what the verdict cannot speak for. Where nothing was tested, it throws: that is no `sound`. */
export function coverageOf(judged: Judged, { changes }: Sides, scrub: Scrub): Pick<Checked, 'checks' | 'notCovered'> {
  const { state, facts, effects, results } = judged;
  const { checks, setup } = state.contract;
  if (facts.trial?.trend === 'invalid') throw new PawlError(facts.trial.summary, 'See that it runs in your own shell.');
  // Once it is clipped, a key in a command is no longer known for one.
  const runOf = (result: Result): string => scrub(named(checks, result)?.run ?? result.name);
  const own = results.filter((result) => !named(checks, result)?.isBuild && !named(checks, result)?.packages);
  const blind = own.filter((result) => !isCountable(result) || result.tests?.length === 0);
  const isSilent = effects.broke.length + effects.gone.length === 0 && own.length > 0 && blind.length === own.length;
  if (isSilent && !checks.some(({ packages }) => packages?.some(({ test }) => test)))
    throw noTests(own[0] as Result, runOf(own[0] as Result));

  const whole = own.filter((result) => !result.tests && !result.diagnostics && result.passed);
  const ranOnBase = (result: Result): boolean => isCountable(named(judged.before, result) ?? result);
  const lacking = [...new Set(state.baseline.scores?.checks.flatMap((check) => check.lacking ?? []))];
  const unrun = own.filter((result) => state.baseline.hasTests && result.tests?.length && !ranOnBase(result));
  const unjudged = results.flatMap((result) => result.unjudged ?? []);
  const manifests = changes.filter(({ path }) => NOT_INSTALLED.test(path)).map(({ path }) => path);
  const { snapshot, withoutNewTests } = facts.candidate;
  const notCovered = present([
    snapshot !== withoutNewTests && !facts.confirmation && 'The new tests did not run, since old ones broke.',
    effects.broke.length === 0 && blind.length > 0 && `No test ran in: ${some(blind.map(runOf))}`,
    own.every(({ tests }) => !tests) && whole.length > 0 && `No single test can be seen in: ${some(whole.map(runOf))}`,
    unrun.length > 0 && `Nothing could be compared, since no test ran on the base in: ${some(unrun.map(runOf))}`,
    unjudged.length > 0 && `The change reaches packages whose tests can say nothing: ${some(unjudged)}`,
    missedText(facts.planting),
    lacking.length > 0 && `Tests fail or skip, and the copies lack ${some(lacking)}. To bring a file along: --carry`,
    !setup &&
      manifests.length > 0 &&
      `Both sides ran with the packages that you have now, though ${some(manifests)} changed.`,
  ]);
  const ran = results.map((result) => {
    const { passed, failed, skipped } = summarise(result).tests ?? {};
    const tests = passed === undefined ? undefined : { passed, failed: failed ?? 0, skipped: skipped ?? 0 };
    return { name: result.name, run: runOf(result), passed: result.passed, tests };
  });
  return { checks: ran, notCovered };
}

function noTests({ passed, output }: Result, run: string): PawlError {
  const how = passed ? 'found none' : 'fails with and without the change, and reports none';
  return new PawlError(
    `No tests ran: "${clip(run, 80)}" ${how}.`,
    [
      ...(passed ? [] : lastLines(output, SHOWN_LINES).map((line) => `  ${line}`)),
      'Name a command that runs some: pawl check --check "COMMAND"',
    ].join('\n'),
  );
}
