import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import type { Project } from '../storage/home.ts';
import { codeOf, PawlError } from '../system/errors.ts';
import { api } from './api.ts';
import { ASSETS } from './assets.ts';
import { guard, headers } from './guard.ts';

const HOST = '127.0.0.1';

/** Serves the dashboard until `signal` ends it, and returns its address, which holds the secret. */
export async function serveDashboard(project: Project, port: number, signal: AbortSignal): Promise<string> {
  const secret = randomBytes(18).toString('base64url');
  const app = new Hono().use(headers, guard(secret));
  app.get(`/${secret}`, (c) => c.redirect(`/${secret}/`));
  for (const [name, [type, text]] of Object.entries(ASSETS)) {
    app.get(`/${secret}/${name}`, (c) => c.body(text, 200, { 'content-type': `${type}; charset=utf-8` }));
  }
  app.route(`/${secret}/api`, api(project));

  const server = http.createServer(getRequestListener(app.fetch));
  const listen = (on: number): Promise<unknown> => once(server.listen(on, HOST), 'listening');
  await listen(port)
    .catch((error: unknown) => (codeOf(error) === 'EADDRINUSE' ? listen(0) : Promise.reject(error)))
    .catch((error: unknown) => {
      throw new PawlError(`Pawl cannot listen on ${HOST}, port ${port}: ${codeOf(error)}.`, 'Choose another --port.');
    });
  signal.addEventListener('abort', () => server.close().closeAllConnections());
  return `http://${HOST}:${(server.address() as AddressInfo).port}/${secret}/`;
}
