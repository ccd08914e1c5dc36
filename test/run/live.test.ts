import { once } from 'node:events';
import http from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { needs } from '../support/needs.ts';
import { verdicts } from '../support/project.ts';
import { turns } from '../support/sample.ts';
import { stage, USERS } from '../system/sandbox/stage.ts';

const ASK = 'fetch(process.argv[2]).then(({ ok }) => process.exit(ok ? 0 : 1));';

for (const user of USERS) {
  needs('bwrap')(`a live check has only what is carried, and is measured with no edit, as ${user}`, async () => {
    let isClosed = false;
    const tracker = http.createServer((request, response) => {
      isClosed ||= request.url === '/close';
      response.writeHead(isClosed ? 200 : 409).end();
    });
    onTestFinished(() => void tracker.close());
    await once(tracker.listen(0, '127.0.0.1'), 'listening');
    const ask = `node ask.js http://127.0.0.1:${tracker.address().port}`;
    const logins = { home: { '.netrc': 'made-up' }, variables: { TRACKER_TOKEN: 'made-up' } };
    const { succeeds, run, pawl } = stage({ 'ask.js': ASK }, { user, ...logins });
    const loop = {
      network: false,
      checks: { closed: { run: `test "$TRACKER_TOKEN" = made-up && grep -q made-up ~/.netrc && ${ask}`, live: true } },
      maker: turns('true', `${ask}/close`),
    };

    expect((await run(loop)).outcome).not.toBe('success');
    const told = (await pawl('show', '1')).stdout.replace(/\s+/g, ' ');
    expect(told).toContain('carry: [~/.netrc, $TRACKER_TOKEN]');

    const carried = await succeeds({ ...loop, carry: ['~/.netrc', '$TRACKER_TOKEN'], budget: { attempts: 2 } });
    expect(verdicts(carried)).toEqual(['repeat', 'promoted']);
    // Without a maker or an edit, no code but the user's can run.
    for (const idle of [{ maker: 'none' }, { scope: { protect: ['**'] } }])
      expect((await run({ ...loop, ...idle })).outcome).toBe('no-op');
  });
}
