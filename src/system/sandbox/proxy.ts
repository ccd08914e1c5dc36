import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { pipeline } from 'node:stream';
import { messageOf } from '../errors.ts';
import type { Env } from '../process.ts';
import type { Allowlist } from './confinement.ts';
import { addressOf, type Host, hostText, isListed, parseHost, parseHosts } from './hosts.ts';
import { requestThrough, upstreamFor } from './upstream.ts';

const FOR_ONE_HOP = /^(proxy-.*|connection|keep-alive)$/;

class Refusal extends Error {}

/** One command's way out: an HTTP proxy that passes on only what goes to a listed host. It reads no TLS. */
export class HostProxy {
  private readonly hosts: Host[];
  private readonly parser = http.createServer({ requestTimeout: 0 });
  private readonly listeners: net.Server[] = [];
  private readonly streams = new Set<{ destroy(): void }>();

  /** `env` may name a proxy of the user's own. */
  constructor(
    private readonly allowlist: Allowlist,
    private readonly env: Env,
  ) {
    this.hosts = parseHosts(allowlist.hosts);
    this.parser.on('request', (request, response) =>
      this.relay(request, response).catch((error: unknown) =>
        response.writeHead(...statusOf(error)).end(`${messageOf(error)}\n`),
      ),
    );
    this.parser.on('connect', (request, client: net.Socket, head) =>
      this.tunnel(request, client, head).catch((error: unknown) =>
        client.end(`HTTP/1.1 ${statusOf(error).join(' ')}\r\nContent-Length: 0\r\n\r\n`),
      ),
    );
  }

  /** Speaks as a proxy to whoever connects. */
  serve(listener: net.Server): void {
    this.accept(listener, (client) => this.parser.emit('connection', client));
  }

  /** Joins whoever connects to one host, whatever they speak. */
  forward(listener: net.Server, target: Required<Host>): void {
    this.accept(listener, (client) => join(client, this.dial(target)));
  }

  close(): void {
    for (const listener of this.listeners) listener.close();
    for (const stream of this.streams) stream.destroy();
  }

  private accept(listener: net.Server, take: (client: net.Socket) => void): void {
    this.listeners.push(listener);
    listener.on('error', () => {});
    listener.on('connection', (client) => take(this.held(Object.assign(client, { allowHalfOpen: true }).setNoDelay())));
  }

  private async tunnel({ url = '' }: http.IncomingMessage, client: net.Socket, head: Buffer): Promise<void> {
    const target = this.admitted(url, 443);
    const proxy = upstreamFor(target, target.port === 80 ? 'http' : 'https', this.env);
    const server = proxy ? await this.dialThrough(proxy, target) : this.dial(target);
    if (!proxy) await once(server, 'connect');
    client.write('HTTP/1.1 200 Connection established\r\n\r\n');
    server.write(head);
    join(client, server);
  }

  private async relay(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const url = new URL(request.url ?? '');
    const target = this.admitted(url.host, url.protocol === 'https:' ? 443 : 80);
    if (url.protocol !== 'http:') throw new Error('Ask for a tunnel, by CONNECT');
    const proxy = upstreamFor(target, 'http', this.env);
    const options = { method: request.method, headers: { ...endToEnd(request.headers), host: url.host } };
    const onward = this.held(
      proxy ? requestThrough(proxy, { ...options, path: url.href }) : http.request(url, { ...options, agent: false }),
    );
    request.pipe(onward);
    response.on('close', () => onward.destroy());
    const [answer] = (await once(onward, 'response')) as [http.IncomingMessage];
    response.writeHead(answer.statusCode ?? 502, endToEnd(answer.headers)).flushHeaders();
    pipeline(answer, response, () => {});
  }

  /** It goes by the name alone, so a host that is refused is never looked up. */
  private admitted(text: string, usualPort: number): Required<Host> {
    const host = parseHost(text);
    if (!host || host.name.includes('*')) throw new Error('That is no host');
    const { name, port = usualPort } = host;
    if (isListed(this.hosts, { name, port })) return { name, port };
    this.allowlist.onRefused(port === 80 || port === 443 ? name : hostText(host));
    throw new Refusal(
      `Pawl refused ${hostText(host)}: it is not among the hosts that this loop lists under "network".`,
    );
  }

  private dial({ name, port }: Required<Host>): net.Socket {
    return this.held(net.connect({ host: addressOf(name), port, allowHalfOpen: true, noDelay: true }));
  }

  private async dialThrough(proxy: URL, target: Host): Promise<net.Socket> {
    const path = hostText(target);
    const request = this.held(requestThrough(proxy, { method: 'CONNECT', path, headers: { host: path } }).end());
    const [{ statusCode }, server, head] = (await once(request, 'connect')) as [
      http.IncomingMessage,
      net.Socket,
      Buffer,
    ];
    this.held(server).unshift(head);
    if (statusCode === 200) return server;
    server.destroy();
    throw new Error(`Your own proxy answered ${statusCode}`);
  }

  /** It ends with the command, and its errors are that command's business. */
  private held<T extends net.Socket | http.ClientRequest>(stream: T): T {
    this.streams.add(stream);
    stream.on('error', () => {}).on('close', () => this.streams.delete(stream));
    return stream;
  }
}

function join(client: net.Socket, server: net.Socket): void {
  pipeline(client, server, () => {});
  pipeline(server, client, () => {});
}

/** Of a failed tunnel, a client shows only the status line. */
function statusOf(error: unknown): [number, string] {
  if (error instanceof Refusal) return [403, 'Not among the hosts that this Pawl loop allows'];
  return [502, messageOf(error).replace(/[^ -~]+/g, ' ') || 'The host does not answer'];
}

function endToEnd(headers: http.IncomingHttpHeaders): http.OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !FOR_ONE_HOP.test(name)));
}
