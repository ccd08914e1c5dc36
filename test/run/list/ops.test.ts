import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';

const OPS = { goal: 'The backup is fresh', maker: 'none', checks: { fresh: 'test -f ~/backup' } };
const free = (run) => ({ run, gate: false });

test('an ops loop runs its actions in order when its check is red, and retries only from the one that failed', async () => {
  const { run, read } = project({});
  const actions = {
    dump: free('echo dump >> ~/log'),
    upload: free('echo upload >> ~/log; [ -f ~/tried ] || { touch ~/tried; exit 1; }'),
    mark: free('echo mark >> ~/log; touch ~/backup'),
  };
  expect(await run({ ...OPS, actions })).toMatchObject({ outcome: 'success', spend: { attempts: 2 } });
  expect((await run({ ...OPS, actions })).outcome).toBe('no-op');
  expect(read('../home/log')).toBe('dump\nupload\nupload\nmark\n');
});

test('a job that exits well is no success while the health check fails', async () => {
  const { run } = project({});
  const result = await run({ ...OPS, actions: { job: free('true') }, budget: { attempts: 2 } });
  expect(result).toMatchObject({ code: 5, outcome: 'exhausted', spend: { attempts: 2 } });
});

test('an action is gated here too, and keys about a maker are refused', async () => {
  const { run } = project({});
  expect((await run({ ...OPS, actions: { job: 'touch ~/backup' } })).gates).toHaveLength(1);
  expect((await run({ ...OPS, prove: true })).error.message).toContain('"prove"');
});
