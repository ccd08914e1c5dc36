import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http2 from 'node:http2';
import { expect, onTestFinished } from 'vitest';
import { fleet, onFleet } from '../support/fleet.ts';
import { MARK } from '../support/sample.ts';

const KEY = 'a-key-for-the-tests';

/** The development server has neither TLS nor keys, so this stands in front of it and demands both. */
async function doorman({ top, address }) {
  const [cert, key] = [`${top}/cert.pem`, `${top}/key.pem`];
  const subject = '-subj /CN=localhost -addext subjectAltName=DNS:localhost -addext basicConstraints=critical,CA:FALSE';
  const args = `req -x509 -newkey rsa:2048 -nodes -days 1 ${subject}`.split(' ');
  execFileSync('openssl', [...args, '-keyout', key, '-out', cert], { stdio: 'pipe' });

  const behind = http2.connect(`http://${address}`).on('error', () => {});
  const server = http2.createSecureServer({ cert: fs.readFileSync(cert), key: fs.readFileSync(key) });
  server.on('stream', (stream, headers) => {
    stream.on('error', () => {});
    if (headers.authorization !== `Bearer ${KEY}`) {
      const refusal = { 'content-type': 'application/grpc', 'grpc-status': 16, 'grpc-message': 'Wrong key' };
      return stream.respond(refusal, { endStream: true });
    }
    const call = stream.pipe(behind.request({ ...headers, ':scheme': 'http' })).on('error', () => stream.close());
    let trailers = {};
    call.on('trailers', (sent) => {
      trailers = sent;
    });
    stream.on('wantTrailers', () => stream.sendTrailers(trailers)).on('close', () => call.close());
    call.on('response', (head) => {
      if (stream.destroyed) return;
      const endStream = 'grpc-status' in head;
      stream.respond(head, { endStream, waitForTrailers: !endStream });
      if (!endStream) call.pipe(stream);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    behind.destroy();
    server.close();
  });
  return {
    TEMPORAL_ADDRESS: `127.0.0.1:${server.address().port}`,
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert,
    TEMPORAL_TLS_SERVER_NAME: 'localhost',
  };
}

onFleet("Temporal's usual variables give the namespace, TLS and an API key", async () => {
  const one = await fleet();
  const create = ['operator', 'namespace', 'create', '--namespace', 'team', '--address', one.address];
  execFileSync('temporal', create, { env: { PATH: process.env.PATH, HOME: one.top }, stdio: 'pipe' });
  const variables = { ...(await doorman(one)), TEMPORAL_NAMESPACE: 'team', TEMPORAL_API_KEY: KEY };
  const loop = { ...MARK, maker: { command: 'env | grep -e TEMPORAL_API_KEY -e TEMPORAL_ADDRESS || touch mark' } };

  const stranger = await one.driver({}, { ...variables, TEMPORAL_API_KEY: 'another' }).run(loop);
  expect(stranger).toMatchObject({ code: 2, error: { message: expect.stringContaining('Wrong key') } });

  expect(await one.worker('a', { variables })).toMatchObject({ namespace: 'team' });
  expect(await one.driver({}, variables).run(loop)).toMatchObject({ code: 0, outcome: 'success' });
});
