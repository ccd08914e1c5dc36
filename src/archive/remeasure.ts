import { type Change, compare, describe, forgive } from '../core/compare.ts';
import { reproduced } from '../core/confirm.ts';
import type { Snapshot } from '../core/events.ts';
import { isAmong, STRAIGHT_PASSES } from '../core/flaky.ts';
import { amendmentsOf, floorOf } from '../core/lineage.ts';
import { NO_TEST_CAN } from '../core/proof.ts';
import { named, type Result } from '../core/results.ts';
import { type Standing, summarise } from '../core/standing.ts';
import { attemptAt, isFinal, type State } from '../core/state.ts';
import { clip, count, some } from '../core/words.ts';
import type { Context } from '../engine/context.ts';
import { type Judge, Measuring } from '../engine/measuring.ts';
import { proofsOf } from '../engine/proving.ts';
import { standingText } from '../views/text.ts';

/** One thing that a run has recorded, put to the test. This shape is public. */
export interface Finding {
  what: string;
  holds: boolean;
  text: string;
}

/** Runs a run's checks and holdouts again. Live checks are left out: the world has moved since. */
export class Remeasuring {
  private readonly state: State;
  private readonly context: Context;

  constructor(state: State, context: Context) {
    this.state = state;
    this.context = context;
  }

  async *findings(): AsyncIterable<Finding> {
    const { contract, best } = this.state;
    if (contract.verifier || contract.checks.some(({ live }) => !live)) yield* this.checks();
    if (best.held && contract.holdouts.length > 0)
      yield await this.noWorse('Holdouts', 'holdout', best.snapshot, best.held);
  }

  /** An item's oracle on all that its list has joined, where another item's amendments may have taken a test away. */
  async onJoined(snapshot: Snapshot): Promise<Finding> {
    const recorded = this.recorded(this.withNewTests());
    const now = await this.measure('confirm', snapshot, recorded, true);
    return this.finding('Joined', now, compare(forgive(recorded, now).kept, now).losses);
  }

  private async *checks(): AsyncIterable<Finding> {
    const { state } = this;
    const { baseline, best } = state;
    const recorded = this.recorded(baseline.standing);
    const before = await this.onBaseline(recorded);
    const { gains, losses } = compare(recorded, before);
    yield this.finding('Baseline', before, [...losses, ...gains]);
    if (best.snapshot === baseline.snapshot && !isFinal(state)) return;

    const claimed = this.recorded(this.withNewTests());
    const now = await this.measure('confirm', best.snapshot, claimed);
    const red = now.filter(({ role, passed }) => role === 'check' && !passed && isFinal(state));
    let lost = this.steady(compare(claimed, now).losses);
    if (lost.length === 0) lost = await this.lostSince(before, now);
    if (lost.length === 0) lost = red.map(({ name }) => ({ check: name, kind: 'fails' }));
    yield this.finding('Best', now, lost);
    yield* this.proofs(now);
  }

  /** What failed in the record and passes here may be flaky, though the run never saw it pass. */
  private async onBaseline(recorded: Result[]): Promise<Result[]> {
    const once = (): Promise<Result[]> => this.measure('trial', this.state.baseline.snapshot, recorded);
    let now = await once();
    for (let run = 1; run < STRAIGHT_PASSES && this.steady(compare(recorded, now).gains).length > 0; run++)
      now = reproduced(recorded, now, await once());
    return now;
  }

  /** What passes on the baseline here, and not on best. Like any loss, it is run again before it is blamed. */
  private async lostSince(before: Result[], now: Result[]): Promise<Change[]> {
    const { state } = this;
    const owed = amendmentsOf(state, state.best.attempt).length > 0 ? forgive(before, now).kept : before;
    if (this.steady(compare(owed, now).losses).length === 0) return [];
    return this.steady(compare(owed, await this.measure('confirm', state.best.snapshot, owed)).losses);
  }

  private async *proofs(onNew: Result[]): AsyncIterable<Finding> {
    const { state, context } = this;
    const { best, baseline, contract } = state;
    const { proofs = [] } = best.standing ?? {};
    if (!contract.prove || proofs.includes(NO_TEST_CAN) || (proofs.length === 0 && !isFinal(state))) return;
    const { candidate, trial } = attemptAt(state, best.attempt) ?? {};
    const isApart = candidate?.bare !== best.snapshot && floorOf(state, best.attempt) === baseline.snapshot;
    const bare = isApart ? this.recorded(trial?.standing) : undefined;
    // With no best of its own, nothing is taken as proved already.
    const found = await proofsOf(
      best.snapshot,
      { onNew, bare },
      { ...state, best: { ...best, standing: undefined } },
      context,
    );
    const text = `${count(found.length, 'test')} red on the baseline's work and green on best's`;
    yield { what: 'Proof', holds: found.length > 0, text: found.length > 0 ? `${text}: ${some(found)}` : text };
  }

  private async noWorse(what: string, role: Judge, snapshot: Snapshot, standing: Standing): Promise<Finding> {
    const recorded = this.recorded(standing);
    const now = await this.measure(role, snapshot, recorded);
    const finding = this.finding(what, now, compare(recorded, now).losses);
    const passing = `${now.filter(({ passed }) => passed).length} of ${now.length} pass on best`;
    return finding.holds ? { ...finding, text: passing } : finding;
  }

  private finding(what: string, now: Result[], all: Change[]): Finding {
    const changes = this.steady(all);
    const told = standingText({ checks: now.map(summarise), evidence: '', signature: '' });
    if (changes.length === 0) return { what, holds: true, text: told };
    // A program that this machine lacks shows only in the output.
    const output = now.find(({ name, passed, tests }) => name === changes[0]?.check && !passed && !tests)?.output;
    return {
      what,
      holds: false,
      text: `${describe(changes, now)}${output ? `. It ends: ${clip(output.slice(-300), 300)}` : ''}`,
    };
  }

  /** Without the flaky tests, and without a check that changed through those alone. */
  private steady(changes: Change[]): Change[] {
    const isFlaky = (change: Change): boolean => isAmong(this.state.flaky, change);
    const isExcused = ({ check, test, text }: Change): boolean => {
      const tests = test || text ? [] : changes.filter((other) => other.check === check && other.test);
      return tests.length > 0 && tests.every(isFlaky);
    };
    return changes.filter((change) => !isFlaky(change) && !isExcused(change));
  }

  private async measure(role: Judge, snapshot: Snapshot, recorded: Result[], amends = false): Promise<Result[]> {
    return (await new Measuring(this.state, this.context, role, snapshot).all(recorded, { skipsLive: true, amends }))
      .results;
  }

  private withNewTests(): Standing | undefined {
    const { best } = this.state;
    return attemptAt(this.state, best.attempt)?.confirmation?.standing ?? best.standing;
  }

  private recorded(standing: Standing | undefined): Result[] {
    const { checks, holdouts } = this.state.contract;
    return this.context.evidence.results(standing).filter((result) => !named([...checks, ...holdouts], result)?.live);
  }
}
