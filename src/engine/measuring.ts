import { randomInt } from 'node:crypto';
import { checkTimeout } from '../core/budget.ts';
import { compare, forgive } from '../core/compare.ts';
import type { Check } from '../core/contract.ts';
import type { Snapshot } from '../core/events.ts';
import { type Flaky, flickers, needsRerun, settle } from '../core/flaky.ts';
import { withSteadyNames } from '../core/renaming.ts';
import { named, type Result } from '../core/results.ts';
import type { State } from '../core/state.ts';
import { runCheck } from '../oracle/check.ts';
import { diskFull } from '../system/errors.ts';
import { isNearlyFull } from '../system/files.ts';
import { stampHidden } from '../workspace/hidden.ts';
import { isTestCode } from '../workspace/kinds.ts';
import type { Context } from './context.ts';
import { verify } from './verifying.ts';

/** The copies in which the oracle runs. */
export type Judge = 'trial' | 'confirm' | 'holdout';

export interface Measurement {
  results: Result[];
  flaky: Flaky[];
}

/** A check, which gives one result, or the verifier, which gives several. */
type Command = () => Promise<Result[]>;

interface FirstRun {
  command: Command;
  results: Result[];
  /** It left files in the copy, such as a build, that a later command may need. */
  builds: boolean;
}

/** One snapshot in one clean copy. */
export class Measuring {
  private readonly state: State;
  private readonly context: Context;
  private readonly role: Judge;
  private readonly snapshot: Snapshot;
  private readonly firsts: FirstRun[] = [];
  private readonly disturbed = new Set<string>();
  private stamps = new Map<string, number>();
  /** A command has run since the last survey. A losing attempt is spared that scan. */
  private isUnsurveyed = false;

  constructor(state: State, context: Context, role: Judge, snapshot: Snapshot) {
    this.state = state;
    this.context = context;
    this.role = role;
    this.snapshot = snapshot;
  }

  /** Runs every check of this copy. What passes in `before` and fails here runs again before it is blamed. */
  async all(given: Result[] = [], { skipsLive = false, amends = false } = {}): Promise<Measurement> {
    await this.runEach(skipsLive);
    const firsts = this.firsts.flatMap(({ results }) => results);
    // A halting guard gets no second chance.
    const before = (amends ? forgive(given, firsts).kept : given).filter(
      (old) => !named(this.state.contract.checks, old)?.halt,
    );
    const measurement: Measurement = { results: [], flaky: [] };
    let isLost = false;
    for (const { results } of this.firsts) {
      // Once one loss is certain, no rerun can change the verdict.
      const histories: Result[][] = isLost ? results.map((result) => [result]) : await this.retry(results, before);
      const earlier = before.filter((old) => named(results, old));
      const settled = histories.map((runs) => settle(runs, earlier));
      isLost ||= compare(earlier, settled).losses.length > 0;
      measurement.results.push(...settled);
      measurement.flaky.push(...histories.flatMap(flickers));
    }

    // A check that failed for lack of room says nothing about the work.
    if (isNearlyFull(this.context.slot.dir)) throw diskFull();
    return measurement;
  }

  /** After `all`, runs the command behind one result again. The copy is clean, so no run can prepare a pass for the next. */
  async again(name: string): Promise<Result[]> {
    if (this.isUnsurveyed) await this.survey();
    await this.clean();
    let results: Result[] = [];
    for (const first of this.firsts) {
      const isWanted = named(first.results, { name }) !== undefined;
      if (isWanted || first.builds) results = await first.command();
      if (isWanted) break;
    }
    this.isUnsurveyed = true;
    return results;
  }

  /** The tests, frozen scripts and holdouts that changed while the checks ran, but for those that do on the baseline too. */
  async rewritten(): Promise<string[]> {
    if (this.isUnsurveyed) await this.survey();
    const { contract, baseline } = this.state;
    const judges = (file: string): boolean =>
      this.context.sieve.isTest(file) || contract.scope.frozen.includes(file) || this.stamps.has(file);
    return [...this.disturbed].filter((file) => judges(file) && !baseline.rewritten?.includes(file));
  }

  /** Makes the copy hold the snapshot and nothing that an earlier command left. */
  async clean(): Promise<void> {
    const { supplier, copies, hidden, hooks } = this.context;
    const supplies = await supplier.suppliesFor(this.snapshot);
    hooks.onActivity('preparing a clean copy');
    await copies.prepare(this.role, this.snapshot, this.role === 'holdout' ? [...supplies, ...hidden] : supplies);
    this.stamps = this.stampsNow();
  }

  async check(check: Check): Promise<Result> {
    const { copies, hooks, scrub } = this.context;
    hooks.onActivity(`${this.role === 'confirm' ? 'confirming' : 'measuring'}: ${check.name}`);
    const limits = { timeoutMs: checkTimeout(this.state, check.name), signal: hooks.signal };
    const result = await runCheck(check, copies.site(this.role, check), limits);
    return withSteadyNames(scrub(result), this.state.renamings);
  }

  private commands(skipsLive: boolean): Command[] {
    const { state, context, role } = this;
    const { checks, holdouts, verifier } = state.contract;
    const wanted = role === 'holdout' ? holdouts : checks.filter(({ live }) => !(live && skipsLive));
    const commands = wanted.map((check) => async () => [await this.check(check)]);
    if (!verifier || role === 'holdout') return commands;
    return [...commands, async () => (await verify(verifier, freshSeed(), role, state, context)).results];
  }

  private async runEach(skipsLive: boolean): Promise<void> {
    const commands = this.commands(skipsLive);
    if (commands.length === 0) return;
    await this.clean();
    let added = commands.length > 1 ? await this.survey() : 0;
    for (const command of commands) {
      const results = await command();
      const before = added;
      this.isUnsurveyed = true;
      if (command !== commands.at(-1)) added = await this.survey();
      this.firsts.push({ command, results, builds: added > before });
    }
  }

  /** Every run of each result of one command. */
  private async retry(results: Result[], before: Result[]): Promise<Result[][]> {
    const histories = results.map((result) => [result]);
    for (;;) {
      const suspect = histories.find((runs) => needsRerun(runs, before, this.state.flaky))?.[0];
      if (!suspect) return histories;
      for (const result of await this.again(suspect.name)) histories.find((runs) => named(runs, result))?.push(result);
    }
  }

  /** Notes which of the snapshot's files were changed, and counts the paths that are not the snapshot's. */
  private async survey(): Promise<number> {
    const copy = this.context.copies.copy(this.role);
    this.isUnsurveyed = false;
    if (!copy.exists()) return 0;
    const stamps = this.stampsNow();
    for (const [file, stamp] of this.stamps) if (stamps.get(file) !== stamp) this.disturbed.add(file);
    const { touched, deleted, added } = await copy.scan();
    // A test may well write a fixture or a snapshot again, so those count only if their contents differ.
    const isData = (file: string): boolean => this.context.sieve.isTest(file) && !isTestCode(file);
    const altered = await this.differing(touched.filter(isData), copy.dir);
    const written = touched.filter((file) => !isData(file));
    for (const file of [...written, ...altered, ...deleted]) this.disturbed.add(file);
    return added.length;
  }

  private async differing(files: string[], dir: string): Promise<string[]> {
    if (files.length === 0) return [];
    const { store } = this.context;
    const contents = files.map((path) => ({ path, file: `${dir}/${path}` }));
    const now = await store.write(this.snapshot, contents);
    return (await store.diff(this.snapshot, now)).map(({ path }) => path);
  }

  private stampsNow(): Map<string, number> {
    const paths = this.role === 'holdout' ? (this.state.baseline.hidden?.paths ?? []) : [];
    return stampHidden(this.context.copies.copy(this.role).dir, paths);
  }
}

export function freshSeed(): string {
  return String(randomInt(1, 2 ** 31));
}
