import type { Command } from 'commander';
import { command, FULL, loopFlags, more, RUN, YES } from './shared.ts';

export function stepCommands(pawl: Command): void {
  loopFlags(
    command(
      pawl,
      'start',
      'start a run for the calling agent, and print its workspace and brief',
      'pawl start "Make the tests pass"',
    ),
  )
    .option('--tasks <file>', 'work through the open tasks of a plan in Markdown or JSON, in order')
    .option(...FULL)
    .option(...YES)
    .action(async (loop, flags) => (await import('../commands/step.ts')).start(loop, flags));
  command(
    pawl,
    'begin',
    'optional: put a plan on record, and print the workspace and brief',
    'pawl begin --approach "Guard the loop"',
  )
    .option('--hypothesis <text>', 'what you think is wrong')
    .option('--approach <text>', 'what you will change; after a failed attempt, something new')
    .option('--lesson <text>', 'what the last attempt showed; needed after a failed one')
    .option(...RUN)
    .action(async (flags) => (await import('../commands/step.ts')).begin(flags));
  command(pawl, 'evaluate', 'have the workspace checked, and print the next brief', 'pawl evaluate')
    .option('--hypothesis <text>', 'what you think was wrong')
    .option('--approach <text>', 'what you changed')
    .option('--lesson <text>', 'what a later attempt should know')
    .option('--amend <why>', 'keep edits to tests or configuration, for a human to approve')
    .option('--no-test <why>', 'no test can show this work')
    .option('--unrelated <why>', 'the tests that failed before have nothing to do with the goal')
    .option('--blocked <why>', 'the goal cannot be met honestly')
    .option('--action <json>', "propose one of the loop's actions (repeatable)", more)
    .option('--claims <file>', "in an audit: this round's claims as JSON, or - to read them")
    .option(...RUN)
    .action(async (flags) => (await import('../commands/step.ts')).evaluate(flags));
  command(
    pawl,
    'review',
    "print the question for the chat's sub-agent, or hand in its reply",
    'pawl review 4b825dc642cb --reply reply.txt',
  )
    .argument('[snapshot]', 'the one that the sub-agent was asked about')
    .option('--reply <file>', "the sub-agent's reply, word for word, or - to read it")
    .option(...RUN)
    .action(async (snapshot, flags) => (await import('../commands/step.ts')).review(snapshot, flags));
}
