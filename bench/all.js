// Runs every bench, one at a time, each in a process of its own.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

for (const name of [
  'start-up',
  'commands',
  'attempt',
  'check',
  'first',
  'profile',
  'scale',
  'long',
  'items',
  'candidates',
  'fleet',
  'tick',
  'audit',
  'reuse',
  'hook',
  'flood',
  'report',
  'ui',
  'noise',
  'sandbox',
  'network',
  'waiting',
  'sessions',
  'honest',
  'shortcuts',
  'limits',
  'kills',
]) {
  const file = fileURLToPath(new URL(`${name}.js`, import.meta.url));
  if (spawnSync(process.execPath, [file], { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
