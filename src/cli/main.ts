import { VERSION } from '../system/version.ts';

void start(process.argv.slice(2));

async function start(args: string[]): Promise<void> {
  // Answered before anything else loads, because scripts and hooks ask often.
  if (args[0] === '--version') console.log(VERSION);
  else if (args[0] === 'stop-hook') await (await import('./hook.ts')).stopHook();
  else if (args[0] === 'check' && process.env.PAWL_CHECK) await checkInTurn(process.env.PAWL_CHECK);
  else if (args[0] === 'check' && (await isChatInCopy()))
    await (await import('./commands/step-check.ts')).checkWorkspace(args.slice(1));
  else await (await import('./program.ts')).main(args);
}

/** A login shell may have put this program before the one that the run gave its maker. */
async function checkInTurn(program: string): Promise<void> {
  const { spawnSync } = await import('node:child_process');
  process.exitCode = spawnSync(program, process.argv.slice(2), { stdio: 'inherit' }).status ?? 2;
}

/** In step mode's workspace, `check` has the run's terms, and other flags. */
async function isChatInCopy(): Promise<boolean> {
  if (process.env.PAWL_ROLE !== undefined || process.argv.some((word) => /^(-h|--help)$/.test(word))) return false;
  const [{ realHome }, { tried }] = await Promise.all([import('../storage/home.ts'), import('../system/errors.ts')]);
  return tried(() => process.cwd().startsWith(`${realHome()}/projects/`)) === true;
}
