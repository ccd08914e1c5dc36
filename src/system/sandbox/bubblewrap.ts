import path from 'node:path';
import { real } from '../files.ts';
import type { Confinement, Sandbox } from './confinement.ts';
import { layerable, onPath, showAgain } from './mounts.ts';
import { temporaryFolders } from './temporary.ts';
import { mountsFor } from './visibility.ts';

// Descendants die only with both a PID namespace and --die-with-parent. Root could unmount a mask but for --cap-drop.
const ISOLATION = ['--unshare-all', '--die-with-parent', '--cap-drop', 'ALL'];
const SYSTEM = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'];

/** What a system needs from /run, which is masked for its sockets. */
const RUN_PROGRAMS = ['/run/current-system', '/run/wrappers', '/run/opengl-driver'];
const RUN_SERVERS = ['/run/postgresql', '/run/mysqld', '/run/redis'];

export function bubblewrap(overlays: boolean, program = 'bwrap'): Sandbox {
  return {
    name: 'bubblewrap',
    remounts: true,
    overlays,
    async wrap(argv, confinement) {
      const { project, cwd, network } = confinement;
      const canLayer = overlays ? layerable() : () => false;
      const args = [
        ...ISOLATION,
        ...(network ? ['--share-net'] : []),
        ...SYSTEM,
        ...maskRun(confinement),
        ...temporaryFolders(argv, confinement, canLayer),
        ...mountsFor(confinement, canLayer),
        ...['--chdir', path.join(project, cwd)],
      ];
      // The shell turns a missing program into 127, where bubblewrap would exit with 1.
      const command = argv[0] === '/bin/sh' ? argv : ['/bin/sh', '-c', 'exec "$@"', 'sh', ...argv];
      return { argv: [program, ...args, '--', ...command] };
    },
  };
}

function maskRun({ sockets, network, env }: Confinement): string[] {
  if (sockets || !real('/run')) return [];
  const needed = [
    real('/etc/resolv.conf') ?? '',
    ...RUN_PROGRAMS,
    ...(network ? RUN_SERVERS : []),
    ...onPath(env.PATH),
  ];
  const runtime = env.XDG_RUNTIME_DIR?.startsWith('/run/') ? ['--perms', '0700', '--dir', env.XDG_RUNTIME_DIR] : [];
  return ['--tmpfs', '/run', ...runtime, ...showAgain('/run', needed)];
}
