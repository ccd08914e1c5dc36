import { named, type Result } from '../results.ts';
import { compare } from './compare.ts';
import type { Rules } from './facts.ts';
import { flakesBetween, unionOfPasses } from './flaky.ts';
import type { Asking, CopyName } from './observe.ts';
import { type Renaming, renamingsBetween, withNamesOf, withSteadyNames } from './renaming.ts';
import { type Measurement, Suite } from './suite.ts';

export interface BaselineMeasurement extends Measurement {
  renamings: Renaming[];
  rewritten: string[];
}

/**
 * Two measurements show what is flaky. Something counts as passing once it has passed in two clean copies. `inspect`
 * sees each measurement, and throws where the loop is not ready.
 */
export function* measureTwice(
  rules: Rules,
  [one, other]: [CopyName, CopyName],
  inspect: (results: Result[], copy: CopyName) => void,
): Asking<BaselineMeasurement> {
  function* once(known: Rules, copy: CopyName, before?: Result[]): Asking<Measurement & { rewritten: string[] }> {
    const suite = new Suite(known, copy, rules.baseline.snapshot);
    const measurement = yield* suite.run(before);
    inspect(measurement.results, copy);
    return { ...measurement, rewritten: yield* suite.rewritten() };
  }
  const a = yield* once(rules, one);
  const b = yield* once(rules, other);
  const rewritten = [...new Set([...a.rewritten, ...b.rewritten])];
  const again = withNamesOf(a.results, b.results);
  const renamings = renamingsBetween(a.results, again);
  const first = a.results.map((result) => withSteadyNames(result, renamings));
  const second = again.map((result) => withSteadyNames(result, renamings));
  const flaky = flakesBetween(first, second);
  const agree = compare(first, second).losses.length + compare(second, first).losses.length === 0;
  if (agree) return { results: first, flaky, renamings, rewritten };

  // Whatever passed in either must pass once more, with the reruns that any flaky test gets.
  const third = yield* once({ ...rules, flaky, renamings }, one, unionOfPasses(first, second));
  // A check with `times` hunts flakiness, so one failure stands.
  const failures = [...first, ...second].filter(({ times, passed }) => times && !passed);
  const results = third.results.map((result) => named(failures, result) ?? result);
  return { results, flaky: [...flaky, ...third.flaky], renamings, rewritten };
}
