import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { bubblewraps } from '../../src/system/sandbox/programs.ts';
import { temporary } from './folder.ts';

/**
 * The words that start a program on a machine whose every bubblewrap is this script, or that has none.
 * Pawl looks beyond PATH, so the real ones are covered by mounts.
 */
export function withBubblewrap(script = '') {
  const working = [...bubblewraps()].find((file) => spawnSync(file, ['--bind', '/', '/', 'true']).status === 0);
  if (!working) return [];
  const stand = path.join(temporary({ bwrap: script }), 'bwrap');
  const covers = [...bubblewraps()].flatMap((file) => ['--ro-bind', stand, fs.realpathSync(file)]);
  return [working, '--dev-bind', '/', '/', '--die-with-parent', ...covers];
}
