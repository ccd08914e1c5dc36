import { Command, CommanderError } from 'commander';
import { PawlError } from '../system/errors.ts';
import { VERSION } from '../system/version.ts';
import { auditCommands } from './flags/audit.ts';
import { buildCommands } from './flags/build.ts';
import { bundleCommands } from './flags/bundles.ts';
import { checkCommands } from './flags/check.ts';
import { feedbackCommands } from './flags/feedback.ts';
import { reuseCommands } from './flags/reuse.ts';
import { runCommands } from './flags/runs.ts';
import { stepCommands } from './flags/steps.ts';
import { triggerCommands } from './flags/triggers.ts';
import { fail } from './output.ts';

/** The groups whose commands each get a line of the overview. The others share one, so that it fits a screen. */
const EVERYDAY = ['Start', 'Deliver'];

/** Every command and flag. A command's code is loaded only when it is called. */
export function program(): Command {
  const pawl = new Command('pawl')
    .description('Runs a coding agent in a loop that only moves forward.')
    .version(VERSION, '--version', 'print the version')
    .helpCommand(false)
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  checkCommands(pawl.commandsGroup('Start'));
  runCommands(pawl);
  stepCommands(pawl.commandsGroup('In a chat'));
  buildCommands(pawl.commandsGroup('Build'));
  reuseCommands(pawl);
  triggerCommands(pawl.commandsGroup('Keep going'));
  bundleCommands(pawl);
  auditCommands(pawl);
  feedbackCommands(pawl);

  const leaves = pawl.commands.flatMap((each) => (each.commands.length > 0 ? each.commands : each));
  for (const each of leaves) each.option('--json', 'print one JSON document; progress goes to standard error');
  // Set last, so that no command inherits it.
  return pawl.configureHelp({ formatHelp: overview });
}

function overview(pawl: Command): string {
  const groups = new Set(pawl.commands.map((command) => command.helpGroup()));
  const lines = [...groups].flatMap((group) => {
    const members = pawl.commands.filter((command) => command.helpGroup() === group);
    const rows = EVERYDAY.includes(group)
      ? members.map((command) => `${command.name().padEnd(9)}${command.description()}`)
      : [members.map((command) => command.name()).join(', ')];
    return rows.map((row, i) => `${(i === 0 ? group : '').padEnd(11)}${row}`);
  });
  return `${pawl.description()}

Usage: pawl <command> [options]

${lines.join('\n')}

Example:
  pawl run "Make the tests pass"

More: pawl <command> --help, pawl --version
`;
}

export async function main(args: string[]): Promise<void> {
  // A reader that has gone, such as `head`, must not take the run with it.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  const pawl = program();
  // The completion scripts send half-typed lines, which must not be parsed.
  if (args[0] === 'complete') return (await import('./commands/completion.ts')).complete(pawl, args.slice(1));
  try {
    const wantsHelp = args.length === 0 || args[0] === 'help';
    await pawl.parseAsync(wantsHelp ? [...args.slice(1, 2), '--help'] : args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    const name = pawl.commands.find((command) => command.name() === args[0])?.name();
    fail(error instanceof CommanderError ? wrongCall(error, name) : error, args.includes('--json'));
  }
}

function wrongCall({ message, code }: CommanderError, command = ''): PawlError {
  const isSentence = code === 'commander.unknownOption' && /^error: unknown option '\S* .*'/.test(message);
  const cures = [
    code === 'commander.excessArguments' && 'Put a goal or a command in quotes.',
    isSentence && `Text that starts with a dash goes last, after two dashes: pawl ${command} -- "TEXT".`,
    `See: pawl ${command && `${command} `}--help`,
  ];
  const cause = code === 'commander.help' ? 'no command was given' : message.replace(/^error: /, '');
  return new PawlError(cause, cures.filter(Boolean).join(' '));
}
