import { type Command, Option } from 'commander';
import { command, RUN, YES } from './shared.ts';

const IDS = ['[id...]', 'rows, as pawl log names them; without any, each is asked on the terminal'] as const;

export function auditCommands(pawl: Command): void {
  const audit = command(pawl, 'audit', "work with an audit's ledger", 'pawl audit recheck');
  const load = () => import('../commands/audit.ts');

  command(
    audit,
    'recheck',
    "run the probes again on today's sources; exit 3 if a verdict flipped",
    'pawl audit recheck',
  )
    .argument('[ledger]', 'a file from pawl audit export --format json (default: the latest audit)')
    .option('--accept', "make today's verdicts the ones that later rechecks compare with")
    .option(...RUN)
    .option(...YES)
    .action(async (file, flags) => (await load()).recheck(file, flags));
  command(audit, 'merge', 'join two audits, and probe their conflicts again', 'pawl audit merge mine.json yours.json')
    .argument('<first>', "a run's id, or an exported ledger")
    .argument('<second>', 'another')
    .option(...YES)
    .action(async (first, second, flags) => (await load()).merge(first, second, flags));
  command(audit, 'export', 'print the ledger, with its raw output', 'pawl audit export --format csv > claims.csv')
    .addOption(
      new Option('--format <name>', 'json is the one that recheck and merge read')
        .choices(['md', 'json', 'csv'])
        .default('md'),
    )
    .option(...RUN)
    .action(async (flags) => (await load()).exportLedger(flags));
  for (const verb of ['keep', 'bin']) {
    command(audit, verb, `say that rows are of ${verb === 'keep' ? 'use' : 'no use'}`, `pawl audit ${verb} 3f9a12c04b`)
      .argument(...IDS)
      .option(...RUN)
      .action(async (ids, flags) => (await load()).sort(verb === 'keep', ids, flags));
  }
}
