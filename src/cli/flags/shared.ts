import { type Command, InvalidArgumentError } from 'commander';
import { KNOWN_NAMES } from '../../core/agent.ts';

export const RUN = ['--run <id>', 'which run (default: the latest in this project)'] as const;
export const DETACH = ['--detach', 'go on in the background'] as const;
export const FULL = ['--full', 'show the whole preview, with every setting'] as const;
export const YES = ['-y, --yes', 'do not ask'] as const;

export function command(parent: Command, name: string, summary: string, example: string): Command {
  return parent.command(name).description(summary).addHelpText('after', `\nExample:\n  ${example}`);
}

/** Collects the values of a repeatable flag. */
export function more(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function loopFlags(command: Command): Command {
  return keyFlags(
    command.argument('[goal|loop]', 'a sentence, a .md or .txt file with one, - to read it, a loop file or a name'),
  ).option('--rubric <text>', 'what the checker must find; it needs no check beside it');
}

/** The flags that stand for keys of a loop file. */
export function keyFlags(command: Command): Command {
  command
    .option('--check <command>', "must pass (repeatable; default: the project's tests)", more)
    .option('--guard <command>', 'may never get worse (repeatable)', more)
    .option('--prove', 'success needs a new test that fails on the baseline')
    .option('--same <command>', 'must print the same before and after the work, as for a refactor')
    .option('--metric <command>', 'a benchmark tool, or a command that prints a number to improve')
    .option('--metric-name <name>', 'which of its benchmarks or numbers, where it prints several')
    .option('--lower', 'a lower metric is better')
    .option('--higher', 'a higher metric is better')
    .option('--target <number>', 'what is good enough, such as 200 or 1.5ms (default: open-ended)')
    .option('--edit <glob>', 'all that the maker may edit (repeatable)', more)
    .option('--protect <glob>', 'freeze a path, or release it with a leading ! (repeatable)', more)
    .option('--carry <path|$VAR>', 'an ignored file or a secret that commands may see (repeatable)', more)
    .option('--setup <command>', 'prepares dependencies')
    .option('--check-time <time>', 'the longest run of one check, such as 2h')
    .option('--from <ref|run>', "start at a git ref or an earlier run's best");
  return budgetFlags(checkerFlags(command));
}

export function checkerFlags(command: Command): Command {
  return command
    .option('--checker <name>', 'the agent that reviews the work; none declines it in a new run')
    .option('--checker-command <command>', 'any other checker; it gets its question on standard input');
}

export function gateFlags(command: Command): Command {
  return command
    .argument('[id]', 'the gate, as pawl status names it')
    .option('--all', 'every gate that waits')
    .option(...RUN)
    .option(...YES);
}

export function budgetFlags(command: Command): Command {
  return command
    .option('--attempts <n>', 'the most attempts, or unlimited (a new run has 10; in step mode, no limit)')
    .option('--time <time>', 'the most working time, such as 2h')
    .option('--cost <dollars>', 'the most US dollars')
    .option('--tokens <n>', 'the most tokens');
}

export function attemptNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be the number of an attempt.');
  return Number(text);
}

export function makerFlags(command: Command): Command {
  return command
    .option('--tasks <file>', 'work through the open tasks of a plan in Markdown or JSON, in order')
    .option('--agent <name>', `${KNOWN_NAMES.join(', ')} (repeat it for fallbacks)`, more)
    .option('--agent-acp <command>', 'any maker that speaks the Agent Client Protocol')
    .option('--agent-command <command>', 'any other maker; it gets its brief on standard input')
    .option('--candidates <n|agents>', 'makers that race from each start, such as 4 or claude,codex');
}

export function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('It must be from 0 to 65535.');
  return Number(text);
}
