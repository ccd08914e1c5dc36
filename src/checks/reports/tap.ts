import { inspect } from 'node:util';
import type { EventLog, Result } from 'tap-parser';
import type { TestStatus } from '../../core/results.ts';
import { tried } from '../../system/errors.ts';
import { type Case, runError } from './cases.ts';
import { type TapDocument, TapStream } from './tap-stream.ts';

const DIAGNOSTICS = ['error', 'message', 'operator', 'expected', 'actual', 'diff', 'at', 'location', 'stack'];
const SUMMARY = /^((tests|pass|fail|skip|todo) +\d+|ok)$/;
const MAX_MESSAGE = 10_000;

export async function parseTap(documents: TapDocument[]): Promise<Case[]> {
  const { Parser } = await import('tap-parser');
  return documents.flatMap((document) => {
    if (document.overflowed) return [runError('TAP is too large', 'The TAP is over 64 MB long or 100 levels deep.')];
    const events = Parser.parse(`${document.lines.join('\n')}\n`);
    const cases = document.versioned && isGrouped(events) ? groups(events) : points(events, []);
    const problem = problemOf(document, events);
    return problem ? [...cases, runError('TAP is incomplete', problem)] : cases;
  });
}

export function parseTapText(text: string): Promise<Case[]> {
  const stream = new TapStream();
  for (const line of text.split(/\r?\n/)) stream.add(line);
  if (stream.documents.length === 0) throw new Error('it is not TAP');
  return parseTap(stream.documents);
}

function problemOf({ planned, points }: TapDocument, events: EventLog): string | undefined {
  const bailout = events.find(([type]) => type === 'bailout');
  if (bailout) return `Bail out! ${bailout[1] === true ? '' : bailout[1]}`;
  if (planned === undefined) return `The TAP stopped after ${points} test points, without its plan.`;
  return planned === points ? undefined : `The TAP planned ${planned} test points and gave ${points}.`;
}

/** In tape's style a comment names each test, and the points are its assertions. */
function isGrouped(events: EventLog): boolean {
  const first = events.find(([type]) => type === 'comment' || type === 'assert');
  const nested = events.some(([type, value]) => type === 'child' || (type === 'comment' && /^# Subtest/.test(value)));
  return first?.[0] === 'comment' && !nested && events.some(([type]) => type === 'assert');
}

function groups(events: EventLog): Case[] {
  const found: { title: string; results: Result[] }[] = [];
  // What follows both the plan and the points is a summary, or the name of the next file.
  const end = events.findLastIndex(([type]) => type === 'plan' || type === 'assert');
  for (const [type, value] of events.slice(0, end + 1)) {
    const title = type === 'comment' ? value.slice(1).trim() : '';
    if (title && !SUMMARY.test(title)) found.push({ title, results: [] });
    if (type === 'assert') found.at(-1)?.results.push(value);
  }
  return found.map(({ title, results }) => {
    const [, directive, name = title] = /^(SKIP|TODO) (.*)/.exec(title) ?? [];
    const statuses = results.map(statusOf);
    const failures = results.filter((result) => statusOf(result) === 'fail');
    const message = failures.map((failure) => `${failure.name}\n${diagnosis(failure)}`).join('\n');
    if (failures.length > 0) return { names: [name], status: 'fail', message };
    if (directive) return { names: [name], status: directive === 'SKIP' ? 'skip' : 'todo' };
    return { names: [name], status: statuses.includes('pass') ? 'pass' : (statuses[0] ?? 'pass') };
  });
}

/** Each point is a test, unless it sums up the subtests before it. */
function points(events: EventLog, outer: string[]): Case[] {
  const cases: Case[][] = [];
  let child: EventLog | undefined;
  let failure: Case | undefined;
  for (const [type, value] of events) {
    if (type === 'child') child = value;
    // bats and Test::More explain a failure in the comments after it.
    if (type === 'comment' && failure?.message !== undefined && failure.message.length < MAX_MESSAGE) {
      if (!/^# Subtest/.test(value)) failure.message += value.replace(/^# ?/, '');
    }
    if (type === 'plan') failure = undefined;
    if (type !== 'assert') continue;
    const names = [...outer, value.name || `test ${value.id}`];
    const own: Case = { names, status: statusOf(value), message: diagnosis(value) };
    cases.push(withSubtests(own, child ? points(child, names) : []));
    failure = own.status === 'fail' ? own : undefined;
    child = undefined;
  }
  return cases.flat();
}

function withSubtests(parent: Case, subtests: Case[]): Case[] {
  if (subtests.length === 0) return [parent];
  const explained = subtests.some(({ status }) => status === 'fail' || status === 'error');
  return parent.status === 'fail' && !explained ? [...subtests, { ...parent, status: 'error' }] : subtests;
}

function statusOf(result: Result): TestStatus {
  if (result.todo) return 'todo';
  if (!result.ok) return 'fail';
  return result.skip ? 'skip' : 'pass';
}

function diagnosis({ diag }: Result): string {
  const keys = DIAGNOSTICS.filter((key) => diag?.[key] !== undefined);
  return keys.map((key) => `${key}: ${textOf(diag[key])}\n`).join('');
}

function textOf(value: unknown): string {
  // YAML can state a value that holds itself, or a BigInt.
  return typeof value === 'string' ? value : (tried(() => JSON.stringify(value)) ?? inspect(value));
}
