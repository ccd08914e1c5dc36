import type { Event } from '../events.ts';
import { lowered, type Metric, type Reading, settled } from '../metric.ts';
import { attemptAt, type LoopState } from '../state.ts';
import type { Step } from '../step.ts';
import { withJitter } from '../verdict/noise.ts';
import { type Asking, unmeasured } from '../verdict/observe.ts';
import { againstTarget, sample } from '../verdict/sampling.ts';

type Resampled = Extract<Event, { type: 'resampled' }>;

/** What a metric needs between two attempts: the baseline's unit and direction, or another look at the target. */
export function metricStep(state: LoopState): Step | undefined {
  const { contract, baseline, attempts, begun, race } = state;
  const { metric } = contract;
  if (!metric || race || begun.length > 0) return undefined;
  const isSettled = settled(metric, baseline.scores?.metric?.label) === metric;
  if (attempts.length === 0 && !isSettled) return { key: 'reframe', kind: 'reframe' };
  return mayBeHidden(state, metric) ? { key: `resample-${attempts.length}`, kind: 'resample' } : undefined;
}

/** A busy spell may have hidden that best meets the target, and then no edit is needed. */
function mayBeHidden({ best, attempts, noise, halted }: LoopState, metric: Metric): boolean {
  const { target } = metric;
  const reading = best.scores?.metric;
  const n = attempts.length;
  if (target === undefined || !reading || reading.met || halted || reading.resampledAfter === n) return false;
  if (n === 0) return false;
  // A new best has only just been measured.
  if (best.attempt === n) return reading.samples.some((one) => lowered(metric, one) <= lowered(metric, target));
  return noise.jitters.some((jitter) => jitter > 0) || attempts.at(-1)?.verdict === 'repeat';
}

/** One fresh sample of best, and a whole test of the target if that one meets it. */
export function* resample(state: LoopState): Asking<Resampled> {
  const { best, baseline, noise, attempts } = state;
  const old = best.scores?.metric as Reading;
  const snapshot = attemptAt(state, best.attempt)?.candidate?.withoutNewTests ?? best.snapshot;
  const label = baseline.scores?.metric?.label;
  const resampledAfter = attempts.length;
  try {
    const { score } = yield* sample(snapshot, 0, { label });
    const known = {
      samples: [score],
      jitters: withJitter(noise.jitters, noise.latest, score),
      label,
      misses: old.misses,
    };
    const found = yield* againstTarget(state.contract.metric as Metric, snapshot, known);
    const { met, misses } = found.reading;
    const samples = met ? found.reading.samples : old.samples;
    return { type: 'resampled', reading: { ...old, samples, met, misses, resampledAfter }, noise: found.noise };
  } catch (error) {
    // A sample without a score does not meet the target, and is no fault of any attempt.
    unmeasured(error);
    return { type: 'resampled', reading: { ...old, resampledAfter }, noise };
  }
}

export function withReading(state: LoopState, { reading }: Resampled): LoopState {
  const { best } = state;
  return { ...state, best: { ...best, scores: best.scores && { ...best.scores, metric: reading } } };
}
