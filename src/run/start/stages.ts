import path from 'node:path';
import type { Check } from '../../core/contract.ts';
import type { Result } from '../../core/results.ts';
import { stagesOf } from '../../loop-file/stages.ts';

/** The checks, with each red chain of `&&` taken apart. Undefined where there is none. `tree` holds the files. */
export function inStages(checks: Check[], results: Result[], tree: string, dir: string): Check[] | undefined {
  const staged = checks.flatMap((check) => {
    const isRed = results.some(({ name, passed, cut }) => name === check.name && !passed && !cut);
    // A check of the user's must pass whole, so nothing stays hidden in it.
    const mayBeTolerated = check.role === 'guard' || check.found;
    if (!isRed || !mayBeTolerated || !isPlain(check) || check.stage !== undefined) return [check];
    const stages = stagesOf(check.run, path.join(tree, dir), tree);
    const [{ run: first = check.run } = {}, second] = stages;
    if (!second) return [first === check.run.trim() ? check : { ...check, run: first }];
    return stages.map(({ label, run }, stage) => {
      const isUnique = stages.filter((other) => other.label === label).length === 1;
      const name = `${check.name}/${label}${isUnique ? '' : ` ${stage + 1}`}`;
      return { ...check, name, run, stage };
    });
  });
  return staged.some((check) => !checks.includes(check)) ? staged : undefined;
}

/** Its command alone says whether it passes, so it means the same in parts. */
function isPlain({ fail, exit, report, sarif, times, live, halt, packages, isBuild }: Check): boolean {
  const hasRules = fail || sarif || live || halt || packages || isBuild;
  return !hasRules && exit.join() === '0' && report === 'auto' && times === 1;
}
