import fs from 'node:fs';
import path from 'node:path';
import { bubblewraps } from '../../src/system/sandbox/programs.ts';
import { temporary } from './folder.ts';
import { isUsable } from './needs.ts';

/**
 * The words that start a program on a machine whose every bubblewrap is this script, or that has none.
 * Pawl looks beyond PATH, so the real ones are covered by mounts.
 */
export function withBubblewrap(script = '') {
  if (!isUsable('bwrap')) return [];
  const stand = path.join(temporary({ bwrap: script }), 'bwrap');
  const covers = [...bubblewraps()].flatMap((file) => ['--ro-bind', stand, fs.realpathSync(file)]);
  return ['bwrap', '--dev-bind', '/', '/', '--die-with-parent', ...covers];
}
