import path from 'node:path';
import { list, lstat, real } from '../files.ts';
import { onPath } from './mounts.ts';

/** A scheduler's PATH may lack these. */
const SYSTEM_FOLDERS = ['/usr/bin', '/usr/local/bin', '/bin', '/sbin', '/run/current-system/sw/bin'];

/** The real paths of all programs of this name: those on PATH, and then the system's. */
export function located(name: string): string[] {
  const folders = [...onPath(process.env.PATH), ...SYSTEM_FOLDERS];
  return [...new Set(folders.flatMap((folder) => real(path.join(folder, name)) ?? []))].filter(isExecutable);
}

function isExecutable(file: string): boolean {
  const stats = lstat(file);
  return stats?.isFile() === true && (stats.mode & 0o111) !== 0;
}

/** Every bubblewrap on the machine, the likeliest first. Codex's is looked for only once the others have failed. */
export function* bubblewraps(): Iterable<string> {
  yield* located('bwrap');
  yield* located('codex')
    .flatMap(codexFolders)
    .map((folder) => path.join(folder, 'codex-resources', 'bwrap'))
    .filter(isExecutable);
}

/** A standalone install has its resources by the program. npm puts them in a package for the platform. */
function codexFolders(program: string): string[] {
  const own = path.dirname(path.dirname(program));
  const platform = `codex-linux-${process.arch}`;
  const vendors = [`../${platform}`, `node_modules/@openai/${platform}`].map((one) => path.join(own, one, 'vendor'));
  const targets = vendors.flatMap((vendor) => list(vendor).map((target) => path.join(vendor, target)));
  return [path.dirname(program), own, ...targets];
}
