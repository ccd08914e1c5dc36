import http from 'node:http';
import https from 'node:https';
import { unescape as decoded } from 'node:querystring';
import type { Env } from '../process.ts';
import { type Host, isListed, LOOPBACK, parseHosts } from './hosts.ts';

/** The user's own proxy for a host, if their variables name one. */
export function upstreamFor(target: Host, scheme: 'http' | 'https', env: Env): URL | undefined {
  const variable = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const given = variable(`${scheme}_proxy`) || variable('all_proxy');
  // An entry of NO_PROXY covers a name and all below it, however it is written.
  const entries = (variable('no_proxy') ?? '').split(/[\s,]+/).map((entry) => entry.replace(/^\*?\./, ''));
  const direct = parseHosts([...LOOPBACK, ...entries.flatMap((entry) => [entry, `.${entry}`])]);
  if (!given || isListed(direct, target)) return undefined;
  const address = given.includes('://') ? given : `http://${given}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new Error('Your own proxy is no HTTP proxy');
}

export function requestThrough(proxy: URL, options: http.RequestOptions): http.ClientRequest {
  const login = Buffer.from(decoded(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = { ...options.headers, ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }) };
  // Left to itself, Node would check the proxy's certificate against the Host header.
  const request = { ...options, headers, agent: false, servername: proxy.hostname };
  return (proxy.protocol === 'https:' ? https : http).request(proxy.origin, request);
}
