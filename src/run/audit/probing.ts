import os from 'node:os';
import type { Claim, Finding } from '../../core/audit/claims.ts';
import type { Audit } from '../../core/contract.ts';
import type { Snapshot } from '../../core/events.ts';
import type { State } from '../../core/state.ts';
import { some } from '../../core/words.ts';
import { Survey } from '../../workspace/survey.ts';
import type { Context } from '../context.ts';
import { isLight, runLight } from './light.ts';
import { sourcesOf } from './pins.ts';
import { type Outcome, outcome, outcomeOf, runAlone } from './probe.ts';

const PROBE_MS = 60_000;
/** A copy is scanned once for so many probes, and they run again one by one only if it has changed. */
const BATCH = 100;
const MAX_COPIES = 4;

type Copy = `probe-${number}`;

/** Runs probes on the baseline, side by side in clean copies. */
export class Probing {
  private files: string[] = [];

  constructor(
    private readonly audit: Audit,
    private readonly state: State,
    private readonly context: Context,
  ) {}

  /** `weak` is what an earlier run on an emptied copy has shown, by a claim's place in the list. */
  async findings(claims: Claim[], versions: Record<string, string>, weak?: boolean[]): Promise<Finding[]> {
    const { audit, context } = this;
    const { snapshot } = this.state.baseline;
    this.files = [...(await context.store.files(snapshot)).keys()];
    const outcomes = await this.all(claims, snapshot);
    const sources = claims.map(({ probe }) => sourcesOf(probe?.run ?? '', audit));
    const hasRun = (i: number): boolean => ['passes', 'fails'].includes(outcomes[i]?.result ?? '');
    const doubted = claims.map((claim, i) => (!weak && hasRun(i) && !sources[i]?.pinned.length ? claim : undefined));
    const emptied = doubted.some(Boolean) ? await this.all(doubted, await context.store.write(undefined, [])) : [];
    const hash = context.evidence.put(JSON.stringify(context.scrub(outcomes.map(({ output }) => output))));

    return outcomes.map(({ result, verdict, why }, i) => {
      const { pinned = [], hasOthers } = sources[i] ?? {};
      const isPinned = result !== 'no-probe' && !hasOthers && pinned.every((name) => name in versions);
      const pins = isPinned ? { project: snapshot, ...versions } : null;
      const isWeak = weak?.[i] ?? (hasRun(i) && emptied[i]?.result === result);
      return { result, verdict, why, weak: isWeak, pins, output: [hash, i] };
    });
  }

  private async all(claims: (Claim | undefined)[], snapshot: Snapshot): Promise<Outcome[]> {
    const outcomes = claims.map(() => outcome(this.audit, 'no-probe', 'it has no probe'));
    const due = claims.flatMap((claim, index) => (claim?.probe ? { index, claim } : []));
    const copies = Math.min(os.availableParallelism(), MAX_COPIES, due.length);
    const size = Math.min(BATCH, Math.ceil(due.length / copies));
    const work = async (copy: Copy): Promise<void> => {
      await this.clean(copy, snapshot);
      while (due.length > 0) {
        const batch = due.splice(0, size);
        const taken = batch.map(({ claim }) => claim);
        const results = await this.batch(taken, copy, snapshot);
        for (const [i, { index }] of batch.entries()) outcomes[index] = results[i] as Outcome;
      }
    };
    const ends = await Promise.allSettled(Array.from({ length: copies }, (_, i) => work(`probe-${i + 1}`)));
    for (const end of ends) if (end.status === 'rejected') throw end.reason;
    return outcomes;
  }

  private async batch(claims: Claim[], copy: Copy, snapshot: Snapshot): Promise<Outcome[]> {
    const { copies, hooks } = this.context;
    const { contract, budget } = this.state;
    const site = copies.site(copy, { network: contract.network });
    const timeoutMs = budget.checkMs === 'auto' ? PROBE_MS : (budget.checkMs ?? undefined);
    const limits = { timeoutMs, signal: hooks.signal };
    hooks.onActivity(`probing: ${claims[0]?.text}`);
    const probes = claims.flatMap(({ probe }) => probe ?? []);
    const shared = await runLight(probes.filter(isLight), site, limits);
    const outcomes: Outcome[] = [];
    for (const probe of probes) {
      const ran = shared.get(probe) ?? (await runAlone(probe, site, limits));
      outcomes.push(outcomeOf(probe, this.audit, ran, this.files));
    }

    const written = await this.written(copy);
    if (written.length === 0) return outcomes;
    await this.clean(copy, snapshot);
    if (claims.length === 1)
      return [outcome(this.audit, 'cannot-run', `it wrote to ${some(written)}`, outcomes[0]?.output)];
    const singly: Outcome[] = [];
    for (const claim of claims) singly.push(...(await this.batch([claim], copy, snapshot)));
    return singly;
  }

  private async clean(copy: Copy, snapshot: Snapshot): Promise<void> {
    const { copies, dependencies } = this.context;
    const isEmptied = snapshot !== this.state.baseline.snapshot;
    await copies.prepare(copy, snapshot, isEmptied ? [] : await dependencies.suppliesFor(snapshot));
  }

  /** What a probe has changed or added, but for caches and whatever else the project ignores. */
  private async written(role: Copy): Promise<string[]> {
    const { copies, dependencies, rules } = this.context;
    const copy = copies.copy(role);
    if (!copy.exists()) return ['the whole copy'];
    const { touched, deleted, added } = await copy.scan();
    const supplied = (await dependencies.suppliesFor(this.state.baseline.snapshot)).map(({ path }) => path);
    const survey = new Survey(copy.dir, supplied, rules);
    for (const file of added) await survey.visit(file);
    return [...touched, ...deleted, ...survey.files];
  }
}
