import { expect, test } from 'vitest';
import { audit } from './audit.ts';
import { dice, play } from './history.ts';
import { list } from './list.ts';
import { loop } from './loop.ts';

const HISTORIES = Number(process.env.PAWL_TEST_HISTORIES ?? 500);
const ENDINGS = ['success', 'blocked', 'stalled', 'exhausted'].map((outcome) => `ended ${outcome}`);
const VERDICTS = ['error', 'repeat', 'regressed', 'no-gain', 'unconfirmed', 'rejected', 'promoted'];

// What must happen in each machine's histories, or they would prove little.
test.for([
  [
    'loop',
    loop,
    ['approval', 'rejection', 'late result', 'acted', 'merged', 'waited', ...VERDICTS.map((one) => `judged ${one}`)],
  ],
  ['list', list, ['approval', 'rejection', 'joined', 'rejoined', 'ended no-op']],
  ['audit', audit, ['probed', 'sorted', 'waited', 'judged error']],
])('the %s machine keeps its promises in every history', { timeout: 0 }, ([_name, worldOf, expected]) => {
  const seen = new Set();
  for (let seed = 1; seed <= HISTORIES; seed++) {
    const chance = dice(seed);
    try {
      play(worldOf(chance), chance, (kind) => seen.add(kind));
    } catch (error) {
      throw new Error(`History ${seed}: ${error.message}`, { cause: error });
    }
  }
  expect([...seen]).toEqual(expect.arrayContaining(['kill', 'repeat', ...ENDINGS, ...expected]));
});
