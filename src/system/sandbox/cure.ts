import fs from 'node:fs';
import { tried } from '../errors.ts';
import { located } from './programs.ts';

const INSTALL = {
  'apt-get': 'apt-get install bubblewrap',
  dnf: 'dnf install bubblewrap',
  yum: 'yum install bubblewrap',
  pacman: 'pacman -S bubblewrap',
  zypper: 'zypper install bubblewrap',
  apk: 'apk add bubblewrap',
};
const APPARMOR_FILE = '/etc/apparmor.d/bwrap';
const APPARMOR_PROFILE = 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }';
/** Under Ubuntu's rule a namespace can be made, and nothing can be done in it. */
const OF_APPARMOR = /setting up [ug]id map: Permission denied|RTM_NEW(ADDR|LINK): Operation not permitted/;
const CONTAINER_OPTIONS = ['seccomp', 'apparmor', 'systempaths'].map((one) => `--security-opt ${one}=unconfined`);

/** The kernel says ENOSPC for this, as it does for a full disk. */
export function isOutOfNamespaces(output: string): boolean {
  return /Creating new namespace failed.*(ENOSPC|No space left)/.test(output);
}

/** What gives this machine a sandbox, with each command on a line of its own. `said` is absent where none is installed. */
export function cureFor(said?: string): string {
  if (process.platform === 'darwin')
    return 'macOS starts no sandbox inside another, such as that of a chat. Run Pawl in your own terminal.';
  return (said === undefined ? install() : causeOf(said)).join('\n');
}

function causeOf(said: string): string[] {
  if (isOutOfNamespaces(said)) return sysctl('No namespaces are left.', `${spentLimit()}=30000`);
  if (OF_APPARMOR.test(said)) return appArmor();
  if (isContainer()) {
    return [
      'This container forbids the namespaces that bubblewrap needs. Start it with these options:',
      `docker run ${CONTAINER_OPTIONS.join(' ')} IMAGE`,
    ];
  }
  if (setting('kernel.apparmor_restrict_unprivileged_userns') === '1') return appArmor();
  if (setting('kernel.unprivileged_userns_clone') === '0')
    return sysctl('This kernel gives user namespaces only to root.', 'kernel.unprivileged_userns_clone=1');
  return [
    "Bubblewrap needs user namespaces, which WSL 1 and a chat's own sandbox lack. In your own terminal, this must work:",
    'bwrap --unshare-all --ro-bind / / --proc /proc true',
  ];
}

function install(): string[] {
  const [, command] = Object.entries(INSTALL).find(([manager]) => located(manager).length > 0) ?? [];
  return command ? ['Install bubblewrap:', asRoot(command)] : ["Install your system's package of bubblewrap."];
}

function appArmor(): string[] {
  return [
    ...(fs.existsSync('/usr/bin/bwrap') ? [] : install()),
    "Ubuntu's AppArmor rule denies bubblewrap its user namespaces. Allow them, for that program alone:",
    `echo '${APPARMOR_PROFILE}' | ${asRoot(`tee ${APPARMOR_FILE}`)}`,
    asRoot(`apparmor_parser -r ${APPARMOR_FILE}`),
  ];
}

function spentLimit(): string {
  const limits = ['user', 'mnt', 'pid', 'net', 'ipc', 'uts'].map((kind) => `user.max_${kind}_namespaces`);
  return limits.find((limit) => setting(limit) === '0') ?? 'user.max_user_namespaces';
}

function sysctl(cause: string, change: string): string[] {
  const file = '/etc/sysctl.d/90-namespaces.conf';
  return [
    `${cause} Change that${isContainer() ? ", on this container's host" : ''}:`,
    `echo ${change} | ${asRoot(`tee -a ${file}`)}`,
    asRoot(`sysctl -p ${file}`),
  ];
}

function asRoot(command: string): string {
  return process.getuid?.() === 0 ? command : `sudo ${command}`;
}

function setting(name: string): string | undefined {
  // It may be absent, or for root alone.
  return tried(() => fs.readFileSync(`/proc/sys/${name.replace('.', '/')}`, 'utf8').trim());
}

function isContainer(): boolean {
  const { container, KUBERNETES_SERVICE_HOST } = process.env;
  return Boolean(container || KUBERNETES_SERVICE_HOST) || ['/.dockerenv', '/run/.containerenv'].some(fs.existsSync);
}
