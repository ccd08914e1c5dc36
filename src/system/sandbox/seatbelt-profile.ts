import { isWithin, parents } from '../files.ts';
import type { Confinement } from './confinement.ts';
import { LOOPBACK, parseHosts } from './hosts.ts';
import { wouldBe } from './mounts.ts';

// Of two rules for one operation the later holds, but one for a single operation beats any that ends in a star.
// Rules hold for real paths only, and also for one that does not exist yet.

const SERVICES = [
  'bsd.dirhelper',
  'coreservices.launchservicesd',
  'distributed_notifications@Uv3',
  'FontObjectsServer',
  'fonts',
  'FSEvents',
  'logd',
  'lsd.mapdb',
  'PowerManagement.control',
  'securityd.xpc',
  'SecurityServer',
  'system.logger',
  'system.notification_center',
  'system.opendirectoryd.libinfo',
  'system.opendirectoryd.membership',
];
const CERTIFICATE_SERVICES = ['ocspd', 'trustd.agent', 'SystemConfiguration.configd'];
const LOOKUP_SERVICES = ['networkd', 'SystemConfiguration.DNSConfiguration'];

/** Apple's `mktemp` ignores TMPDIR. Only names such as it makes are writable there, and not the caches beside them. */
const OF_MKTEMP = `^/private/var/folders/[^/]+/[^/]+/T/[^/]+\\.${'[A-Za-z0-9]'.repeat(8)}[A-Za-z0-9]*`;
const DEVICES = '^/dev/(null|zero|u?random|tty|ttys[0-9]+|ptmx|stdout|stderr|fd/[0-9]+|dtracehelper)$';

const BASE = [
  '(version 1)',
  '(deny default)',
  '(allow process-exec process-fork pseudo-tty system-socket)',
  '(allow process-info* signal mach-priv-task-port (target same-sandbox))',
  '(allow ipc-posix-shm ipc-posix-sem user-preference-read iokit-get-properties)',
  '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
  '(allow sysctl-read)',
  // It would show the variables of the user's other processes.
  '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
  '(allow sysctl-write (sysctl-name "kern.tcsm_enable"))',
  lookUp(SERVICES),
  '(allow file-read*)',
  `(allow file-write* file-ioctl (regex #"${DEVICES}"))`,
  `(allow file-write* (regex #"${OF_MKTEMP}$") (regex #"${OF_MKTEMP}/"))`,
];

/** The rules for macOS's `sandbox-exec`. `own` are more folders to write in. */
export function seatbeltProfile(confinement: Confinement, own: string[]): string {
  const written = [confinement.dir, ...confinement.writable, ...own].map(wouldBe);
  return [...BASE, ...fileRules(confinement, written), ...networkRules(confinement, written)].join('\n');
}

function fileRules({ dir, project, hidden, readOnly }: Confinement, written: string[]): string[] {
  const unseen = [project, ...hidden].map(wouldBe);
  const read = readOnly.map(wouldBe);
  const rules = [
    ...unseen.map((file) => ({ file, verbs: ['deny file-read* file-write*'] })),
    ...written.map((file) => ({ file, verbs: ['allow file-read* file-write*'] })),
    ...read.map((file) => ({ file, verbs: ['allow file-read*', 'deny file-write*'] })),
  ];
  // A rule goes by path, so whatever it guards must not be moved away with a folder above it.
  const above = new Set([...unseen, ...read].flatMap(parents));
  const pinned = [...above].filter((folder) => written.some((outer) => isWithin(outer, folder)));
  return [
    // An inner path comes after an outer one, so that its rule holds.
    ...rules
      .sort((a, b) => a.file.length - b.file.length)
      .flatMap(({ file, verbs }) => verbs.map((verb) => `(${verb} (subpath ${text(file)}))`)),
    ...pinned.map((folder) => `(deny file-write-unlink (literal ${text(folder)}))`),
    // Resolving a path looks at each of its parts, and some tools list every folder above their own.
    '(allow file-read-metadata (vnode-type DIRECTORY) (vnode-type SYMLINK))',
    ...parents(wouldBe(dir)).map((folder) => `(allow file-read* (literal ${text(folder || '/')}))`),
  ];
}

function networkRules({ network, allowlist, sockets }: Confinement, written: string[]): string[] {
  const own = (sockets ? ['/'] : written).flatMap((folder) => [
    `(allow network-bind (local unix-socket (subpath ${text(folder)})))`,
    `(allow network-outbound (remote unix-socket (subpath ${text(folder)})))`,
  ]);
  if (!network) return own;
  const common = [...own, lookUp(CERTIFICATE_SERVICES), '(allow network-bind network-inbound (local ip "*:*"))'];
  if (allowlist) {
    const local = parseHosts(allowlist.hosts).filter(({ name }) => LOOPBACK.includes(name));
    return [...common, ...local.map(({ port }) => `(allow network-outbound (remote ip "localhost:${port ?? '*'}"))`)];
  }
  return [
    ...common,
    lookUp(LOOKUP_SERVICES),
    '(allow network-outbound (remote ip "*:*") (control-name "com.apple.netsrc"))',
    '(allow network-outbound (literal "/private/var/run/mDNSResponder"))',
    '(allow network-outbound (remote unix-socket (path-regex #"^/private/tmp/(\\.s\\.PGSQL|mysql\\.sock)")))',
  ];
}

function lookUp(services: string[]): string {
  return `(allow mach-lookup ${services.map((name) => `(global-name "com.apple.${name}")`).join(' ')})`;
}

function text(value: string): string {
  return `"${value.replace(/["\\]/g, '\\$&')}"`;
}
