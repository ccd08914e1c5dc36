// How often the rule for metrics promotes noise, and how often it finds a true gain. Seeded runs of ten attempts.
import { buildSync } from 'esbuild';
import { figure, time } from './support.js';

const RUNS = 10_000;
const ATTEMPTS = 10;
const REAL_TIMINGS = 600;

const [{ text }] = buildSync({ entryPoints: ['src/core/verdict/noise.ts'], format: 'esm', write: false }).outputFiles;
const { nextSide, trendOf, withJitter, withSample } = await import(`data:text/javascript,${encodeURIComponent(text)}`);

let seed = 1;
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
function replayed(measure) {
  const timings = Array.from({ length: REAL_TIMINGS }, measure);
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
  'a real CPU loop': replayed(spin),
  'a real node -e 0': replayed(() => time(process.execPath, ['-e', '0'])),
};

/** One run. Every attempt is as good as best but the one at `gainAt`, which is 10% better and ends it. */
function play(sample, gainAt) {
  let latest = sample(100);
  const second = sample(100);
  let jitters = withJitter([], latest, second);
  latest = second;
  let promoted = 0;
  for (let n = 0; n < ATTEMPTS; n++) {
    let paired = { candidate: [], best: [], latest, jitters, delta: 0 };
    while (!trendOf(paired)) {
      const side = nextSide(paired, () => random() < 0.5);
      paired = withSample(paired, side, sample(side === 'candidate' && n === gainAt ? 90 : 100));
    }
    const won = trendOf(paired) === 'better';
    if (n === gainAt) return Number(won);
    promoted += Number(won);
    jitters = paired.jitters;
    latest = (won ? paired.candidate : paired.best).at(-1) ?? latest;
  }
  return promoted;
}

const total = (once) => Array.from({ length: RUNS }, once).reduce((sum, n) => sum + n, 0);
for (const [name, kind] of Object.entries(KINDS)) {
  const wrong = (100 * total(() => play(kind()))) / (RUNS * ATTEMPTS);
  const found = (100 * total((_, i) => play(kind(), i % ATTEMPTS))) / RUNS;
  figure(`False promotions, ${name}`, wrong, '%', { most: 1, detail: `a 10% gain is found in ${found.toFixed(0)}%` });
  if (name === 'Gaussian 5%') figure('A 10% gain under it is found', found, '%', { least: 90 });
}
