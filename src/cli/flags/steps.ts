import type { Command } from 'commander';
import { command, loopFlags, more, RUN, YES } from './shared.ts';

export function stepCommands(pawl: Command): void {
  loopFlags(command(pawl, 'start', 'start a run whose maker is the calling agent', 'pawl start "Make the tests pass"'))
    .option(...YES)
    .action(async (loop, flags) => (await import('../commands/run.ts')).run(loop, { ...flags, step: true }));
  command(pawl, 'begin', 'open an attempt, and print its workspace and brief', 'pawl begin --approach "Guard the loop"')
    .option('--hypothesis <text>', 'what you think is wrong')
    .option('--approach <text>', 'what you will change; after a failed attempt, something new')
    .option('--lesson <text>', 'what the last attempt showed; needed after a failed one')
    .option(...RUN)
    .action(async (flags) => (await import('../commands/step.ts')).begin(flags));
  command(pawl, 'evaluate', 'hand in the open attempt, and have it judged', 'pawl evaluate')
    .option('--amend <why>', 'keep edits to tests or configuration, for a human to approve')
    .option('--no-test <why>', 'no test can show this work')
    .option('--unrelated <why>', 'the tests that failed before have nothing to do with the goal')
    .option('--blocked <why>', 'the goal cannot be met honestly')
    .option('--action <json>', "propose one of the loop's actions (repeatable)", more)
    .option(...RUN)
    .action(async (flags) => (await import('../commands/step.ts')).evaluate(flags));
}
