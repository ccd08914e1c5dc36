// Whether Pawl survives `kill -9` at random instants, or with --disk a disk that fills. Linux only.
// node bench/kills.js [COUNT] [--seed N] [--disk] [--only PATTERN]
import { spawnSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { DELIVERIES } from './kills/deliveries.js';
import { GC } from './kills/gc.js';
import { fullProject, fullState, kill } from './kills/mishaps.js';
import { RUNS } from './kills/runs.js';
import { trials } from './kills/trials.js';
import { figure } from './support.js';

const AT_ONCE = 2;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '1' },
    only: { type: 'string', default: '' },
    disk: { type: 'boolean' },
    unshared: { type: 'boolean' },
  },
});
const [count, seed] = [Number(positionals[0] ?? 500), Number(values.seed)];

// The small disks are mounted where no other process sees them, and go with this one.
if (values.disk && !values.unshared) {
  const again = ['-rm', ...process.argv, '--unshared'];
  process.exit(spawnSync('unshare', again, { stdio: 'inherit' }).status ?? 1);
}

const stories = [...RUNS, ...DELIVERIES, GC];
const pairs = values.disk
  ? [...stories.map((story) => [story, fullState]), ...DELIVERIES.map((story) => [story, fullProject])]
  : stories.map((story) => [story, kill]);
const cases = pairs
  .flatMap(([story, mishap]) =>
    ['off', 'on'].map((sandbox) => ({
      story,
      mishap,
      sandbox,
      name: `${story.name}, ${mishap.name}, sandbox ${sandbox}`,
    })),
  )
  .filter(({ name }) => new RegExp(values.only).test(name));
if (!(Number.isInteger(count) && count > 0 && Number.isInteger(seed) && cases.length > 0)) {
  throw new Error('Give a whole count and seed, and a pattern that matches some case.');
}

const began = performance.now();
const results = [];
const queue = cases.slice(0, count).entries();
async function work() {
  for (const [i, one] of queue) {
    const result = await trials(one, Math.ceil((count - i) / cases.length), `${seed} ${one.name}`);
    const { strikes, faults, tenths } = result;
    for (const fault of faults) console.error(`${one.name}: ${fault}\n`);
    figure(one.name, faults.length, ' faults', { most: 0, detail: `in ${strikes}; by tenth: ${tenths.join(' ')}` });
    results.push(result);
  }
}
await Promise.all(Array.from({ length: AT_ONCE }, work));

const total = (of) => results.reduce((sum, result) => sum + of(result), 0);
const [strikes, faults] = [total(({ strikes }) => strikes), total(({ faults }) => faults.length)];
const seconds = Math.round((performance.now() - began) / 1000);
figure(values.disk ? 'Commands that a full disk stopped' : 'Kills of a live command', strikes, '', {
  least: count,
  detail: `seed ${seed}, ${seconds} s`,
});
figure('Faults', faults, '', { most: 0 });
figure('Longest that a process outlived Pawl', Math.round(Math.max(...results.map(({ lingered }) => lingered))), ' ms');
