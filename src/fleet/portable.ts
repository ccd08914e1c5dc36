import type { Draft } from '../core/contract.ts';
import type { State } from '../core/state.ts';
import { clip, some } from '../core/words.ts';
import { names } from '../run/start/clues.ts';
import { isSpelledKey } from '../run/turn/keys.ts';
import { PawlError } from '../system/errors.ts';
import { isWithin } from '../system/files.ts';

// A worker has the project's snapshots, and nothing else of this machine. These refuse a loop that needs more.

export function requirePortable(loop: Draft, root: string): void {
  if (loop.audit) throw new PawlError('An audit does not run on a fleet.', 'Leave out --fleet.');
  if (loop.mode === 'step') throw new PawlError('Step mode does not run on a fleet.', 'Leave out --fleet.');
  const agents = [loop.makers, loop.checker ?? [], loop.council].flat();
  const [key] = agents.flatMap(({ env = {} }) => Object.entries(env)).find((entry) => isSpelledKey(...entry)) ?? [];
  if (key) {
    throw new PawlError(
      `An agent's "env" spells out ${key}, and logins do not travel to workers.`,
      `Set it on each worker, and write  ${key}: $${key}`,
    );
  }
  const checks = [...loop.checks, ...loop.holdouts].map(({ run }) => run);
  const programs = agents.map((agent) => ('bin' in agent ? agent.bin : undefined));
  const commands = [...checks, ...programs, loop.verifier, loop.metric?.command, loop.same, loop.setup];
  const tied = commands.find((command) => command && names(root, command));
  if (tied) {
    throw new PawlError(
      `A command names ${root}, where a worker does not have the project: ${clip(tied, 200)}`,
      'Use paths relative to the project, and for an agent\'s "bin" a name on the workers\' PATH.',
    );
  }
}

export function requireSupplied({ contract: { setup, carry }, baseline }: State): void {
  const lacking = baseline.dependencies.filter((folder) => !carry.files.some((file) => isWithin(file, folder)));
  if (setup || lacking.length === 0) return;
  throw new PawlError(
    `Workers do not have ${some(lacking)}, and the loop does not say how to install dependencies.`,
    'Say it, such as: --setup "npm ci". If the checks need none: --setup true',
  );
}
