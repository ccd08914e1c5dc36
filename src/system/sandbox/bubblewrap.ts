import path from 'node:path';
import { isWithin, lstat, sha256 } from '../files.ts';
import type { Confinement, Sandbox } from './confinement.ts';
import { homeAndCaches } from './home.ts';
import { layer, layerable, onPath, real, showAgain } from './mounts.ts';
import { temporaryFolders } from './temporary.ts';

// Descendants die only with both a PID namespace and --die-with-parent. Root could unmount a mask but for --cap-drop.
const ISOLATION = ['--unshare-all', '--die-with-parent', '--cap-drop', 'ALL'];
const SYSTEM = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'];

/** What a system needs from /run, which is masked for its sockets. */
const RUN_PROGRAMS = ['/run/current-system', '/run/wrappers', '/run/opengl-driver'];
const RUN_SERVERS = ['/run/postgresql', '/run/mysqld', '/run/redis'];

export function bubblewrap(overlays: boolean, program = 'bwrap'): Sandbox {
  const canLayer = overlays ? layerable() : () => false;

  return {
    name: 'bubblewrap',
    remounts: true,
    overlays,
    async wrap(argv, confinement) {
      const { project, cwd, network } = confinement;
      const args = [
        ...ISOLATION,
        ...(network ? ['--share-net'] : []),
        ...SYSTEM,
        ...maskRun(confinement),
        ...temporaryFolders(argv, confinement, canLayer),
        ...homeAndCaches(confinement, canLayer),
        ...projectAndMasks(confinement),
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

/** An outer path is mounted before an inner one, so that the inner one's rule holds. */
function projectAndMasks({ dir, project, hidden, writable, readOnly, layers, state }: Confinement): string[] {
  const existing = (paths: string[]): string[] => paths.flatMap((one) => real(one) ?? []);
  const shown = new Set(existing([...writable, ...readOnly]));
  const masked = existing(hidden).filter((one) => !shown.has(one) && !isWithin(project, one));
  const mask = (one: string): string[] =>
    lstat(one)?.isDirectory() ? ['--tmpfs', one] : ['--dev-bind', '/dev/null', one];
  const mounts: [target: string, args: string[]][] = [
    ...masked.map((one): [string, string[]] => [one, mask(one)]),
    ...existing(writable).map((one): [string, string[]] => [one, ['--bind', one, one]]),
    ...existing(readOnly).map((one): [string, string[]] => [one, ['--ro-bind', one, one]]),
    [project, ['--bind', dir, project]],
    ...layers.map(({ source, path: file }): [string, string[]] => {
      const target = path.join(project, file);
      return [target, layer([source], path.join(state, 'layers', sha256(file).slice(0, 12)), target)];
    }),
  ];
  return mounts.sort(([a], [b]) => a.length - b.length).flatMap(([, args]) => args);
}
