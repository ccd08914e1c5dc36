import fs from 'node:fs';
import path from 'node:path';
import type { Contract } from '../../core/contract.ts';
import type { Hash } from '../../core/events.ts';
import type { State } from '../../core/state.ts';
import { PawlError } from '../../system/errors.ts';
import { isWithin, sha256 } from '../../system/files.ts';
import { scriptsOf } from './scripts.ts';

/** Anything larger is an installed program. */
const MAX_SCRIPT_BYTES = 1024 ** 2;

/** The files on disk that a contract was frozen from. */
export function sourcesOf(contract: Contract, root: string): Record<string, Hash> {
  const { file, checks, holdouts, verifier, metric, same, scope, dir, discover } = contract;
  const commands = [...[...checks, ...holdouts].map(({ run }) => run), verifier, metric?.command, same];
  const outside = commands
    .flatMap((command) => scriptsOf(command ?? '', '/', path.join(root, dir)))
    .map((script) => `/${script}`)
    .filter((script) => !isWithin(root, script));
  // The user may edit a plan meanwhile, and `apply` ticks it.
  const frozen = scope.frozen.filter((one) => !(discover && 'tasks' in discover && one === discover.tasks));
  const all = [file ?? [], frozen.map((script) => path.join(root, script)), outside].flat();
  return Object.fromEntries(all.flatMap((source) => (hashOf(source) ? [[source, hashOf(source)]] : [])));
}

/** The run would go on by the frozen ones, and its result would seem to be that of the changed. */
export function requireUnaltered({ baseline, run }: State): void {
  const [altered] = Object.entries(baseline.sources ?? {}).find(([source, hash]) => hashOf(source) !== hash) ?? [];
  if (!altered) return;
  throw new PawlError(
    `${altered} was altered after run ${run} froze its loop.`,
    `Put it back as it was. If the user wants the change, start anew from this run's best: pawl start --from ${run}`,
  );
}

function hashOf(file: string): Hash {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size < MAX_SCRIPT_BYTES ? sha256(fs.readFileSync(file)) : '';
}
