import { findingText, reviewerOf } from '../../core/verdict/review.ts';
import { prose } from '../../run/prompts/fit.ts';
import type { StoredRun } from '../../storage/runs.ts';
import type { Cause } from '../../views/causes.ts';
import type { RunView } from '../../views/model.ts';
import { evidenceRows, makerRows, outputRows, type Receipt, receiptOf } from '../../views/receipt.ts';
import type { Row } from '../../views/text.ts';
import { type DiffView, patchBetween, withUntested } from './diff.ts';
import { type Page, pageOf, type Query } from './paging.ts';

const SHOWN_BYTES = 50_000;
const CAUSES_A_PAGE = 10;
const STATUSES = {
  pass: 'passes',
  fail: 'fails',
  error: 'does not load',
  skip: 'is skipped',
  todo: 'is skipped',
  absent: 'did not report',
};

export interface AttemptView extends Pick<Receipt, 'verdict' | 'summary' | 'undone' | 'dropped' | 'advice'> {
  /** The test that the user has come for, from the grid. */
  picked?: Cause;
  causes: Page<Cause>;
  output: Row[];
  said: Row[];
  /** As `pawl show` has it, which is all that is given of the holdouts. */
  measured: Row[];
  review?: { by: string; passed: boolean; findings: { text: string; blocking: boolean }[] };
  diff?: DiffView;
  /** The attempt that the diff is against. */
  start?: number;
  /** Its neighbours. A race leaves gaps. */
  earlier?: number;
  later?: number;
  raw: { name: string; text: string }[];
}

export async function attemptView(view: RunView, stored: StoredRun, n: number, query: Query): Promise<AttemptView> {
  const receipt = await receiptOf(stored, n);
  const { verdict, summary, undone, dropped, advice, review, checks, confirmation } = receipt;
  const place = view.attempts.findIndex((one) => one.n === n);
  const { start, candidate, takenBack } = view.attempts[place] ?? {};
  const diff = start && candidate && (await patchBetween(stored, start.snapshot, candidate.raw));
  // The diff has the dropped edits too, which would move a file's lines.
  const untested = takenBack?.untested?.filter(({ path }) => !dropped.some((edit) => edit.path === path));
  const raw = [
    ...checks.map(({ name, output }) => ({ name: `Output of ${name}`, text: output })),
    ...confirmation.map(({ name, output }) => ({ name: `Output of ${name}, in the second copy`, text: output })),
    { name: 'Output of the maker', text: receipt.output },
    { name: 'What the maker was asked', text: receipt.brief },
    { name: 'What the checker was asked', text: review?.question ?? '' },
  ];
  const findings = review?.findings.map((one) => ({ text: findingText(one), blocking: one.blocking })) ?? [];
  findings.sort((a, b) => Number(b.blocking) - Number(a.blocking));
  const picked = pickedIn(receipt, query);
  return {
    ...{ verdict, summary, undone, dropped, advice },
    picked: picked && fitted(picked),
    causes: pageOf(receipt.causes, query.page, CAUSES_A_PAGE, fitted),
    output: outputRows(receipt),
    said: makerRows(receipt),
    measured: evidenceRows(receipt),
    review: review ? { passed: review.passed, findings, by: reviewerOf(review) } : undefined,
    diff: diff ? withUntested(diff, untested) : undefined,
    start: start?.attempt,
    earlier: n > 0 ? (view.attempts[place - 1]?.n ?? 0) : undefined,
    later: view.attempts[place + 1]?.n,
    raw: raw.filter(({ text }) => text.trim()).map(({ name, text }) => ({ name, text: prose(text)(SHOWN_BYTES) })),
  };
}

function fitted(cause: Cause): Cause {
  return { ...cause, message: prose(cause.message.trimEnd())(SHOWN_BYTES) };
}

/** From the measurement that the grid shows. */
function pickedIn({ checks, confirmation }: Receipt, { check, test }: Query): Cause | undefined {
  if (check === undefined || test === undefined) return undefined;
  const tests = (confirmation.length > 0 ? confirmation : checks).find(({ name }) => name === check)?.tests;
  const found = tests?.find(({ id }) => id === test);
  return { check, test, what: STATUSES[found?.status ?? 'absent'], message: found?.message ?? '' };
}
