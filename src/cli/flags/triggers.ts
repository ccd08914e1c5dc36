import { type Command, InvalidArgumentError } from 'commander';
import { command, port, YES } from './shared.ts';

const LOOP = ['[loop]', 'a loop file or a name (default: loop.yaml here, or the only loop)'] as const;
const ON = [
  '--on <scheduler>',
  'cron, systemd, launchd, github, managed (beta), or a git hook: post-commit, post-merge, post-checkout, post-rewrite',
] as const;

export function triggerCommands(pawl: Command): void {
  command(pawl, 'serve', "run the project's triggers", 'pawl serve')
    .argument('[loop]', 'a loop file or a name (default: every loop that has a trigger)')
    .option('--once', 'one tick of one loop: run the checks, and wake an agent only if one fails')
    .option('--port <n>', 'where webhooks come in; 0 takes a free one', port, 7295)
    .option('--host <address>', 'the address for webhooks', host, '127.0.0.1')
    .action(async (loop, flags) =>
      flags.once
        ? (await import('../commands/tick.ts')).once(loop, flags)
        : (await import('../commands/serve.ts')).serve(loop, flags),
    );

  command(
    pawl,
    'worker',
    'do the steps of runs that were started with --fleet',
    'pawl worker --fleet git@host:me/pawl-fleet.git',
  )
    .requiredOption('--fleet <remote>', 'the URL of the git remote that those runs name')
    .addHelpText(
      'after',
      '\nIt finds its Temporal server as the temporal command does: $TEMPORAL_ADDRESS, or a profile.',
    )
    .action(async (flags) => (await import('../commands/worker.ts')).worker(flags));

  const schedule = command(pawl, 'schedule', "hand a loop's trigger to a scheduler", 'pawl schedule list');
  const code = () => import('../commands/schedule.ts');
  command(schedule, 'show', 'print what install would write', 'pawl schedule show triage --on systemd')
    .argument(...LOOP)
    .requiredOption(...ON)
    .action(async (loop, flags) => (await code()).show(loop, flags));
  command(schedule, 'install', 'show it, ask, and install it', 'pawl schedule install triage --on cron')
    .argument(...LOOP)
    .requiredOption(...ON)
    .option(...YES)
    .action(async (loop, flags) => (await code()).install(loop, flags));
  command(schedule, 'list', "this project's installed schedules", 'pawl schedule list').action(async (flags) =>
    (await code()).list(flags),
  );
  command(schedule, 'remove', "take a loop's schedules away", 'pawl schedule remove triage')
    .argument(...LOOP)
    .option(ON[0], 'only this one (default: all of them)')
    .action(async (loop, flags) => (await code()).remove(loop, flags));
}

/** Node takes an empty host, such as an unset variable gives, for every address. */
function host(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError('It must be an address, such as 127.0.0.1.');
  return text;
}
