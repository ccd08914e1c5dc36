import type { Command } from 'commander';
import { command, keyFlags, makerFlags, more, YES } from './shared.ts';

const EXAMPLE = 'pawl new green --goal "Every test passes" --check "npm test" --gate standard --attempts 5 --yes';

export function buildCommands(pawl: Command): void {
  const create = command(pawl, 'new', 'build a named loop, by interview or by flags', EXAMPLE)
    .argument('[name]', 'lower-case letters, digits and hyphens')
    .option('--list', 'list the templates and their blanks')
    .option('--template <name>', 'start from a template')
    .option('--set <blank=value>', 'fill a blank of the template (repeatable)', more)
    .option('--goal <text>', 'what is true at the end, as a fact that can be tested')
    .option(
      '--trigger <when>',
      'demand (default), every:30m, "cron:0 8 * * 1-5", watch:GLOB, webhook:NAME, hook:post-merge or event:TEXT',
    )
    .option('--ops <command>', 'a finished script, run with no agent whenever a check fails')
    .option('--discover <command>', 'prints the items to work on, as JSON objects with an id')
    .option('--max-items <n>', 'the most items in one run (default: 25)')
    .option('--deliver <how>', 'pr or branch: push each success without asking; needs --from')
    .option('--find <text>', 'how a run finds its work')
    .option('--action <text>', 'what the agent may do, and with which tools')
    .option(
      '--fail <rule>',
      'the FAIL of each --check: exit (default), any-output, matches:RE, missing:RE, equals:TEXT',
    )
    .option('--live', 'each --check reads the outside world')
    .option('--state <text>', 'a board or tracker that holds progress, beside loops/NAME/STATE.md')
    .option('--gate <text>', 'what waits for a human (repeatable); standard for only the six that always do', more)
    .option('--convention <text>', 'a rule that holds on every run (repeatable)', more)
    .option('--use <name=fallback>', 'a skill or MCP server, and what to do without it (repeatable)', more)
    .option('--pattern <name>', 'verifier (default), evaluator, orchestrator (4 workers) or ralph')
    .option('--rubric <text>', 'what a separate checker must also find; it makes the pattern evaluator')
    .option('--by-hand <text>', 'the part of the job that stays with a human');
  makerFlags(keyFlags(create))
    .option('--dry-run', 'show the plan and run the check, and write nothing')
    .option(...YES)
    .action(async (name, flags) => (await import('../commands/new.ts')).create(name, flags));

  command(pawl, 'lint', "find the faults in a loop's design, and run nothing", 'pawl lint dead-links')
    .argument('[loop]', 'a loop file or a name (default: loop.yaml here, and every named loop)')
    .action(async (loop, flags) => (await import('../commands/lint.ts')).lint(loop, flags));
}
