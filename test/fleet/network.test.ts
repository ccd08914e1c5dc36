import { expect } from 'vitest';
import { fleet, onFleet } from '../support/fleet.ts';
import { MARK } from '../support/sample.ts';

onFleet("a worker holds a run to its hosts, with no sandbox on the driver's machine", async () => {
  const { worker, driver } = await fleet();
  await worker('one', { variables: { PAWL_SANDBOX: 'require' } });
  const maker = { command: `node -e "fetch('https://refused.test')" || touch mark` };
  expect(await driver().run({ ...MARK, maker, network: [] })).toMatchObject({
    outcome: 'success',
    sandbox: 'bubblewrap',
    refusedHosts: ['refused.test'],
  });
});
