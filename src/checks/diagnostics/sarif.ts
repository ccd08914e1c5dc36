import { messageOf, PawlError, tried } from '../../system/errors.ts';
import { type ReportFile, reportText } from '../reports/files.ts';
import { readJson } from '../reports/json.ts';
import type { Diagnostic, Severity, Totals } from './totals.ts';

interface Finding {
  ruleId?: string;
  ruleIndex?: number;
  level?: string;
  kind?: string;
  baselineState?: string;
  message?: { text?: string };
  suppressions?: { status?: string }[];
  locations?: { physicalLocation?: { artifactLocation?: { uri?: string }; region?: { startLine?: number } } }[];
}

interface Run {
  tool: { driver: { name: string; rules?: { id: string; defaultConfiguration?: { level?: string } }[] } };
  results?: Finding[] | null;
  invocations?: { toolExecutionNotifications?: Finding[]; toolConfigurationNotifications?: Finding[] }[];
}

export const MAX_SARIF_BYTES = 64 * 1024 ** 2;

const SYNTAX = /^(invalid-syntax|E999|parse|syntax|SyntaxError:|Parsing error:) /;
const HINT = "Have the command write a whole SARIF log there on every run, or mend the check's `report`.";

/** Throws unless it is a whole log that this run of the command wrote. */
export function countSarifFile({ file, name, fault }: ReportFile, totals: Totals): void {
  if (fault) throw new PawlError(fault, HINT);
  try {
    countSarif(reportText(file, MAX_SARIF_BYTES), totals);
  } catch (error) {
    throw new PawlError(`The report ${name} could not be read: ${messageOf(error)}`, HINT);
  }
}

/** Throws when the text is not a whole SARIF log. */
export function countSarif(text: string, totals: Totals): void {
  readJson(text, 'runs', (log: { runs: Run[] }) => countRuns(log.runs, totals));
}

function countRuns(runs: Run[], totals: Totals): void {
  for (const run of runs) {
    if (typeof run?.tool?.driver?.name !== 'string') throw new Error('it is in another format: a run names no tool');
    if (!Array.isArray(run.results)) throw new Error('it has no results: the tool did not finish');
    const { name, rules = [] } = run.tool.driver;
    const tool = name.toLowerCase();
    const levels = new Map(rules.map((rule) => [rule.id, rule.defaultConfiguration?.level]));
    for (const result of run.results.filter(counts)) {
      const found = describe(result);
      const level = result.level ?? levels.get(result.ruleId ?? rules[result.ruleIndex ?? -1]?.id ?? '');
      if (level !== 'none') totals.add(tool, { ...found, severity: severityOf(level, found.text) });
    }
    for (const failure of failuresOf(run)) totals.add(tool, { ...describe(failure), severity: 'blocking' });
  }
}

function counts({ kind = 'fail', baselineState, suppressions }: Finding): boolean {
  const suppressed = suppressions?.length && suppressions.every(({ status = 'accepted' }) => status === 'accepted');
  return kind === 'fail' && baselineState !== 'absent' && !suppressed;
}

function severityOf(level: string | undefined, text: string): Severity {
  if (level !== 'error') return 'warning';
  return SYNTAX.test(text) ? 'blocking' : 'error';
}

/** Where a tool says that it could not look at something. ESLint puts its parsing errors here. */
function failuresOf({ invocations = [] }: Run): Finding[] {
  return invocations
    .flatMap((one) => [...(one.toolExecutionNotifications ?? []), ...(one.toolConfigurationNotifications ?? [])])
    .filter(({ level }) => level === 'error');
}

function describe({ ruleId, message, locations }: Finding): Omit<Diagnostic, 'severity'> {
  const place = locations?.[0]?.physicalLocation;
  const uri = place?.artifactLocation?.uri;
  const text = [ruleId, message?.text].filter(Boolean).join(' ');
  return { file: uri && pathOf(uri), line: place?.region?.startLine, text };
}

function pathOf(uri: string): string {
  return tried(() => decodeURIComponent(uri.replace(/^file:\/\//, ''))) ?? uri;
}
