import type { Command } from 'commander';
import { command } from './shared.ts';

const IDS = ['<id...>', 'the entries, as pawl feedback list names them'] as const;

export function feedbackCommands(pawl: Command): void {
  const feedback = command(pawl, 'feedback', 'keep a local log, and file it as issues', 'pawl feedback list');
  const log = () => import('../commands/feedback.ts');
  const issue = () => import('../commands/feedback-issue.ts');

  command(feedback, 'add', 'log an entry; nothing is sent', 'pawl feedback add bug "apply hangs on a large file"')
    .argument('<kind>', 'bug, feedback or idea')
    .argument('<text>', 'what you have to say, or - to read it')
    .action(async (kind, text, flags) => (await log()).add(kind, text, flags));
  command(
    feedback,
    'failure',
    "log a run that did not end well, as a loop's notify command",
    'pawl status --json | pawl feedback failure',
  ).action(async (flags) => (await log()).failure(flags));
  command(feedback, 'list', 'the entries that are not filed, with like ones together', 'pawl feedback list').action(
    async (flags) => (await log()).list(flags),
  );
  issueFlags(
    command(
      feedback,
      'draft',
      'show the issue and its likely duplicates; nothing is sent',
      'pawl feedback draft 1 3 --repo me/loops',
    ),
  ).action(async (ids, flags) => (await issue()).draft(ids, flags));
  issueFlags(command(feedback, 'file', 'show the issue, ask, and file it', 'pawl feedback file 1 3 --repo me/loops'))
    .option('-y, --yes', 'the user has read this draft and said yes')
    .action(async (ids, flags) => (await issue()).file(ids, flags));
  command(feedback, 'mark', 'mark entries as filed, after a link or for a duplicate', 'pawl feedback mark 1 3')
    .argument(...IDS)
    .action(async (ids, flags) => (await log()).mark(ids, flags));
}

function issueFlags(command: Command): Command {
  return command
    .argument(...IDS)
    .requiredOption('--repo <owner/name>', 'the repository on github.com that it goes to')
    .option('--title <text>', "in place of the first entry's first line")
    .option('--body <text>', "in place of the entries' text, or - to read it")
    .option('--link', 'make a prefilled link for your browser, even if gh is logged in');
}
