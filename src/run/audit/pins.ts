import path from 'node:path';
import type { Audit } from '../../core/contract.ts';
import type { State } from '../../core/state.ts';
import { clip } from '../../core/words.ts';
import { simpleCommands } from '../../loop-file/shell.ts';
import { runProcess, shell } from '../../system/process.ts';
import type { Hooks } from '../context.ts';

const PIN_MS = 60_000;
/** A URL, a path from the home folder or from above the project, or an absolute one that is not the system's. */
const OUTSIDE = /:\/\/|^(~|\$HOME|\.\.)\/|^\/(?!(dev|bin|usr\/bin)\/)[\w.-]+\/\w/;

/** The version of each source. The user wrote these commands, so they run in the project. One that fails pins nothing. */
export async function readPins(
  { pins }: Audit,
  { project, contract }: State,
  { signal }: Hooks,
): Promise<Record<string, string>> {
  const job = { cwd: path.join(project, contract.dir), env: process.env, timeoutMs: PIN_MS, signal };
  const versions: Record<string, string> = {};
  for (const [name, command] of Object.entries(pins)) {
    const { code, cut, output } = await runProcess({ ...job, argv: shell(command) });
    if (code === 0 && !cut && output.trim()) versions[name] = clip(output, 200);
  }
  signal.throwIfAborted();
  return versions;
}

/** What a probe reads beyond the project, as far as its words tell: the pins that it names, and whether there is more. */
export function sourcesOf(run: string, { pins }: Audit): { pinned: string[]; hasOthers: boolean } {
  const placesIn = (command: string): string[] =>
    command.split(/[\s'"=;|&()<>,]+/).filter((word) => OUTSIDE.test(word));
  const programs = simpleCommands(run).map(([program]) => program);
  const unclaimed = new Set(placesIn(run));
  const pinned = Object.entries(pins).flatMap(([name, command]) => {
    const places = placesIn(command);
    const named = placesIn(run).filter((place) => places.some((own) => isNear(own, place)));
    for (const place of named) unclaimed.delete(place);
    // A pin such as `node: node --version` is of a program.
    return named.length > 0 || (places.length === 0 && programs.includes(name)) ? name : [];
  });
  return { pinned, hasOthers: unclaimed.size > 0 };
}

/** A pin that reads `lib/VERSION` stands for all of `lib`. */
function isNear(own: string, place: string): boolean {
  const source = own.replace(/\/(\.git|VERSION|[^/]*\.(json|toml|txt))?$/i, '');
  return place === source || place.startsWith(`${source}/`);
}
