import type { Check, Contract } from '../core/contract.ts';
import { targetText, withUnit } from '../core/metric.ts';
import type { Scores } from '../core/verdict/scores.ts';
import { clip, some } from '../core/words.ts';
import { present } from '../text/rows.ts';

// What a preview says must hold for a success.

const WITHOUT_PROOF = 'it changes only docs or tests, or the maker says why no test can show it';

export function doneLines(contract: Contract, scores: Scores): string[] {
  const { checks, holdouts, verifier, metric, same, guessed, sentence, rubric } = contract;
  const found = checks.findLast(({ role }) => role === 'check');
  const least = metric?.minDelta ? `, in gains of at least ${withUnit(metric.minDelta, metric.unit)}` : '';
  return [
    // The stages of a command were found together, which is said once.
    ...[...checks, ...holdouts].map((check) => doneLine(check, guessed && check === found)),
    ...(verifier ? [verifierLine(verifier, scores)] : []),
    ...(metric ? [`${targetText(metric)}${least}`] : []),
    ...(same ? [`${clip(same, 120)} prints what it prints on the baseline`] : []),
    ...(rubric ? [`the checker finds that: ${clip(rubric, 300)}`] : []),
    ...(guessed && sentence ? ['or the maker says why those failures are unrelated, and shows its own work'] : []),
  ];
}

export function proofLines({ prove, sentence, checks }: Contract): string[] {
  return present([
    prove && checks.length > 0 && 'a new test fails without the work, and passes with it',
    prove && sentence && `${checks.length > 0 ? 'or' : 'no test command was found:'} ${WITHOUT_PROOF}`,
  ]);
}

function verifierLine(verifier: string, { checks }: Scores): string {
  const names = checks.filter(({ formats }) => formats?.includes('verifier')).map(({ name }) => name);
  return `${clip(verifier, 120)} says true for ${some(names, 6)}`;
}

function doneLine(check: Check, guessed: boolean): string {
  const { role, name, run, fail, exit, times, halt, packages } = check;
  if (packages) {
    const tested = packages.filter(({ test }) => test).map(({ dir }) => dir || 'the root');
    if (tested.length === 0) return `${name}: each package that the work adds, or gives tests, must pass`;
    return `${name}: each that the work changes, or that depends on one, gets no worse (${some(tested, 5)})`;
  }
  const line = run.trim().replace(/\s*\n\s*/g, ' ⏎ ');
  // A flag's check is named after its command, or the start of it.
  const isNamed = name !== run && !name.startsWith(`${clip(run, 36)} (`);
  const command = isNamed ? `${name}: ${clip(line, 120)}` : name === run ? line : clip(line, 120);
  const codes = exit.join() === '0' ? '' : ` with exit code ${exit.join(' or ')}`;
  const often = times > 1 ? ` ${times} times in a row` : '';
  const rule = fail ? `; FAIL is ${clip(JSON.stringify(fail), 100)}` : '';
  if (check.isBuild)
    return `${command} gets no worse (added by Pawl: it runs first in each copy, since the tests need it)`;
  if (role === 'guard') return `${command} gets no worse${halt ? ', or the run halts' : ''}${rule}`;
  const note = role === 'holdout' ? ' (a holdout)' : guessed ? ' (found by Pawl; name another with --check)' : '';
  return `${command} passes${often}${codes}${rule}${note}`;
}
