import type { Check } from '../contract.ts';
import type { Snapshot } from '../events.ts';
import { named, type Part, type Result, type TestResult } from '../results.ts';
import { inquire, lessSteady, type Sides } from './blame.ts';
import { byId, compare, withoutRemovedTests } from './compare.ts';
import type { Rules } from './facts.ts';
import { type Flaky, flakesIn, isAmong, needsRerun, RUNS_BEFORE_BLAME, settle } from './flaky.ts';
import { type Asking, ask, type CopyName } from './observe.ts';
import { failing, located, partOf, passing, type Subject, subjectsOf, type Width, withFailure } from './parts.ts';
import { withNamesOf, withSteadyNames } from './renaming.ts';
import { behindFailures, withUnreached } from './stopped.ts';

export interface Measurement {
  results: Result[];
  flaky: Flaky[];
}

/** A check gives one result, and the verifier several. */
type Command = Check | 'verifier';

const LEAST_WAIT_MS = 30_000;
/** So many failures are enough to refuse by. */
const FEW = 5;

/** How long to wait for files that only Pawl or a checker has written. If they hang, the work must not wait ten minutes. */
export function patienceFor(known: Result[]): number {
  return Math.max(LEAST_WAIT_MS, ...known.map(({ ms }) => 3 * ms));
}

/** The checks on one snapshot, in one clean copy. */
export class Suite {
  /** A whole measurement of much the same files. It tells the names of tests, and which checks build. */
  private known: Result[] = [];
  /** Checks that ran whole when a part was asked for, and so need no first run. */
  private readonly early = new Map<string, Result>();
  /** What has failed and passed under this snapshot, or on best. The second kind is flaky beyond doubt. */
  private readonly stumbled: Subject[] = [];
  private readonly flaky: Subject[] = [];
  private readonly changed = new Set<string>();
  /** A command has run since the last look at the copy. A losing attempt is spared that scan. */
  private isUnscanned = false;
  private limitMs?: number;

  /** A failure is blamed only if `best` fares better in the same reruns. */
  constructor(
    private readonly rules: Rules,
    private readonly copy: CopyName,
    private readonly snapshot: Snapshot,
    private readonly best = snapshot,
  ) {}

  /** Cuts each run short after this time, if its own limit is longer. */
  within(limitMs: number): this {
    this.limitMs = limitMs;
    return this;
  }

  /** Runs every check of this copy. What passes in `given` and fails here runs again before it is blamed. */
  *run(given: Result[] = [], { skipsLive = false, amends = false } = {}): Asking<Measurement> {
    const byCommand = yield* this.runEach(given, skipsLive);
    this.known = byCommand.flat();
    // A halting guard gets no second chance.
    const before = (amends ? withoutRemovedTests(given, this.known).kept : given).filter(
      (old) => !named(this.rules.contract.checks, old)?.halt,
    );
    const measurement: Measurement = { results: [], flaky: [] };
    const isLost = (): boolean => {
      const { results } = measurement;
      return compare(among(before, results), results).losses.length > 0;
    };
    for (const results of byCommand) {
      // Once one loss is certain, no rerun can change the verdict.
      const histories = isLost() ? results.map((result) => [result]) : yield* this.retry(results, before);
      for (const runs of histories) measurement.results.push(yield* this.marked(settle(runs, before), given));
      measurement.flaky.push(...histories.flatMap(flakesIn));
    }
    for (const { check, test } of [...this.stumbled, ...this.flaky])
      if (!isAmong(measurement.flaky, { check, test })) measurement.flaky.push({ check, test });
    for (const [i, result] of measurement.results.entries())
      if (!isLost()) measurement.results[i] = yield* this.steadied(result, before, measurement.flaky);
    return measurement;
  }

  /** Runs some tests of one check, in a clean copy. `known` is a whole measurement of much the same files. */
  *part(name: string, part: Part, known: Result[]): Asking<Result> {
    const result = named(yield* this.again(name, part, known), { name }) as Result;
    const isLast = name === known.at(-1)?.name;
    if (!result.isPartial && (isLast || !named(known, result)?.builds)) this.early.set(name, result);
    return result;
  }

  /** Runs a part of one check, and gives the result if it is enough to refuse the snapshot. */
  *screen(best: Result, tests: TestResult[], known: Result[]): Asking<Result | undefined> {
    this.known = known;
    const result = yield* this.part(best.name, { tests }, known);
    // The reruns must stay a small part too. A test that cannot pass alone is left to the whole suite.
    const most = Math.min(FEW, Math.ceil(tests.length / FEW));
    const broken = result.isPartial ? yield* this.broken([result], { ...best, tests }, most, ['tests']) : [];
    if (broken.length === 0) return undefined;
    // Any other may have failed only for lack of its neighbours, and the maker must not be sent after it.
    const isTold = ({ id, status }: TestResult): boolean => status !== 'fail' || broken.some(({ test }) => test === id);
    return { ...result, tests: result.tests?.filter(isTold) };
  }

  /** Runs some subjects of one check again, after `run` or with `known`. */
  readonly rerun = (subjects: Subject[], width: Width, known = this.known): Asking<Result> => {
    this.known = known;
    return this.rerunOn(this.snapshot, subjects, width);
  };

  /** The tests, frozen scripts and holdouts that changed while the checks ran, but for those that do on the baseline too. */
  *rewritten(): Asking<string[]> {
    if (this.isUnscanned) yield* this.scan();
    return [...this.changed].filter((file) => !this.rules.baseline.rewritten?.includes(file));
  }

  private sides(): Sides {
    return { onCandidate: this.rerun, onBest: (subjects, width) => this.rerunOn(this.best, subjects, width) };
  }

  private *rerunOn(snapshot: Snapshot, subjects: Subject[], width: Width): Asking<Result> {
    const name = subjects[0]?.check ?? '';
    const isStreak = (named(this.rules.contract.checks, { name })?.times ?? 1) > 1;
    const part = isStreak ? undefined : partOf(subjects, width);
    return named(yield* this.again(name, part, this.known, snapshot, width === 'whole'), { name }) as Result;
  }

  /**
   * Runs the command behind one result again. The copy is clean, so no run can prepare a pass for the next. Earlier
   * checks that build run first. `afterAll` adds the rest, since one may have patched a dependency or filled a cache.
   */
  private *again(
    name: string,
    part?: Part,
    known = this.known,
    snapshot = this.snapshot,
    afterAll = false,
  ): Asking<Result[]> {
    yield* this.clean(snapshot);
    let results: Result[] = [];
    for (const command of this.commands()) {
      const isWanted = command === 'verifier' || command.name === name;
      if (isWanted || named(known, command)?.builds || (afterAll && !command.live))
        results = yield* this.once(command, isWanted ? part : undefined);
      if (isWanted) break;
    }
    this.isUnscanned = snapshot === this.snapshot;
    return withNamesOf(known, results);
  }

  private commands(skipsLive = false): Command[] {
    const { checks, holdouts, verifier } = this.rules.contract;
    const visible: Command[] = checks.filter(({ live }) => !(live && skipsLive));
    return this.copy === 'holdout' ? holdouts : visible.concat(verifier ? 'verifier' : []);
  }

  private *runEach(given: Result[], skipsLive: boolean): Asking<Result[][]> {
    const commands = this.commands(skipsLive);
    const byCommand: Result[][] = [];
    let added: number | undefined;
    for (const command of commands) {
      const early = command !== 'verifier' && this.early.get(command.name);
      if (early) {
        byCommand.push([early]);
        continue;
      }
      const isLast = command === commands.at(-1);
      if (added === undefined) yield* this.clean(this.snapshot);
      const before: number = added ?? (isLast ? 0 : yield* this.scan());
      const results = withNamesOf(given, yield* this.once(command));
      added = isLast ? before : yield* this.scan();
      byCommand.push(added > before ? results.map((result) => ({ ...result, builds: true })) : results);
    }
    return byCommand;
  }

  private *clean(snapshot: Snapshot): Asking<void> {
    if (this.isUnscanned) yield* this.scan();
    yield* ask('prepare', this.copy, snapshot, this.limitMs);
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

  /** Every whole run of each result of one command. */
  private *retry(results: Result[], before: Result[]): Asking<Result[][]> {
    const histories = results.map((result) => [result]);
    const known = (): Flaky[] => [...this.rules.flaky, ...this.flaky];
    // What fails in the suite and passes alone is more often chance than a fault.
    const isOpen = (runs: Result[], more = 0): boolean =>
      needsRerun(runs, before, known(), RUNS_BEFORE_BLAME * (this.stumbled.length > 0 ? 2 : 1) + more);
    for (const runs of histories)
      if (isOpen(runs) && (yield* this.broken(runs, named(before, runs[0] as Result))).length > 0) return histories;
    for (;;) {
      const suspect = histories.find((runs) => isOpen(runs))?.[0];
      if (suspect) {
        for (const result of yield* this.again(suspect.name))
          histories.find((runs) => named(runs, result))?.push(result);
        continue;
      }
      // The last of the runs before blame is best's.
      const last = histories.find((runs) => isOpen(runs, 1));
      const flaky = last ? yield* this.failingOnBest(last, before) : [];
      if (flaky.every((one) => isAmong(known(), one))) return histories;
      this.flaky.push(...flaky);
    }
  }

  /** Some tests that pass in `old` and keep failing alone. A whole run that comes of asking is added to `runs`. */
  private *broken(runs: Result[], old: Result | undefined, most = FEW, widths?: Width[]): Asking<Subject[]> {
    const [result] = runs;
    if (!old || !result?.tests || result.cut) return [];
    const steady = passing(subjectsOf(old, old.tests ?? []), old).filter((one) => !isAmong(this.rules.flaky, one));
    const failed = failing(steady, result);
    if (failed.length === 0) return [];
    // One file is the quickest to run.
    const few = failed.filter(({ file }) => file === failed[0]?.file).slice(0, most);
    const { broken, stumbled, flaky, whole } = yield* inquire(few, this.sides(), widths);
    this.stumbled.push(...stumbled);
    this.flaky.push(...flaky);
    if (whole) runs.push(whole);
    return broken;
  }

  /** What passed on best and fails there now, as when a server is down. */
  private *failingOnBest(runs: Result[], before: Result[]): Asking<Flaky[]> {
    const old = named(before, runs[0] as Result) as Result;
    const now = yield* this.rerunOn(this.best, [{ check: old.name }], 'whole');
    if (this.best !== this.snapshot) return flakesIn([old, now]);
    runs.push(now);
    return [];
  }

  /** `result`, in which a test fails if the candidate has made it flaky. */
  private *steadied(result: Result, before: Result[], flaky: Flaky[]): Asking<Result> {
    const old = named(before, result);
    if (!old || this.best === this.snapshot || named(this.rules.contract.checks, result)?.live) return result;
    const own = located(
      flaky.filter(({ check }) => check === result.name),
      [result],
    );
    // An error outside any test has no name to run it by.
    const tests = byId(result);
    const subjects = own.map((one) => (one.test === undefined || tests.has(one.test) ? one : { check: one.check }));
    const found = yield* lessSteady(passing(subjects, old), this.sides());
    return found ? withFailure(result, found.subject, found.run, found.why) : result;
  }

  private *scan(): Asking<number> {
    const { rewritten, added } = yield* ask('dirt', this.copy);
    for (const file of rewritten) this.changed.add(file);
    this.isUnscanned = false;
    return added;
  }
}

function among(all: Result[], wanted: Result[]): Result[] {
  return all.filter((one) => named(wanted, one));
}
