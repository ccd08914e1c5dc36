import { isIPv6 } from 'node:net';

const TYPED = /^(?:[a-z][a-z\d+.-]*:\/\/)?(?:[^/@]*@)?(\*?\.)?([^/?#]*?)(?::(\d+))?(?:[/?#].*)?$/;
const NAME = /^([\w-]+\.)*[\w-]+$|^\[[\da-f:]+\]$/;

/** In a list, this stands for the whole network. */
export const ANY_HOST = '*';
/** The names under which a command reaches its own loopback. */
export const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

export interface Host {
  /** As a URL spells it. A leading `*.` stands for every name below the rest. */
  name: string;
  /** Absent, it is any. */
  port?: number;
}

/** Reads a host as people type it: in any letter case, with a port, or as a URL. */
export function parseHost(text: string): Host | undefined {
  const typed = text.trim().toLowerCase();
  if (typed === ANY_HOST) return { name: ANY_HOST };
  const [, below, host = '', digits] = TYPED.exec(isIPv6(typed) ? `[${typed}]` : typed) ?? [];
  if (/[\s\\@]|:[^\]]*$/.test(host) || !URL.canParse(`http://${host}`)) return undefined;
  const name = new URL(`http://${host}`).hostname.replace(/\.$/, '');
  const port = digits === undefined ? undefined : Number(digits);
  if (!NAME.test(name) || name.length > 253 || port === 0 || (port ?? 1) > 65_535) return undefined;
  return { name: below ? `*.${name}` : name, port };
}

export function hostText({ name, port }: Host): string {
  return port === undefined ? name : `${name}:${port}`;
}

/** Leaves out what is no host. */
export function parseHosts(texts: string[]): Host[] {
  return texts.flatMap((text) => parseHost(text) ?? []);
}

export function isListed(list: Host[], { name, port }: Host): boolean {
  const fits = (pattern: string): boolean =>
    pattern.startsWith(ANY_HOST) ? name.endsWith(pattern.slice(1)) : name === pattern;
  return list.some((one) => fits(one.name) && (one.port ?? port) === port);
}

/** As a socket wants it: an IPv6 address has no brackets. */
export function addressOf(name: string): string {
  return name.replace(/^\[|\]$/g, '');
}
