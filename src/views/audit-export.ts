import { stringify } from 'csv-stringify/sync';
import type { State } from '../core/state.ts';
import type { Portable } from '../loop-file/ledger.ts';
import { findProject } from '../storage/home.ts';
import { scannerOf } from '../storage/secrets.ts';
import { masked } from '../system/secrets/scanner.ts';
import { fencedMarkdown, inMarkdown } from '../text/markdown.ts';
import { printable, printableJson } from '../text/terminal.ts';
import { auditNotes, healthText } from './audit.ts';

type Exported = Portable['rows'][number];

const PROBE_LEFT_OUT = 'Its probe holds a secret, and is left out.';

export const FORMATS = {
  json: (ledger: Portable, state: State): string => printableJson(withoutKeys(ledger, state)),
  csv: (ledger: Portable, state: State): string => asCsv(withoutKeys(ledger, state)),
  md: (ledger: Portable, state: State): string => asMarkdown(withoutKeys(ledger, state), state),
};

/** Others run the probes again, so one that holds a key is left out, and never altered. */
function withoutKeys(ledger: Portable, state: State): Portable {
  const scanner = scannerOf(findProject(state.project), state);
  const keysIn = (text: string) => scanner.find(text).filter(({ isKey }) => isKey);
  const rows = ledger.rows.map((row) =>
    keysIn(JSON.stringify(row.probe ?? '')).length > 0
      ? { ...row, probe: undefined, why: `${row.why}. ${PROBE_LEFT_OUT}` }
      : row,
  );
  const mask = (_: string, part: unknown): unknown => (typeof part === 'string' ? masked(part, keysIn(part)) : part);
  return JSON.parse(JSON.stringify({ ...ledger, rows }, mask));
}

function asCsv({ rows }: Portable): string {
  const records = rows.map((row) => {
    const { id, text, where, verdict, now, why, weak, kept, lens, probe, output } = row;
    const fail = probe?.fail && JSON.stringify(probe.fail);
    return [id, text, where, verdict, now?.verdict, why, weak, pinsText(row), kept, lens, probe?.run, fail, output].map(
      (cell) => printable(String(cell ?? '')),
    );
  });
  const columns = 'id text where verdict now why weak pins kept lens probe fail output'.split(' ');
  return stringify(records, { header: true, columns, escape_formulas: true, bom: true });
}

function asMarkdown({ run, loop, agents, rows }: Portable, state: State): string {
  const facts = [
    `Run ${run}${agents.length > 0 ? `, by ${agents.join(', ')}` : ''}`,
    state.end?.reason ?? 'It is still open.',
    healthText(state),
    ...auditNotes(state),
  ];
  const cells = (row: Exported): string[] => [row.id, verdictText(row), row.text, row.where];
  const table = rows.map((row) => `| ${cells(row).map(inMarkdown).join(' | ')} |`);
  return `${[
    `# ${inMarkdown(loop.goal.slice(0, 300))}`,
    facts.map((fact) => `- ${inMarkdown(fact)}`).join('\n'),
    ['| Id | Verdict | Claim | Where |', '|---|---|---|---|', ...table].join('\n'),
    ...rows.flatMap(evidenceOf),
  ].join('\n\n')}\n`;
}

function evidenceOf(row: Exported): string[] {
  const { id, text, probe, why, output, now } = row;
  if (!probe) return [];
  const fail = probe.fail ? JSON.stringify(probe.fail) : 'exit code 1';
  const later =
    now && now.verdict !== row.verdict
      ? [inMarkdown(`Now ${now.verdict}: ${now.why}. Pins: ${pinsText(now)}`), fencedMarkdown(now.output)]
      : [];
  return [
    `## ${id}: ${inMarkdown(text)}`,
    inMarkdown(`${row.verdict}: ${why}. FAIL is ${fail}. Pins: ${pinsText(row)}`),
    fencedMarkdown(`$ ${probe.run}\n${output}`),
    ...later,
  ];
}

function verdictText({ verdict, now, weak, kept }: Exported): string {
  const flags = [now && now.verdict !== verdict && `now ${now.verdict}`, weak && 'weak', kept === false && 'binned'];
  return [verdict, ...flags].filter(Boolean).join(', ');
}

function pinsText({ pins }: Pick<Exported, 'pins'>): string {
  const versions = Object.entries(pins ?? {}).map((pin) => pin.join(' '));
  return pins ? versions.join(', ') : 'unpinned';
}
