#!/usr/bin/env node
import { VERSION } from '../system/version.ts';

// Answered before anything else loads, because scripts and hooks ask often.
if (process.argv[2] === '--version') console.log(VERSION);
else if (process.argv[2] === 'stop-hook') await (await import('./hook.ts')).stopHook();
else await (await import('./program.ts')).main(process.argv.slice(2));
