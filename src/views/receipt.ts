import { titleOf } from '../core/agent.ts';
import type { Dropped, Verdict } from '../core/events.ts';
import { rejectionOf } from '../core/gates.ts';
import { number } from '../core/metric.ts';
import type { Result, TestResult } from '../core/results.ts';
import { NOTHING, type Tally } from '../core/spend.ts';
import { type Attempt, attemptAt, openAttemptAt } from '../core/state.ts';
import type { Ending, Reply } from '../core/turn.ts';
import type { Advice, Finding } from '../core/verdict/review.ts';
import { findingText } from '../core/verdict/review.ts';
import { isFailing, type Scores } from '../core/verdict/scores.ts';
import { clip, count, duration, some } from '../core/words.ts';
import { Evidence } from '../storage/evidence.ts';
import type { StoredRun } from '../storage/runs.ts';
import { PawlError } from '../system/errors.ts';
import { atMost, type MarkedRow, marked, type Row, row } from '../text/rows.ts';
import { storeOf } from '../workspace/area.ts';
import { type ChangedFile, changedFile } from '../workspace/store.ts';
import { type Cause, causesOf } from './causes.ts';
import { makerOf } from './model.ts';
import { adviceText, costText } from './text.ts';

const SHOWN_TESTS = 10;
const SHOWN_LINES = 15;
const CAUSE_LINES = 200;

/** The record of one verdict, with its raw evidence. This shape is public. Attempt 0 is the baseline. */
export interface Receipt {
  run: string;
  attempt: number;
  verdict: Verdict | null;
  summary: string;
  /** The tests and checks for which it was refused. */
  causes: Cause[];
  /** A human rejected it at a gate, after its verdict. */
  undone: { why: string | null } | null;
  snapshot: string | null;
  files: ChangedFile[];
  dropped: Dropped[];
  reply: Reply;
  /** As in the run's `attempts`. Null for the baseline. */
  maker: string | null;
  /** In words: the maker with its model or command, and how its turn ended. */
  turn: string | null;
  spend: Tally;
  brief: string;
  output: string;
  checks: Measured[];
  /** The second measurement, with the new tests. */
  confirmation: Measured[];
  holdouts: Measured[];
  amended: string[];
  proofs: string[];
  actions: { name: string; inputs: Record<string, string>; result: string | null }[];
  /** What the checker was asked and answered. */
  review: { passed: boolean; findings: Finding[]; question: string; bySubAgent: boolean } | null;
  /** What the council said before this attempt. */
  advice: Advice[];
  /** The metric's samples. */
  samples: number[];
  /** What the metric or the verifier printed when it gave no result, or where `same` differs. */
  unmeasured: string;
}

interface Measured extends Pick<Result, 'name' | 'role' | 'passed' | 'exit' | 'ms' | 'output'> {
  why: string | null;
  tests: TestResult[] | null;
}

export async function receiptOf(stored: StoredRun, n: number): Promise<Receipt> {
  const { project, folder, state } = stored;
  const attempt = n === 0 ? undefined : attemptOf(stored, n);
  const evidence = new Evidence(folder);
  const measured = (scores?: Scores): Measured[] =>
    evidence.results(scores).map(({ name, role, passed, why, exit, ms, tests, output }) => {
      return { name, role, passed, why: why ?? null, exit, ms, tests: tests ?? null, output };
    });
  const review = attempt?.candidate && state.reviews?.[attempt.candidate.snapshot];
  const store = storeOf(project, state);
  const changes = attempt?.candidate ? await store.diff(attempt.start.snapshot, attempt.candidate.snapshot) : [];
  const maker = attempt && state.contract.makers[attempt.maker];
  const scored = attempt ? (attempt.confirmation?.best ?? attempt.trial?.scores) : state.baseline.scores;
  return {
    run: state.run,
    attempt: n,
    verdict: attempt?.verdict ?? null,
    summary: attempt ? (attempt.summary ?? 'no verdict yet') : 'the baseline',
    causes: attempt ? causesOf(state, attempt, evidence) : [],
    undone: state.revoked?.includes(n) ? { why: rejectionOf(state, n)?.why ?? null } : null,
    snapshot: attempt ? (attempt.candidate?.snapshot ?? null) : state.baseline.snapshot,
    files: changes.map(changedFile),
    dropped: attempt?.candidate?.dropped ?? [],
    amended: attempt?.candidate?.amended ?? [],
    proofs: attempt?.confirmation?.best?.proofs ?? [],
    actions: (attempt?.proposals ?? []).map(({ name, inputs, result }) => ({
      name,
      inputs,
      result: result?.text ?? null,
    })),
    review: review
      ? {
          passed: review.passed,
          findings: review.findings,
          question: evidence.get(review.question),
          bySubAgent: review.bySubAgent ?? false,
        }
      : null,
    advice: attempt?.advice ?? [],
    reply: attempt?.reply ?? {},
    maker: attempt ? makerOf(state, attempt) : null,
    turn: attempt ? `${maker ? titleOf(maker) : 'the calling agent'}: ${endingText(attempt.ending)}` : null,
    spend: attempt?.usage ?? NOTHING,
    brief: attempt?.brief ? evidence.get(attempt.brief) : '',
    output: attempt ? evidence.get(attempt.output) : '',
    checks: measured(attempt ? attempt.trial?.scores : state.baseline.scores),
    confirmation: measured(attempt?.confirmation?.scores),
    holdouts: measured(attempt ? attempt.holdoutResult?.scores : state.baseline.held),
    samples: scored?.metric?.samples ?? [],
    unmeasured: attempt?.trial?.output ? evidence.get(attempt.trial.output) : '',
  };
}

function endingText(ending: Ending): string {
  if ('why' in ending) return `${ending.cause}: ${ending.why}`;
  return ending.kind === 'done' && ending.denied?.length ? `done, and was refused ${some(ending.denied)}` : ending.kind;
}

export function attemptOf({ state }: StoredRun, n: number): Attempt {
  const attempt = attemptAt(state, n);
  if (attempt) return attempt;
  if (openAttemptAt(state, n)) {
    throw new PawlError(`Attempt ${n} of run ${state.run} is not handed in yet.`, 'To see how it stands: pawl status');
  }
  const has = `It has ${count(state.attempts?.length ?? 0, 'attempt')}`;
  throw new PawlError(`Run ${state.run} has no attempt ${n}.`, `${has}. To list them: pawl log`);
}

export function receiptRows(receipt: Receipt): MarkedRow[] {
  const { attempt, verdict, summary, causes, undone, advice, files, dropped, review } = receipt;
  const findings = review?.findings.map((one) => `${one.blocking ? 'blocking' : 'advice'}: ${findingText(one)}`) ?? [];
  const weaker = review?.bySubAgent ? ", from the chat's own sub-agent, which is weaker" : '';
  return [
    [`Attempt ${attempt}`, verdict ? marked(verdict, summary) : summary],
    row('Undone', undone && `A human rejected it: ${undone.why ?? 'no reason was given'}`),
    ['Cause', ...causeLines(causes)],
    ...outputRows(receipt),
    ['Council', ...advice.map(adviceText)],
    ...makerRows(receipt),
    ['Changed', ...files.map(({ path }) => path)],
    ['Dropped', ...dropped.map((edit) => `${edit.path}: ${edit.why}`)],
    ...evidenceRows(receipt),
    row('Checker', review && (review.passed ? 'pass' : 'fail') + weaker, ...findings),
  ];
}

function causeLines(causes: Cause[]): string[] {
  const shown = causes.slice(0, SHOWN_TESTS).flatMap(({ check, test, what, message }) => {
    const all = message.split('\n').filter((line) => line.trim());
    // A check says what went wrong at the end of its output.
    const lines = test === null ? tail(message) : atMost(all, CAUSE_LINES, () => '… (--json has the rest)');
    return [`${test ?? check}: ${what}`, ...lines.map((line) => `  ${line}`)];
  });
  return causes.length > SHOWN_TESTS ? [...shown, `and ${causes.length - SHOWN_TESTS} more`] : shown;
}

/** What tells of a refusal that no check caused. */
export function outputRows({ verdict, output, unmeasured }: Receipt): Row[] {
  return [
    ['Maker said', ...(verdict === 'error' ? tail(output) : [])],
    [verdict === 'regressed' ? 'Differs' : 'No result', ...tail(unmeasured)],
  ];
}

export function makerRows({ turn, reply, amended, spend }: Receipt): Row[] {
  const said = (text = ''): string => clip(text, 1000);
  return [
    row('Maker', turn),
    row('Hypothesis', said(reply.hypothesis)),
    row('Approach', said(reply.approach)),
    row('Lesson', said(reply.lesson)),
    row('No test', said(reply.no_test)),
    row('Unrelated', said(reply.unrelated)),
    row('Blocked', said(reply.blocked)),
    row('Amended', amended.length > 0 && said(reply.amend), ...amended),
    row('Spent', spend.tokens > 0 && `${count(spend.tokens, 'token')}, ${costText(spend)}`),
  ];
}

export function evidenceRows(receipt: Receipt): Row[] {
  const linesOf = (measured: Measured): string[] => measuredLines(measured, receipt.causes);
  return [
    ['Actions', ...receipt.actions.map(({ name, result }) => `${name}: ${result ?? 'not carried out'}`)],
    ['Measured', ...receipt.checks.flatMap(linesOf)],
    row('Samples', receipt.samples.map(number).join(', ')),
    ['Confirmed', ...receipt.confirmation.flatMap(linesOf)],
    ['Proofs', ...receipt.proofs],
    ['Holdouts', ...receipt.holdouts.flatMap(linesOf)],
  ];
}

/** The causes are told apart, and first. */
function measuredLines({ name, passed, why, ms, tests, output }: Measured, causes: Cause[]): string[] {
  const head = `${name}: ${passed ? 'passes' : why} (${duration(ms)})`;
  if (passed) return [head];
  const told = new Set(
    causes.flatMap(({ check, test, message }) => (check === name && (test || message) ? [test] : [])),
  );
  const failing = tests?.filter((test) => isFailing(test) && !told.has(test.id)) ?? [];
  if (failing.length === 0 && told.size > 0) return [head];
  // A diff of actual and expected needs room, which a few failures leave.
  const most = failing.length > 3 ? 6 : SHOWN_LINES;
  const messages = failing.slice(0, SHOWN_TESTS).flatMap(({ id, message = '' }) => {
    const lines = message.split('\n').filter((line) => line.trim());
    return [id, ...atMost(lines, most, () => '… (--json has the rest)').map((line) => `  ${line}`)];
  });
  const rest = failing.length > SHOWN_TESTS ? [`and ${failing.length - SHOWN_TESTS} more`] : [];
  return [head, ...(failing.length > 0 ? [...messages, ...rest] : tail(output)).map((line) => `  ${line}`)];
}

function tail(output: string): string[] {
  const lines = output.split('\n').filter((line) => line.trim());
  return lines.slice(-SHOWN_LINES).map((line) => line.slice(0, 300));
}
