import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { command, more, RUN, YES } from './shared.ts';

const EXTRAS = ['holdouts', 'carried', 'secrets'];

export function bundleCommands(pawl: Command): void {
  pawl.commandsGroup('Share');
  command(pawl, 'report', 'what a run did and why to believe it, for others', 'pawl report --format html > run.html')
    .addOption(
      new Option('--format <name>', 'Markdown, or a page that stands alone').choices(['md', 'html']).default('md'),
    )
    .addOption(new Option('--bundle <file>', 'write the run into one file, for pawl verify').conflicts('format'))
    .addOption(
      new Option('--include <what>', 'also put this in the bundle (repeatable)').choices(EXTRAS).argParser(extra),
    )
    .option(...RUN)
    .action(async (flags) => (await import('../commands/report.ts')).report(flags));
  command(pawl, 'verify', "check a run's hashes, and measure it again; exit 3 if it differs", 'pawl verify run.tgz')
    .argument('[bundle]', 'a file from pawl report --bundle (default: the latest run in this project)')
    .option('--setup <command>', "installs a bundle's dependencies")
    .option(...RUN)
    .option(...YES)
    .action(async (bundle, flags) => (await import('../commands/verify.ts')).verify(bundle, flags));

  pawl.commandsGroup('More');
  command(pawl, 'gc', 'show what takes room, and free it', 'pawl gc --yes')
    .argument('[run...]', 'also remove these runs, whatever they hold')
    .option(...YES)
    .action(async (runs, flags) => (await import('../commands/gc.ts')).gc(runs, flags));
  command(pawl, 'completion', 'print a script that completes commands, flags and ids', 'pawl completion bash')
    .addArgument(new Argument('<shell>', 'the one that you use').choices(['bash', 'zsh', 'fish']))
    .action(async (shell, flags) => (await import('../commands/completion.ts')).completion(shell, flags));
}

function extra(value: string, earlier?: string[]): string[] {
  if (!EXTRAS.includes(value)) throw new InvalidArgumentError(`Allowed choices are ${EXTRAS.join(', ')}.`);
  return more(value, earlier);
}
