import type { Check } from '../contract.ts';
import type { Snapshot } from '../events.ts';
import { named, type Result } from '../results.ts';
import { compare, withoutRemovedTests } from './compare.ts';
import type { Rules } from './facts.ts';
import { type Flaky, flakesIn, needsRerun, settle } from './flaky.ts';
import { type Asking, ask, type CopyName } from './observe.ts';
import { withNamesOf, withSteadyNames } from './renaming.ts';
import { behindFailures, withUnreached } from './stopped.ts';

export interface Measurement {
  results: Result[];
  flaky: Flaky[];
}

/** A check gives one result, and the verifier several. */
type Command = Check | 'verifier';

interface FirstRun {
  command: Command;
  results: Result[];
  /** It left files in the copy, such as a build, that a later command may need. */
  builds: boolean;
}

/** The checks on one snapshot, in one clean copy. */
export class Suite {
  private readonly firsts: FirstRun[] = [];
  private readonly changed = new Set<string>();
  /** A command has run since the last look at the copy. A losing attempt is spared that scan. */
  private isUnscanned = false;

  constructor(
    private readonly rules: Rules,
    private readonly copy: CopyName,
    private readonly snapshot: Snapshot,
  ) {}

  /** Runs every check of this copy. What passes in `given` and fails here runs again before it is blamed. */
  *run(given: Result[] = [], { skipsLive = false, amends = false } = {}): Asking<Measurement> {
    yield* this.runEach(given, skipsLive);
    const firsts = this.firsts.flatMap(({ results }) => results);
    // A halting guard gets no second chance.
    const before = (amends ? withoutRemovedTests(given, firsts).kept : given).filter(
      (old) => !named(this.rules.contract.checks, old)?.halt,
    );
    const measurement: Measurement = { results: [], flaky: [] };
    let isLost = false;
    for (const { results } of this.firsts) {
      // Once one loss is certain, no rerun can change the verdict.
      const histories: Result[][] = isLost ? results.map((result) => [result]) : yield* this.retry(results, before);
      const earlier = before.filter((old) => named(results, old));
      const settled: Result[] = [];
      for (const runs of histories) settled.push(yield* this.marked(settle(runs, earlier), given));
      isLost ||= compare(earlier, settled).losses.length > 0;
      measurement.results.push(...settled);
      measurement.flaky.push(...histories.flatMap(flakesIn));
    }
    return measurement;
  }

  /** Runs the command behind one result again. The copy is clean, so no run can prepare a pass for the next. */
  *again(name: string): Asking<Result[]> {
    if (this.isUnscanned) yield* this.scan();
    yield* ask('prepare', this.copy, this.snapshot);
    let results: Result[] = [];
    for (const first of this.firsts) {
      const isWanted = named(first.results, { name }) !== undefined;
      if (isWanted || first.builds) results = withNamesOf(first.results, yield* this.once(first.command));
      if (isWanted) break;
    }
    return results;
  }

  /** The tests, frozen scripts and holdouts that changed while the checks ran, but for those that do on the baseline too. */
  *rewritten(): Asking<string[]> {
    if (this.isUnscanned) yield* this.scan();
    return [...this.changed].filter((file) => !this.rules.baseline.rewritten?.includes(file));
  }

  private *runEach(given: Result[], skipsLive: boolean): Asking<void> {
    const { checks, holdouts, verifier } = this.rules.contract;
    const visible: Command[] = checks.filter(({ live }) => !(live && skipsLive));
    const commands = this.copy === 'holdout' ? holdouts : visible.concat(verifier ? 'verifier' : []);
    if (commands.length === 0) return;
    yield* ask('prepare', this.copy, this.snapshot);
    let added = commands.length > 1 ? yield* this.scan() : 0;
    for (const command of commands) {
      const results = withNamesOf(given, yield* this.once(command));
      const before = added;
      if (command !== commands.at(-1)) added = yield* this.scan();
      this.firsts.push({ command, results, builds: added > before });
    }
  }

  private *once(command: Command): Asking<Result[]> {
    this.isUnscanned = true;
    if (command === 'verifier') return yield* ask('verifier', this.copy);
    return [withSteadyNames(yield* ask('check', this.copy, command), this.rules.renamings)];
  }

  /** To mend the failure at which a check stopped is no regression, though the next one then shows. */
  private *marked(result: Result, given: Result[]): Asking<Result> {
    const behind = behindFailures(named(given, result), result, this.rules);
    return behind.length > 0 ? withUnreached(result, behind, yield* ask('texts', this.snapshot)) : result;
  }

  /** Every run of each result of one command. */
  private *retry(results: Result[], before: Result[]): Asking<Result[][]> {
    const histories = results.map((result) => [result]);
    for (;;) {
      const suspect = histories.find((runs) => needsRerun(runs, before, this.rules.flaky))?.[0];
      if (!suspect) return histories;
      for (const result of yield* this.again(suspect.name)) histories.find((runs) => named(runs, result))?.push(result);
    }
  }

  private *scan(): Asking<number> {
    const { rewritten, added } = yield* ask('dirt', this.copy);
    for (const file of rewritten) this.changed.add(file);
    this.isUnscanned = false;
    return added;
  }
}
