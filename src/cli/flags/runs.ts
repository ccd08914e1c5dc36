import { type Command, Option } from 'commander';
import {
  attemptNumber,
  budgetFlags,
  checkerFlags,
  command,
  DETACH,
  FULL,
  gateFlags,
  loopFlags,
  makerFlags,
  port,
  RUN,
  YES,
} from './shared.ts';

const FLEET = [
  '--fleet <remote>',
  'have workers do the steps, and send them the files through this private git remote',
] as const;

export function runCommands(pawl: Command): void {
  pawl.commandsGroup('Start');
  const runFlags = (one: Command): Command =>
    makerFlags(loopFlags(one))
      .option('--model <name>', "the maker's model (default: the agent's own)")
      .option(...FLEET)
      .option(...FULL);
  runFlags(command(pawl, 'run', 'work on a goal until its checks pass', 'pawl run "Make the tests pass"'))
    .option(...DETACH)
    .option(...YES)
    .action(async (loop, flags) => (await import('../commands/run.ts')).run(loop, flags));
  runFlags(command(pawl, 'preview', 'show what a run would do, and call no agent', 'pawl preview loop.yaml'))
    .option('--step', 'as pawl start would run it')
    .action(async (loop, flags) => (await import('../commands/preview.ts')).preview(loop, flags));
  command(pawl, 'doctor', 'check that this machine and project are ready', 'pawl doctor').action(async (flags) =>
    (await import('../commands/doctor.ts')).doctor(flags),
  );

  pawl.commandsGroup('Look');
  command(pawl, 'status', 'how a run stands, and what to do next', 'pawl status --json')
    .option(...RUN)
    .action(async (flags) => (await import('../commands/status.ts')).status(flags));
  command(pawl, 'log', 'every attempt with its verdict', 'pawl log --follow')
    .option('-f, --follow', 'stay, and show what the agent is doing, until the run ends')
    .option(...RUN)
    .action(async (flags) =>
      flags.follow
        ? (await import('../commands/follow-log.ts')).followLog(flags)
        : (await import('../commands/log.ts')).log(flags),
    );
  command(pawl, 'show', 'one attempt with its evidence', 'pawl show 2')
    .argument('<n>', 'the attempt, or 0 for the baseline', attemptNumber)
    .option('--brief', 'print what the maker was told')
    .option(...RUN)
    .action(async (n, flags) => (await import('../commands/show.ts')).show(n, flags));
  command(pawl, 'diff', 'the patch from the baseline to best, or of one attempt', 'pawl diff 2')
    .argument('[n]', 'an attempt: all that its maker changed, dropped edits too', attemptNumber)
    .option('--as-applied', 'of that attempt, what apply would deliver: from the baseline, without dropped edits')
    .option('--stat', 'in place of the patch, each file with the lines that it gains and loses')
    .option(...RUN)
    .action(async (n, flags) => (await import('../commands/diff.ts')).diff(n, flags));
  command(pawl, 'ui', "a live page of the project's runs, where gates can be answered", 'pawl ui')
    .option('--port <n>', 'on this machine alone; if it is busy, a free one is taken', port, 7294)
    .option('--run <id>', "print the address of this run's page")
    .action(async (flags) => (await import('../commands/ui.ts')).ui(flags));

  pawl.commandsGroup('Intervene');
  command(pawl, 'stop', 'stop a working run, so that it can be resumed', 'pawl stop')
    .option(...RUN)
    .action(async (flags) => (await import('../commands/stop.ts')).stop(flags));
  const resume = 'go on with a run; a limit given here is its new total';
  checkerFlags(budgetFlags(command(pawl, 'resume', resume, 'pawl resume --attempts 20')))
    .option(...FULL)
    .option(...DETACH)
    .option(...RUN)
    .option(...YES)
    .action(async (flags) => (await import('../commands/resume.ts')).resume(flags));
  command(pawl, 'steer', 'tell the maker something in its next brief', 'pawl steer "The cause is in the lexer"')
    .argument('<text>', 'it cannot change the checks, the scope or the budget')
    .option(...RUN)
    .action(async (text, flags) => (await import('../commands/steer.ts')).steer(text, flags));
  gateFlags(command(pawl, 'approve', 'see what waits at a gate, and say yes', 'pawl approve w-3f9a12c0')).action(
    async (id, flags) => (await import('../commands/decide.ts')).decide(true, id, flags),
  );
  gateFlags(
    command(pawl, 'reject', 'see what waits at a gate, and say no', 'pawl reject w-3f9a12c0 --why "Users rely on it"'),
  )
    .option('--why <text>', 'what the maker is told')
    .action(async (id, flags) => (await import('../commands/decide.ts')).decide(false, id, flags));

  pawl.commandsGroup('Deliver');
  command(pawl, 'apply', "merge a run's best into your files", 'pawl apply --branch pawl/fix-tests')
    .option('--attempt <n>', 'take that attempt in place of best, whatever its verdict', attemptNumber)
    .option('--branch <name>', 'commit it on a new branch, and leave your files alone')
    .addOption(new Option('--pr', 'push it to a new branch, and open a draft pull request').conflicts('branch'))
    .option('--force', 'apply despite a worse merge, a git operation under way, or copied uncommitted text')
    .option(...RUN)
    .option(...YES)
    .action(async (flags) => (await import('../commands/apply.ts')).apply(flags));
  command(pawl, 'undo', 'take back the last apply', 'pawl undo')
    .option(...RUN)
    .option(...YES)
    .action(async (flags) => (await import('../commands/undo.ts')).undo(flags));
}
