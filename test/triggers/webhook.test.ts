import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { expect, test } from 'vitest';
import { COUNTED, triggered } from './sample.ts';

const SECRET = 'a made-up secret for this test';
const HOOKED = {
  ...COUNTED,
  checks: { seen: { run: 'echo "secret:$PAWL_WEBHOOK_SECRET" >> ~/checked', live: true } },
  trigger: { webhook: 'push' },
};

function signed(body, secret = SECRET) {
  return { 'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}` };
}

async function post({ loops: [{ url }] }, headers, body = '{}') {
  const request = http.request(url, { method: 'POST', headers });
  // A refusal closes the connection under a body that is still being sent.
  request.on('error', () => {}).end(body);
  const [response] = await once(request, 'response');
  return response.resume().statusCode;
}

test('only a signed delivery of a fair size ticks, and only once, also after a restart', async () => {
  const { serve, lines } = triggered(HOOKED, {}, { variables: { PAWL_WEBHOOK_SECRET: SECRET } });
  const first = await serve('--port', '0');
  expect(first.loops[0].url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/push$/);
  const bearer = { authorization: `Bearer ${SECRET}` };
  const huge = Buffer.alloc(25 * 1024 ** 2 + 1);
  expect([
    await post(first, {}),
    await post(first, signed('{}', 'another secret')),
    await post(first, signed('another body')),
    await post(first, { authorization: 'Bearer wrong', 'idempotency-key': '1' }),
    await post(first, bearer),
    await post(first, { ...signed('{}'), 'content-length': huge.length }),
    await post(first, { ...signed(huge), 'transfer-encoding': 'chunked' }, huge),
  ]).toEqual([401, 401, 401, 401, 400, 413, 413]);
  expect(lines('checked')).toEqual([]);

  // The kill comes before the tick has started, and the next server makes up for it.
  expect(await post(first, signed('{}'))).toBe(202);
  await first.end('SIGKILL');
  const second = await serve('--port', '0');
  await second.ticked(1);
  expect(await post(second, { ...signed('{}'), 'x-github-delivery': 'another id' })).toBe(409);
  const keyed = { ...bearer, 'idempotency-key': '1' };
  expect([await post(second, keyed), await post(second, keyed)]).toEqual([202, 409]);
  await second.ticked(2);
  expect(lines('checked')).toEqual(['secret:', 'secret:']);
});

test('it does not listen without a secret, or on an empty host', async () => {
  const { json } = triggered(HOOKED);
  expect((await json('serve', '--port', '0')).error.message).toContain('needs $PAWL_WEBHOOK_SECRET');
  expect((await json('serve', '--port', '0', '--host', '')).error.message).toContain('must be an address');
});
