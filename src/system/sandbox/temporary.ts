import path from 'node:path';
import { real } from '../files.ts';
import type { Env } from '../process.ts';
import type { Confinement } from './confinement.ts';
import { type CanLayer, onPath, passingLayer, showAgain } from './mounts.ts';

/** A path in the place of a program, or of an interpreter's script. */
const EXECUTED =
  /(?:^|[;&|(\n]|\b(?:(?:ba|da|z)?sh|node|python[\d.]*|ruby|perl|exec|env|time|timeout \S+) )[ \t]*(?:\w+=\S* +)*["']?((?:~|\$HOME"?|\$\{HOME\}"?|\.\.)?\/[^\s"';&|()<>]+)/g;

/** Each command gets temporary folders of its own. Without a layer they hold only what it needs in order to start. */
export function temporaryFolders(argv: string[], { env, sockets }: Confinement, canLayer: CanLayer): string[] {
  const folders = temporariesOf(env);
  const agent = sockets && env.SSH_AUTH_SOCK ? [env.SSH_AUTH_SOCK] : [];
  const programs = [...onPath(env.PATH), ...argv.flatMap(executedBy).filter(path.isAbsolute)];
  const empty = (folder: string): string[] => {
    // A program needs its neighbours: a link's target, a script's modules.
    const entries = programs.map((program) => entryOf(folder, program));
    return ['--tmpfs', folder, ...showAgain(folder, [...entries, ...agent])];
  };
  // One that lies in another has a layer of its own, since a folder between the two may be another owner's.
  return folders.flatMap((folder) =>
    canLayer(folder) ? [...passingLayer(folder), ...showAgain(folder, agent)] : empty(folder),
  );
}

export function temporariesOf(env: Env): string[] {
  return [...new Set(['/tmp', '/var/tmp', env.TMPDIR].flatMap((folder) => real(folder) ?? []))].sort();
}

/** A path that the command has named before may be one that it writes first, as a compiler does. */
export function executedBy(command: string): string[] {
  return [...command.matchAll(EXECUTED)].flatMap(({ 1: file = '', index }) =>
    command.indexOf(file) >= index ? file : [],
  );
}

/** `/tmp/a` for `/tmp/a/b/c`. */
function entryOf(folder: string, file: string): string {
  const [name = ''] = path.relative(folder, file).split('/');
  return path.join(folder, name);
}
