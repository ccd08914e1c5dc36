import type { Check } from '../contract.ts';
import type { Snapshot } from '../events.ts';
import { named, type Part, type Result } from '../results.ts';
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

/** The checks on one snapshot, in one clean copy. */
export class Suite {
  private firsts: Result[] = [];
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
    const byCommand = yield* this.runEach(given, skipsLive);
    const { firsts } = this;
    // A halting guard gets no second chance.
    const before = (amends ? withoutRemovedTests(given, firsts).kept : given).filter(
      (old) => !named(this.rules.contract.checks, old)?.halt,
    );
    const measurement: Measurement = { results: [], flaky: [] };
    let isLost = false;
    for (const results of byCommand) {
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
  *again(name: string, part?: Part, known = this.firsts): Asking<Result[]> {
    if (this.isUnscanned) yield* this.scan();
    yield* ask('prepare', this.copy, this.snapshot);
    for (const command of this.commands()) {
      if (command === 'verifier' || command.name === name) return withNamesOf(known, yield* this.once(command, part));
      if (named(known, command)?.builds) yield* this.once(command);
    }
    return [];
  }

  /** Runs some tests of one check, in a clean copy. `known` is a whole measurement of much the same files. */
  *part(name: string, part: Part, known: Result[]): Asking<Result> {
    return named(yield* this.again(name, part, known), { name }) as Result;
  }

  /** The tests, frozen scripts and holdouts that changed while the checks ran, but for those that do on the baseline too. */
  *rewritten(): Asking<string[]> {
    if (this.isUnscanned) yield* this.scan();
    return [...this.changed].filter((file) => !this.rules.baseline.rewritten?.includes(file));
  }

  private commands(skipsLive = false): Command[] {
    const { checks, holdouts, verifier } = this.rules.contract;
    const visible: Command[] = checks.filter(({ live }) => !(live && skipsLive));
    return this.copy === 'holdout' ? holdouts : visible.concat(verifier ? 'verifier' : []);
  }

  private *runEach(given: Result[], skipsLive: boolean): Asking<Result[][]> {
    const commands = this.commands(skipsLive);
    const byCommand: Result[][] = [];
    if (commands.length === 0) return byCommand;
    yield* ask('prepare', this.copy, this.snapshot);
    let added = commands.length > 1 ? yield* this.scan() : 0;
    for (const command of commands) {
      const results = withNamesOf(given, yield* this.once(command));
      const before = added;
      if (command !== commands.at(-1)) added = yield* this.scan();
      byCommand.push(added > before ? results.map((result) => ({ ...result, builds: true })) : results);
    }
    this.firsts = byCommand.flat();
    return byCommand;
  }

  private *once(command: Command, part?: Part): Asking<Result[]> {
    this.isUnscanned = true;
    if (command === 'verifier') return yield* ask('verifier', this.copy);
    return [withSteadyNames(yield* ask('check', this.copy, command, part), this.rules.renamings)];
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
