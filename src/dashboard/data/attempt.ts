import { reviewerOf } from '../../core/verdict/review.ts';
import { prose } from '../../run/prompts/fit.ts';
import type { StoredRun } from '../../storage/runs.ts';
import type { RunView } from '../../views/model.ts';
import { evidenceRows, makerRows, type Receipt, receiptOf } from '../../views/receipt.ts';
import type { Row } from '../../views/text.ts';
import { type DiffView, patchBetween } from './diff.ts';

const SHOWN_BYTES = 50_000;

export interface AttemptView extends Pick<Receipt, 'verdict' | 'summary' | 'dropped' | 'advice'> {
  said: Row[];
  /** As `pawl show` has it, which is all that is given of the holdouts. */
  measured: Row[];
  review?: Pick<NonNullable<Receipt['review']>, 'passed' | 'findings'> & { by: string };
  diff?: DiffView;
  raw: { name: string; text: string }[];
}

export async function attemptView({ attempts }: RunView, stored: StoredRun, n: number): Promise<AttemptView> {
  const receipt = await receiptOf(stored, n);
  const { verdict, summary, dropped, advice, review, checks, confirmation } = receipt;
  const { start, candidate } = attempts.find((one) => one.n === n) ?? {};
  const raw = [
    ...checks.map(({ name, output }) => ({ name: `Output of ${name}`, text: output })),
    ...confirmation.map(({ name, output }) => ({ name: `Output of ${name}, in the second copy`, text: output })),
    { name: 'Output of the maker', text: receipt.output },
    { name: 'The brief', text: receipt.brief },
    { name: 'What the checker was asked', text: review?.question ?? '' },
  ];
  return {
    ...{ verdict, summary, dropped, advice },
    said: makerRows(receipt),
    measured: evidenceRows(receipt),
    review: review ? { passed: review.passed, findings: review.findings, by: reviewerOf(review) } : undefined,
    diff: start && candidate && (await patchBetween(stored, start.snapshot, candidate.raw)),
    raw: raw.filter(({ text }) => text.trim()).map(({ name, text }) => ({ name, text: prose(text)(SHOWN_BYTES) })),
  };
}
