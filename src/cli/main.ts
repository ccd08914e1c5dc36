#!/usr/bin/env node
import { VERSION } from '../system/version.ts';

// Answered before anything else loads, because scripts and hooks ask often.
if (process.argv[2] === '--version') console.log(VERSION);
else if (process.argv[2] === 'stop-hook') await (await import('./hook.ts')).stopHook();
else if (process.argv[2] === 'check' && process.env.PAWL_CHECK) await checkInTurn(process.env.PAWL_CHECK);
else await (await import('./program.ts')).main(process.argv.slice(2));

/** A login shell may have put this program before the one that the run gave its maker. */
async function checkInTurn(program: string): Promise<void> {
  const { spawnSync } = await import('node:child_process');
  process.exitCode = spawnSync(program, process.argv.slice(2), { stdio: 'inherit' }).status ?? 2;
}
