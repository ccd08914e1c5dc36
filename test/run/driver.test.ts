import { setImmediate as turn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { drive } from '../../src/run/driver.ts';

test('steps of one key take turns, so that no join overwrites another', async () => {
  let joined = [];
  await drive({
    state: () => joined,
    next: (state) => ['a', 'b', 'c'].filter((id) => !state.includes(id)).map((id) => ({ key: 'join', id })),
    async perform({ id }) {
      const before = joined;
      await turn();
      joined = [...before, id];
    },
    signal: new AbortController().signal,
  });
  expect(joined).toEqual(['a', 'b', 'c']);
});
