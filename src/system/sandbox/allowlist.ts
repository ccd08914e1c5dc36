import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import { readText, writeAtomic } from '../files.ts';
import type { Env, Job } from '../process.ts';
import type { Allowlist, Confinement, Sandbox, Wrapped } from './confinement.ts';
import { addressOf, type Host, LOOPBACK, parseHosts } from './hosts.ts';
import LISTEN from './listen.cjs?raw';
import PROXIED_FETCH from './proxied-fetch.cjs?raw';
import { HostProxy } from './proxy.ts';

const PROXY_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY'].flatMap((name) => [name, name.toLowerCase()]);

/** Gets Node, its script and the ports to forward, then the command, which must not inherit the channel to Pawl. */
const LAUNCH = `
port=$(NODE_OPTIONS= NODE_V8_COVERAGE= NODE_EXTRA_CA_CERTS= NODE_CHANNEL_FD=3 "$1" -e "$2" $3 </dev/null) || exit
shift 3
unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE
export ${PROXY_VARIABLES.map((name) => `${name}="http://127.0.0.1:$port"`).join(' ')}
exec "$@" 3>&-`;

export type Limited = Wrapped & Pick<Job, 'onListener'>;

/** Wraps a command so that its only way out is a proxy in this process. */
export async function wrapLimited(
  sandbox: Sandbox,
  argv: string[],
  confinement: Confinement,
  allowlist: Allowlist,
): Promise<Limited> {
  const { env, state, readOnly } = confinement;
  const preload = path.join(state, 'proxied-fetch.cjs');
  if (readText(preload) !== PROXIED_FETCH) writeAtomic(preload, PROXIED_FETCH);
  const proxy = new HostProxy(allowlist, { ...process.env, ...env });
  const local = parseHosts(allowlist.hosts).filter(({ name }) => LOOPBACK.includes(name));
  const shown = { ...confinement, readOnly: [...readOnly, preload, process.execPath] };
  try {
    const wrap = sandbox.name === 'bubblewrap' ? onOwnLoopback : onSharedLoopback;
    const wrapped = await wrap({ sandbox, argv, confinement: shown, proxy, local, allowlist });
    const cleanUp = (): void => {
      proxy.close();
      wrapped.cleanUp?.();
    };
    return { ...wrapped, env: { ...wrapped.env, ...variables({ ...env, ...wrapped.env }, preload) }, cleanUp };
  } catch (error) {
    proxy.close();
    throw error;
  }
}

interface Parts {
  sandbox: Sandbox;
  argv: string[];
  confinement: Confinement;
  allowlist: Allowlist;
  proxy: HostProxy;
  /** The listed hosts on the machine's loopback. A command reaches those without the proxy. */
  local: Host[];
}

async function onOwnLoopback({ sandbox, argv, confinement, proxy, local }: Parts): Promise<Limited> {
  const names = new Map(local.flatMap(({ name, port }) => (port ? [port] : portsInUse()).map((one) => [one, name])));
  const launch = ['/bin/sh', '-c', LAUNCH, 'sh', process.execPath, LISTEN, [...names.keys()].join(' '), ...argv];
  const onListener = (listener: net.Server): void => {
    const { port } = listener.address() as net.AddressInfo;
    const name = names.get(port);
    if (name) proxy.forward(listener, { name, port });
    else proxy.serve(listener);
  };
  return { ...(await sandbox.wrap(launch, { ...confinement, network: false })), onListener };
}

/** The sandbox admits the listed ports of the machine's loopback, and the proxy's becomes one of them. */
async function onSharedLoopback({ sandbox, argv, confinement, proxy, allowlist }: Parts): Promise<Limited> {
  const listener = net.createServer().listen(0, '127.0.0.1');
  proxy.serve(listener);
  await once(listener, 'listening');
  const address = `127.0.0.1:${(listener.address() as net.AddressInfo).port}`;
  const hosts = [...allowlist.hosts, address];
  const wrapped = await sandbox.wrap(argv, { ...confinement, allowlist: { ...allowlist, hosts } });
  const env = Object.fromEntries(PROXY_VARIABLES.map((name) => [name, `http://${address}`]));
  return { ...wrapped, env: { ...wrapped.env, ...env } };
}

function variables({ NODE_OPTIONS = '' }: Env, preload: string): Env {
  const own = LOOPBACK.map(addressOf).join(',');
  const options = `--require ${JSON.stringify(preload)} ${NODE_OPTIONS}`.trim();
  return { NO_PROXY: own, no_proxy: own, NODE_USE_ENV_PROXY: '1', NODE_OPTIONS: options };
}

/** The TCP ports on which something listens on this machine now. */
function portsInUse(): number[] {
  const table = ['tcp', 'tcp6'].map((name) => readText(`/proc/net/${name}`) ?? '').join('\n');
  return Array.from(table.matchAll(/^ *\d+: \w+:(\w+) \S+ 0A /gm), ([, port = '']) => Number.parseInt(port, 16));
}
