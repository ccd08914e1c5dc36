import path from 'node:path';
import type { Check } from '../../core/contract.ts';
import type { Made, Snapshot } from '../../core/events.ts';
import { DryRun, dependenciesOf, fits, lacksPort, type Stage, stands } from '../../core/loop/dry-run.ts';
import { named, type Part, type Result } from '../../core/results.ts';
import type { LoopState } from '../../core/state.ts';
import type { Facts, Observed } from '../../core/verdict/facts.ts';
import { OBSERVERS } from '../../core/verdict/ladder.ts';
import type { CopyName } from '../../core/verdict/observe.ts';
import { readCache, writeCache } from '../../system/cache.ts';
import { remove, sha256 } from '../../system/files.ts';
import type { Context } from '../context.ts';
import { Observer, observe } from '../observe/observer.ts';
import type { Work } from '../turn/edits.ts';

/** Judges work as far as a dry run goes. With `isFree`, it stops before any run that the real verdict would repeat. */
export async function judgeDryRun(work: Work, state: LoopState, context: Context, isFree = false): Promise<DryRun> {
  const { n, candidate, reply } = work;
  const dryRun = new DryRun(state, n, { ending: { kind: 'done' }, reply, output: '', candidate });
  for (let stage = dryRun.next(); typeof stage === 'string'; stage = dryRun.next()) {
    const facts = dryRun.facts();
    const known = recall(stage, facts, n, context);
    let event = known;
    if (!event && stage === 'plant' && isFree) {
      dryRun.learn({ type: 'planted', n, planting: { fired: [], disarmed: [], missed: [] } });
      continue;
    }
    if (!event) {
      if (stage === 'confirm' && isFree && facts.candidate.hasTests) break;
      const observer = stage === 'confirm' ? new WithoutRepeats(facts, state, context) : undefined;
      event = context.scrub(await observe(OBSERVERS[stage](facts, n), state, context, observer));
    }
    dryRun.learn(event);
    if (!known && !isDisturbed(dryRun.facts(), context)) writeCache(fileOf(stage, facts, n, context), event);
  }
  return dryRun;
}

/** The turn itself may be why a check failed, so the result is not kept. */
export function isDisturbed({ trial, confirmation }: Facts, { evidence }: Context): boolean {
  return [trial, confirmation].some((one) => lacksPort(evidence.results(one?.scores)));
}

/** What dry runs have found of the very files that are handed in, and that stands. */
export function standingResults(made: Made, n: number, state: LoopState, context: Context): Observed[] {
  const dryRun = new DryRun(state, n, made);
  const events: Observed[] = [];
  for (let stage = dryRun.next(); typeof stage === 'string'; stage = dryRun.next()) {
    const event = recall(stage, dryRun.facts(), n, context);
    if (!event || !stands(event)) break;
    events.push(event);
    dryRun.learn(event);
  }
  return events;
}

/** No result outlasts its turn: before the next, the user may mend whatever made a check fail. */
export function forgetDryRuns(n: number, context: Context): void {
  remove(folderOf(n, context));
}

function recall(stage: Stage, facts: Facts, n: number, context: Context): Observed | undefined {
  const event = readCache<Observed>(fileOf(stage, facts, n, context));
  return event && fits(event, facts) ? event : undefined;
}

function folderOf(n: number, context: Context): string {
  return path.join(context.folder, `dry-runs-${n}`);
}

function fileOf(stage: Stage, facts: Facts, n: number, context: Context): string {
  return path.join(folderOf(n, context), sha256(JSON.stringify(dependenciesOf(stage, facts))));
}

/** Where the second copy would hold what the first did, it answers with the first's results. */
class WithoutRepeats extends Observer {
  private readonly measured: Snapshot;
  private readonly results: Result[];
  private isMeasured = false;

  constructor(
    private readonly facts: Facts,
    state: LoopState,
    context: Context,
  ) {
    super(state, context);
    this.measured = facts.candidate.withoutNewTests;
    this.results = context.evidence.results(facts.trial?.scores);
  }

  override async prepare(copy: CopyName, snapshot: Snapshot, limitMs?: number): Promise<void> {
    this.isMeasured = snapshot === this.measured;
    if (!this.isMeasured) await super.prepare(copy, snapshot, limitMs);
  }

  override async check(copy: CopyName, check: Check, part?: Part): Promise<Result> {
    return this.isMeasured ? (named(this.results, check) as Result) : super.check(copy, check, part);
  }

  override async verifier(copy: CopyName): Promise<Result[]> {
    const { checks } = this.facts.rules.contract;
    return this.isMeasured ? this.results.filter((result) => !named(checks, result)) : super.verifier(copy);
  }

  override async dirt(copy: CopyName): ReturnType<Observer['dirt']> {
    return this.isMeasured ? { rewritten: [], added: 0 } : super.dirt(copy);
  }
}
