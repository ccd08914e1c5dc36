import type { Result } from '../core/results.ts';
import { clip } from '../core/words.ts';
import { tried } from '../system/errors.ts';
import { shell } from '../system/process.ts';
import type { Site } from '../system/site.ts';
import { cutShort, type Limits, NoResult, plainOutput } from './command.ts';

const MAX_JSON_BYTES = 1024 ** 2;
const MAX_NAMES = 1000;
const SECTIONS = ['checks', 'guards', 'metrics'];

export interface Verified {
  results: Result[];
  metrics: Record<string, number>;
}

/** Runs the one program that prints `{"checks":{…},"guards":{…},"metrics":{…}}`. Anything else is no result, and throws. */
export async function runVerifier(command: string, site: Site, limits: Limits): Promise<Verified> {
  // What comes before the line that opens the object is the program's own chatter.
  let json = '';
  const onLine = (line: string, stream: string): void => {
    if (stream !== 'stdout') return;
    const text = line.trim();
    // A brace on a line of its own after a key opens an inner object.
    if (text.startsWith('{') && !json.endsWith('":')) json = text;
    else if (json && text && json.length <= MAX_JSON_BYTES) json += `\n${text}`;
  };
  const exit = await site.run({ argv: shell(command), ...limits, onLine });
  limits.signal.throwIfAborted();

  const output = plainOutput(exit.output, site);
  const fault = (why: string): NoResult => verifierFault(why, output);
  const cut = cutShort(exit, limits.timeoutMs);
  if (cut) throw fault(cut);
  if (exit.code !== 0) throw fault(`it exited with ${exit.code}, and must exit with 0 whenever it could measure`);
  if (json.length > MAX_JSON_BYTES) throw fault('its JSON is larger than the limit of 1 MB');
  const report = parse(json);
  if (!report) throw fault('its output does not end in one whole JSON object');
  const flaw = flawOf(report);
  if (flaw) throw fault(flaw);

  const results = (['check', 'guard'] as const).flatMap((role) =>
    Object.entries(report[`${role}s`] ?? {}).map(([name, passed]): Result => {
      const why = passed ? undefined : 'the verifier says false';
      return {
        name,
        role,
        passed: passed === true,
        why,
        exit: 0,
        ms: Math.round(exit.ms),
        formats: ['verifier'],
        output: '',
      };
    }),
  );
  // One copy of the output is enough, beside the first result that needs explaining.
  const shown = results.find((result) => !result.passed) ?? results[0];
  if (shown) shown.output = output;
  return { results, metrics: (report.metrics ?? {}) as Record<string, number> };
}

export function verifierFault(why: string, output: string): NoResult {
  return new NoResult(`The verifier gave no result: ${why}.`, output);
}

type Report = Record<string, Record<string, unknown> | undefined>;

function parse(json: string): Report | undefined {
  // Python writes NaN and Infinity, which JSON lacks. As null, they are refused by name.
  return tried(() => JSON.parse(json.replace(/(?<=": ?)-?(NaN|Infinity)\b/g, 'null')));
}

function flawOf(report: Report): string | undefined {
  const stray = Object.keys(report).find((key) => !SECTIONS.includes(key));
  if (stray !== undefined) return `"${clip(stray, 40)}" is none of ${SECTIONS.join(', ')}`;
  for (const [section, entries] of Object.entries(report)) {
    if (typeof entries !== 'object' || entries === null || Array.isArray(entries)) return `"${section}" is no object`;
    if (Object.keys(entries).length > MAX_NAMES) return `"${section}" has more than ${MAX_NAMES} names`;
    const isNumeric = section === 'metrics';
    const wrong = Object.entries(entries).find(([, value]) =>
      isNumeric ? !Number.isFinite(value) : typeof value !== 'boolean',
    );
    if (wrong)
      return `${section}.${clip(wrong[0], 40)} is ${isNumeric ? 'no finite number' : 'neither true nor false'}`;
  }
  const checks = Object.keys(report.checks ?? {});
  const both = checks.find((name) => Object.hasOwn(report.guards ?? {}, name));
  if (both !== undefined) return `"${clip(both, 40)}" is both a check and a guard`;
  return checks.length === 0 ? 'it names no check' : undefined;
}
