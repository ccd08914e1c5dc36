import { type Command, Option } from 'commander';
import { checkerFlags, command, more } from './shared.ts';

export function checkCommands(pawl: Command): void {
  const check = command(pawl, 'check', 'say what your branch broke, fixed and proved; needs no agent', 'pawl check')
    .argument('[goal]', 'what the change is meant to do; with it, a checker reviews too')
    .option('--from <ref>', 'compare with where HEAD left this ref (default: the default branch)')
    .option('--check <command>', "runs the tests (repeatable; default: the project's own)", more)
    .option('--carry <path|$VAR>', 'an ignored file or a secret that commands may see (repeatable)', more)
    .option('--setup <command>', 'prepares dependencies');
  checkerFlags(check)
    .addOption(new Option('--markdown', 'print it for a pull request').conflicts('json'))
    .action(async (goal, flags) => (await import('../commands/check.ts')).check(goal, flags));
}
