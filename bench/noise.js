// How often the rule for metrics promotes noise, and how often it finds a true gain. Seeded runs of ten attempts.
//
//   node bench/noise.js [SEED]
import os from 'node:os';
import { buildSync } from 'esbuild';
import { figure, time } from './support.js';

const RUNS = Number(process.env.BENCH_RUNS ?? 5000);
const ATTEMPTS = 10;
const REAL_TIMINGS = 1000;
const SLOW_SAMPLE_MS = 60_000;

const entryPoints = ['src/core/verdict/noise.ts'];
const [{ text }] = buildSync({ entryPoints, bundle: true, format: 'esm', write: false }).outputFiles;
const { comparison, hasWorsened, nextSide, targetMet, trendOf, withJitter, withSample } = await import(
  `data:text/javascript,${encodeURIComponent(text)}`
);

let seed = Number(process.argv[2] ?? 1);
function random() {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return (seed + 0.5) / 2 ** 32;
}
const gauss = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
const jittered = (value) => value * (1 + 0.05 * gauss());

/** Noise with a memory: `step` moves a level that scales each sample. */
function wandering(step, scale = (value, level) => jittered(value) * (1 + level)) {
  return () => {
    let level = 0;
    return (value) => {
      level = step(level);
      return scale(value, level);
    };
  };
}

/** Real timings, replayed in order from a random start. */
function replayed(what, measure) {
  const timings = Array.from({ length: REAL_TIMINGS }, measure);
  const [low, middle, high] = [0.05, 0.5, 0.95].map((at) => timings.toSorted((a, b) => a - b)[at * REAL_TIMINGS]);
  const load = `a load of ${os.loadavg()[0].toFixed(1)} on ${os.availableParallelism()} cores`;
  console.log(`${what}: ${middle.toFixed(1)} ms, 90% from ${low.toFixed(1)} to ${high.toFixed(1)}, under ${load}`);
  return () => {
    let at = Math.floor(random() * timings.length);
    return (value) => (value * timings[at++ % timings.length]) / 100;
  };
}

function spin() {
  const start = performance.now();
  for (let i = 0, sum = 0; i < 2e6 && sum >= 0; i++) sum += Math.sqrt(i);
  return performance.now() - start;
}

const KINDS = {
  none: () => (value) => value,
  'Gaussian 5%': () => jittered,
  'log-normal 20%': () => (value) => value * Math.exp(0.2 * gauss()),
  '5% outliers of 3x': () => (value) => jittered(value) * (random() < 0.05 ? 3 : 1),
  drift: wandering((level) => level + 0.003),
  'steps of 25%': wandering((level) => (random() < 0.03 ? 0.25 - level : level)),
  'autocorrelated 0.8': wandering(
    (level) => 0.8 * level + 0.6 * 0.05 * gauss(),
    (value, level) => value * (1 + level),
  ),
  '3%, rounded to 10%': () => (value) => Math.round((value * (1 + 0.03 * gauss())) / 10) * 10,
  'a real CPU loop': replayed('The CPU loop', spin),
  'a real node -e 0': replayed('node -e 0', () => time(process.execPath, ['-e', '0'])),
};

/** Real timings have a bound only where the machine was not swamped while they were taken. */
const isCalm = os.loadavg()[0] <= 2 * os.availableParallelism();
if (!isCalm) console.log('The machine is swamped, so node -e 0 is not held to its bound of 90%.');
const LEAST_FOUND = { 'Gaussian 5%': 90, 'log-normal 20%': 60, ...(isCalm && { 'a real node -e 0': 90 }) };

/** One run. Every attempt is as good as best but the one at `gainAt`, which is 10% better and ends it. */
function play(sample, sampleMs, gainAt) {
  let latest = sample(100);
  const second = sample(100);
  let jitters = withJitter([], latest, second);
  latest = second;
  const attempts = [];
  for (let n = 0; n < ATTEMPTS; n++) {
    let paired = comparison({ latest, jitters, delta: 0 }, sampleMs);
    while (!trendOf(paired)) {
      const side = nextSide(paired, () => random() < 0.5);
      paired = withSample(paired, side, sample(side === 'candidate' && n === gainAt ? 90 : 100));
    }
    const won = trendOf(paired) === 'better';
    attempts.push({ won, samples: paired.candidate.length + paired.best.length });
    if (n === gainAt) return attempts.slice(-1);
    jitters = paired.jitters;
    latest = (won ? paired.candidate : paired.best).at(-1) ?? latest;
  }
  return attempts;
}

const mean = (numbers) => numbers.reduce((sum, n) => sum + n, 0) / numbers.length;
const percent = (once) => 100 * mean(Array.from({ length: RUNS }, once).map(Number));

function report(name, kind, sampleMs) {
  const show = (title, once, bounds) => {
    const attempts = Array.from({ length: RUNS }, once).flat();
    const detail = `${mean(attempts.map(({ samples }) => samples)).toFixed(0)} samples on average`;
    figure(title, 100 * mean(attempts.map(({ won }) => Number(won))), '%', { ...bounds, detail });
  };
  show(`False promotions, ${name}`, () => play(kind(), sampleMs), { most: 1 });
  show('  10% gains that are found', (_, i) => play(kind(), sampleMs, i % ATTEMPTS), { least: LEAST_FOUND[name] });
}

/** Whether any of ten benchmarks is called worse, where the first has moved from 100 to `value`. */
function blames(sample, value) {
  const paired = comparison({ latest: 0, jitters: [1], delta: 0 });
  const isWorse = (after) => {
    const own = { candidate: [], best: [] };
    for (let pair = 0; pair < paired.mostPairs; pair++) {
      for (const side of random() < 0.5 ? ['best', 'candidate'] : ['candidate', 'best'])
        own[side].push(sample(side === 'best' ? 100 : after));
    }
    return hasWorsened(own, paired, 10);
  };
  return [value, ...Array(9).fill(100)].some(isWorse);
}

/** Whether a best at `value` meets a target of 100, at its promotion or when it is asked again after each attempt. */
function meets(value, sample = jittered, attempts = ATTEMPTS) {
  let misses = 0;
  for (let n = 0; n <= attempts; n++) {
    const look = { earlier: Array.from({ length: n === 0 ? 10 : 1 }, () => sample(value)), fresh: [], misses };
    while (targetMet(look, [1], 100) === undefined) look.fresh.push(sample(value));
    if (targetMet(look, [1], 100)) return true;
    if (look.fresh.length > 0) misses++;
  }
  return false;
}

for (const [name, kind] of Object.entries(KINDS)) report(name, kind);
for (const name of ['Gaussian 5%', 'log-normal 20%', 'a real node -e 0'])
  report(`slow, ${name}`, KINDS[name], SLOW_SAMPLE_MS);
for (const name of ['Gaussian 5%', 'a real node -e 0']) {
  figure(
    `1 of 10 blamed wrongly, ${name}`,
    percent(() => blames(KINDS[name](), 100)),
    '%',
    { most: 1 },
  );
  figure(
    '  a 20% loss in one is found',
    percent(() => blames(KINDS[name](), 120)),
    '%',
  );
}
figure(
  'A target that is missed by 5% is met',
  percent(() => meets(105)),
  '%',
  { most: 1 },
);
figure(
  '  missed by 2.5%',
  percent(() => meets(102.5)),
  '%',
);
figure(
  '  passed by 2.5%',
  percent(() => meets(97.5)),
  '%',
  { least: 90 },
);
for (const name of ['log-normal 20%', 'autocorrelated 0.8']) {
  const [once, often] = [0, ATTEMPTS].map((attempts) => percent(() => meets(105, KINDS[name](), attempts)));
  figure(`Missed by 5% and met, ${name}`, often, '%', { detail: `${once.toFixed(1)}% at the first look` });
}
