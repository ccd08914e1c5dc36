import { createHmac, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { codeOf, PawlError } from '../system/errors.ts';
import { readText, sha256, writeAtomic } from '../system/files.ts';

export const SECRET = 'PAWL_WEBHOOK_SECRET';
const LEAST_SECRET = 16;
/** The most that GitHub sends. A body is hashed as it comes, and never kept. */
const MAX_BODY_BYTES = 25 * 1024 ** 2;
const REMEMBERED = 10_000;

export interface Endpoint {
  host: string;
  port: number;
  names: string[];
  /** The file that keeps the deliveries so far, so that a restart forgets none. */
  memory: string;
  signal: AbortSignal;
  onDelivery(name: string): void;
}

/** Listens for webhooks, and returns its address. A delivery only says "look now": nothing in it reaches a run. */
export async function listen(endpoint: Endpoint): Promise<string> {
  const secret = process.env[SECRET]?.trim() ?? '';
  if (secret.length < LEAST_SECRET) {
    throw new PawlError(
      `A webhook needs $${SECRET}, of at least ${LEAST_SECRET} characters.`,
      `Make one, and give it to the sender too: export ${SECRET}=$(openssl rand -hex 32)`,
    );
  }
  const server = http.createServer({ requestTimeout: 30_000, headersTimeout: 10_000 }, async (request, response) => {
    const [status, text] = await receive(request, endpoint, secret).catch((): Reply => [500, 'It could not be taken.']);
    response.writeHead(status, { 'content-type': 'text/plain', connection: 'close' }).end(`${text}\n`);
  });
  server.maxConnections = 100;
  endpoint.signal.addEventListener('abort', () => server.close().closeAllConnections());
  await once(server.listen(endpoint.port, endpoint.host), 'listening').catch((error: unknown) => {
    const message = `Pawl cannot listen on ${endpoint.host}, port ${endpoint.port}: ${codeOf(error)}.`;
    throw new PawlError(message, 'Choose another --port or --host.');
  });
  const { address, family, port } = server.address() as AddressInfo;
  return `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
}

type Reply = [status: number, text: string];

async function receive(request: http.IncomingMessage, endpoint: Endpoint, secret: string): Promise<Reply> {
  const header = (name: string): string => String(request.headers[name] ?? '');
  const name = request.url?.split('?')[0]?.slice(1) ?? '';
  const signature = header('x-hub-signature-256');
  const tooLarge: Reply = [413, 'The body is larger than the limit of 25 MB.'];
  const unsigned: Reply = [401, 'It needs the secret, as X-Hub-Signature-256 or as Authorization: Bearer.'];
  if (!endpoint.names.includes(name)) return [404, 'There is no such webhook.'];
  if (request.method !== 'POST') return [405, 'It takes a POST.'];
  if (!signature && !isSame(header('authorization').replace(/^bearer +/i, 'Bearer '), `Bearer ${secret}`))
    return unsigned;
  if (Number(header('content-length')) > MAX_BODY_BYTES) return tooLarge;

  const hmac = createHmac('sha256', secret);
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) return tooLarge;
    hmac.update(chunk);
  }
  if (signature && !isSame(signature, `sha256=${hmac.digest('hex')}`)) return unsigned;

  // GitHub's id for a delivery is not signed, so a replay could change it.
  const id = signature || header('idempotency-key');
  if (!id) return [400, 'With a bearer secret, each delivery needs an Idempotency-Key of its own.'];
  const mark = sha256(`${name} ${id}`).slice(0, 24);
  const marks = readText(endpoint.memory)?.split('\n') ?? [];
  if (marks.includes(mark)) return [409, 'This delivery has come before.'];
  writeAtomic(endpoint.memory, [...marks, mark].slice(-REMEMBERED).join('\n'));
  endpoint.onDelivery(name);
  return [202, 'A tick will follow.'];
}

function isSame(given: string, right: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(right)));
}
