import fc from 'fast-check';
import { expect, test } from 'vitest';
import { spread } from '../../src/core/metric.ts';
import {
  comparison,
  hasWorsened,
  median,
  nextSide,
  targetMet,
  trendOf,
  withJitter,
  withSample,
} from '../../src/core/verdict/noise.ts';

const SEEDED = { seed: 7, numRuns: 300 };
const STILL = Array(8).fill(0);
const WIDE = Array(20).fill(1000);

/** A repeatable stream of numbers between 0 and 1. */
function uniform(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

function gaussian(random, mean, deviation) {
  return () => mean + deviation * Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
}

/** Plays one comparison to its end. */
function play(sources, { jitters = STILL, latest = sources.best(), delta = 0, coin = () => true, sampleMs = 0 } = {}) {
  let paired = comparison({ latest, jitters, delta }, sampleMs);
  const order = [];
  while (!trendOf(paired)) {
    const side = nextSide(paired, coin);
    order.push(side);
    paired = withSample(paired, side, sources[side]());
  }
  return { ...paired, order, trend: trendOf(paired) };
}

const steady = (candidate, best) => ({ candidate: () => candidate, best: () => best });

test('a deterministic metric costs one sample to reject and three to promote', () => {
  const value = fc.integer({ min: -50, max: 50 });
  const property = fc.property(value, value, fc.nat(10), (candidate, best, delta) => {
    const { trend, order } = play(steady(candidate, best), { delta });
    const gap = Math.abs(best - candidate);
    expect(trend).toBe(gap === 0 || gap < delta ? 'same' : candidate < best ? 'better' : 'worse');
    expect(order).toEqual(trend === 'better' ? ['candidate', 'best', 'candidate'] : ['candidate']);
  });
  fc.assert(property, SEEDED);
});

test('no shortcut is taken before eight jitters exist', () => {
  for (const candidate of [1, 2, 3]) expect(play(steady(candidate, 2), { jitters: [0] }).order.length).toBeLessThan(9);
  expect(play(steady(1, 2), { jitters: [0] })).toMatchObject({ trend: 'better', order: { length: 8 } });
});

test('a gap is clear from min-delta plus twice the widest jitter', () => {
  const trend = (sample) =>
    trendOf({ ...comparison({ latest: 0, jitters: [...STILL, 3], delta: 1 }), candidate: [sample] });
  expect([trend(6.9), trend(7), trend(-100)]).toEqual([undefined, 'worse', undefined]);
  expect(play(steady(0.2, 0.3), { delta: 0.1 }).trend).toBe('better');
});

test('where no gap is clear, it takes eight pairs to win, two to lose, and ties come to an end', () => {
  const after = (candidate, delta = 0) => {
    const { trend, best } = play(steady(candidate, 100), { jitters: WIDE, delta });
    return [trend, best.length];
  };
  expect([after(99), after(101), after(99, 2)]).toEqual([
    ['better', 8],
    ['same', 2],
    ['same', 2],
  ]);
  expect([after(100)[0], after(98, 2)[0]]).toEqual(['same', 'better']);
});

test('whatever the samples, the sides alternate in pairs, and the candidate leads only the first for certain', () => {
  const property = fc.property(fc.integer({ min: 1, max: 2 ** 30 }), fc.nat(12), (seed, gain) => {
    const random = uniform(seed);
    const sources = { candidate: gaussian(random, 100 - gain, 5), best: gaussian(random, 100, 5) };
    const { order, jitters } = play(sources, { jitters: [4], coin: () => false, sampleMs: 60_000 });
    // A slow benchmark gets 20 pairs.
    expect(order.length).toBeLessThanOrEqual(40);
    expect(jitters.length).toBeLessThanOrEqual(20);
    expect(order).toEqual(order.map((_, i) => (i < 2 === (i % 2 === 0) ? 'candidate' : 'best')));
  });
  fc.assert(property, SEEDED);
});

/** How often a gain is promoted under Gaussian noise, in runs of ten attempts. */
function promoted(gain, attempts, noise = 5) {
  const random = uniform(11);
  const sources = { candidate: gaussian(random, 100 - gain, noise), best: gaussian(random, 100, noise) };
  let [wins, jitters] = [0, []];
  for (let n = 0; n < attempts; n++) {
    if (n % 10 === 0) jitters = withJitter([], sources.best(), sources.best());
    const paired = play(sources, { jitters, coin: () => random() < 0.5 });
    jitters = paired.jitters;
    if (paired.trend === 'better') wins++;
  }
  return wins / attempts;
}

test('noise is promoted in under 1% of attempts, a gain of two deviations in over 90%, and one of half in 60%', () => {
  expect(promoted(0, 20_000)).toBeLessThan(0.01);
  expect(promoted(10, 2000)).toBeGreaterThan(0.9);
  expect(promoted(10, 200, 20)).toBeGreaterThan(0.6);
});

test('one benchmark of several is worse beyond 2% and its noise, or by anything where there is no noise', () => {
  const isWorse = (after, jitters, pairs) => {
    const own = { candidate: Array(pairs).fill(after), best: Array(pairs).fill(100) };
    return hasWorsened(own, comparison({ latest: 0, jitters, delta: 0 }), 3);
  };
  expect([isWorse(110, WIDE, 3), isWorse(110, WIDE, 20), isWorse(101, WIDE, 3)]).toEqual([undefined, true, false]);
  expect([isWorse(101, STILL, 1), isWorse(100, STILL, 1)]).toEqual([true, false]);
});

test('a target is met at +5 fresh hits, and not at -3 or after 20; each miss makes it harder', () => {
  const met = (fresh, misses = 0) => targetMet({ earlier: [12, 10], fresh, misses }, WIDE, 10);
  const [hits, turns] = [Array(4).fill(10), Array(9).fill([9, 11]).flat()];
  expect([met([]), met(hits), met([...hits, 9])]).toEqual([undefined, undefined, true]);
  expect([met([11, 11]), met([11, 11, 11])]).toEqual([undefined, false]);
  expect([met(turns), met([...turns, 9, 11])]).toEqual([undefined, false]);
  expect([met([...hits, 9, 9], 1), met([...hits, 9, 9, 9], 1)]).toEqual([undefined, true]);
});

test('asking again and again adds little to the luck of a best that is just short of the target', () => {
  const sample = gaussian(uniform(5), 102.5, 20);
  const isMet = (looks) => {
    for (let [n, misses] = [0, 0]; n < looks; n++, misses++) {
      const look = { earlier: [100], fresh: [], misses };
      while (targetMet(look, WIDE, 100) === undefined) look.fresh.push(sample());
      if (targetMet(look, WIDE, 100)) return true;
    }
    return false;
  };
  const share = (looks) => Array(3000).fill(looks).filter(isMet).length / 3000;
  expect(share(10) - share(1)).toBeLessThan(0.04);
});

test('a target needs no fresh sample when none met it, or when the metric is known to be deterministic', () => {
  expect(targetMet({ earlier: [11], fresh: [] }, WIDE, 10)).toBe(false);
  expect(targetMet({ earlier: [10], fresh: [] }, STILL, 10)).toBe(true);
  expect(targetMet({ earlier: [10], fresh: [] }, STILL.slice(1), 10)).toBeUndefined();
});

test('a reading is its median with its spread', () => {
  expect([median([10, 9, 100]), median([4, 1, 2, 10])]).toEqual([10, 3]);
  expect([spread([2, 2]), spread([180, 191, 172.123456])]).toEqual(['2', '180 (172.12 to 191 in 3 samples)']);
});
