import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import v8 from 'node:v8';
import vm from 'node:vm';
import { expect, test } from 'vitest';
import { withTimeout } from '../../src/fleet/signals.ts';

test('a time limit still fires after a garbage collection', async () => {
  v8.setFlagsFromString('--expose-gc');
  const reason = withTimeout(200, new AbortController().signal, (signal) =>
    once(signal, 'abort').then(() => signal.reason),
  );
  await setImmediate();
  vm.runInNewContext('gc')();
  expect(await reason).toMatchObject({ name: 'TimeoutError' });
});
