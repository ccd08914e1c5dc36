import { checkTimeout } from '../core/budget.ts';
import type { Metric } from '../core/contract.ts';
import type { Noise, Snapshot } from '../core/events.ts';
import { lowered, movement, nameOf, type Reading, type ScoreLabel } from '../core/metric.ts';
import { type Duel, nextSide, type Trend, targetMet, trendOf, withJitter, withSample } from '../core/noise.ts';
import type { State } from '../core/state.ts';
import { NoResult } from '../oracle/command.ts';
import { sampleMetric } from '../oracle/metric.ts';
import { sha256 } from '../system/files.ts';
import type { Context } from './context.ts';
import { freshSeed, Measuring } from './measuring.ts';
import { verify } from './verifying.ts';

export interface Contest {
  trend: Trend;
  candidate: number[];
  /** What happened, in words. */
  text: string;
  noise: Noise;
}

/** Takes the samples that the rule in `core/noise.ts` asks for. Each has a clean copy, so none can leave work for the next. */
export class Sampling {
  private readonly metric: Metric;
  private readonly state: State;
  private readonly context: Context;
  private label?: ScoreLabel;
  /** The longest that one sample took. */
  ms = 0;

  constructor(metric: Metric, state: State, context: Context) {
    this.metric = metric;
    this.state = state;
    this.context = context;
    this.label = state.baseline.standing?.metric?.label;
  }

  async baseline(): Promise<{ reading: Reading; noise: Noise }> {
    const { snapshot } = this.state.baseline;
    const first = await this.sample(snapshot, 0, freshSeed());
    const second = await this.sample(snapshot, 1, freshSeed());
    const { reading, noise } = await this.againstTarget(snapshot, [first, second], withJitter([], first, second));
    return { reading: { ...reading, label: this.label }, noise };
  }

  /** Samples a candidate and best in pairs. They swap copies with each pair, so that a slower copy favours neither. */
  async againstBest(candidate: Snapshot, best: Snapshot): Promise<Contest> {
    const { metric } = this;
    const { jitters, latest } = this.state.noise;
    const turn = (value: number): number => lowered(metric, value);
    const coin = (pair: number): boolean => sha256(`${candidate} ${pair}`) < '8';
    const seeds: string[] = [];
    let duel: Duel = { candidate: [], best: [], latest: turn(latest), jitters, delta: metric.minDelta };
    let trend: Trend | undefined;
    while (!trend) {
      const side = nextSide(duel, coin);
      const pair = duel[side].length;
      const seed = seeds[pair] ?? freshSeed();
      seeds[pair] = seed;
      const value =
        side === 'best'
          ? await this.sample(best, pair + 1, seed).catch(blameBest)
          : await this.sample(candidate, pair, seed);
      duel = withSample(duel, side, turn(value));
      trend = trendOf(duel);
    }
    const noise = { jitters: duel.jitters, latest: turn(duel.best.at(-1) ?? duel.latest) };
    const samples = duel.candidate.map(turn);
    const before = duel.best.length > 0 ? duel.best.map(turn) : (this.state.best.standing?.metric?.samples ?? []);
    return { trend, candidate: samples, text: movement(metric, trend, before, samples), noise };
  }

  /** Asked once for each new best. */
  async againstTarget(
    snapshot: Snapshot,
    earlier: number[],
    known: number[],
  ): Promise<{ reading: Reading; noise: Noise }> {
    const { target } = this.metric;
    const turn = (value: number): number => lowered(this.metric, value);
    const samples = [...earlier];
    let jitters = known;
    for (;;) {
      const fresh = samples.slice(earlier.length).map(turn);
      const met = target !== undefined && targetMet(earlier.map(turn), fresh, jitters, turn(target));
      if (met !== undefined) return { reading: { samples, met }, noise: { jitters, latest: samples.at(-1) ?? 0 } };
      const value = await this.sample(snapshot, samples.length, freshSeed());
      jitters = withJitter(jitters, samples.at(-1), value);
      samples.push(value);
    }
  }

  /** Successive values of `copy` take turns in the two clean copies. */
  async sample(snapshot: Snapshot, copy: number, seed: string): Promise<number> {
    const { metric, state, context } = this;
    const role = copy % 2 === 0 ? 'trial' : 'confirm';
    await new Measuring(state, context, role, snapshot).clean();
    const began = performance.now();
    context.hooks.onActivity(`sampling ${nameOf(metric)}`);
    try {
      if (metric.source === 'verifier') {
        return fromVerifier(metric, (await verify(metric.command, seed, role, state, context)).metrics);
      }
      const timeoutMs = checkTimeout(state, undefined, state.baseline.sampleMs);
      const limits = { timeoutMs, signal: context.hooks.signal, env: { PAWL_SEED: seed } };
      const { score, label } = await sampleMetric(
        metric,
        context.copies.site(role, state.contract),
        limits,
        this.label,
      );
      this.label ??= label;
      return score;
    } finally {
      this.ms = Math.max(this.ms, Math.round(performance.now() - began));
    }
  }
}

function blameBest(error: unknown): never {
  if (!(error instanceof NoResult)) throw error;
  throw new NoResult(`${error.message} That was a sample of best, not of the new work.`, error.output);
}

function fromVerifier({ name }: Metric, metrics: Record<string, number>): number {
  const [only, other] = Object.entries(metrics).filter(([key]) => name === undefined || key === name);
  if (only && !other) return only[1];
  const why = other ? 'it has several metrics, and the loop names none' : `it has no metric${name ? ` "${name}"` : ''}`;
  throw new NoResult(`The verifier gave no score: ${why}.`, JSON.stringify({ metrics }));
}
