import type { TestStatus } from '../../core/results.ts';
import type { Evidence } from '../../storage/evidence.ts';
import type { RunView } from '../../views/model.ts';
import { isFound, type Page, pageOf, type Query } from './paging.ts';
import { ATTEMPTS_A_PAGE } from './run.ts';

type Cell = TestStatus | 'absent' | 'unmeasured';

const NO_TEST: Cell[] = ['error', 'absent', 'unmeasured'];

export interface GridView {
  /** The baseline, and then one page of attempts, oldest first. */
  columns: { n: number; verdict?: string }[];
  tests: Page<{ check: string; id: string; cells: Cell[] }>;
  /** Of the rows that were found, those that are tests, and those of them that changed. A file that does not load is none. */
  total: number;
  changed: number;
}

/** Tests against attempts. Only the evidence of the attempts in view is read, and none of a holdout. */
export function gridView({ attempts, baseline }: RunView, evidence: Evidence, query: Query): GridView {
  const shown = pageOf(attempts.toReversed(), query.attempts, ATTEMPTS_A_PAGE, (attempt) => attempt).rows.reverse();
  const scoresShown = [baseline.scores, ...shown.map(({ trial, confirmation }) => (confirmation ?? trial)?.scores)];
  const blank = scoresShown.map(
    (scores): Cell => (scores?.checks.some(({ isPartial }) => !isPartial) ? 'absent' : 'unmeasured'),
  );
  const rows = new Map<string, GridView['tests']['rows'][number]>();
  for (const [column, scores] of scoresShown.entries()) {
    for (const { name: check, tests } of evidence.results(scores)) {
      for (const { id, status } of tests ?? []) {
        const key = `${check} ${id}`;
        const row = rows.get(key) ?? { check, id, cells: [...blank] };
        row.cells[column] = status;
        rows.set(key, row);
      }
    }
  }
  const ranked = [...rows].flatMap(([key, row]) => (isFound(key, query) ? { ...row, rank: rankOf(row.cells) } : []));
  ranked.sort((a, b) => a.rank - b.rank);
  const tests = ranked.filter(({ cells }) => cells.some((cell) => !NO_TEST.includes(cell)));
  return {
    columns: [{ n: 0 }, ...shown.map(({ n, verdict, isUndone }) => ({ n, verdict: isUndone ? 'rejected' : verdict }))],
    tests: pageOf(ranked, query.page, 25, ({ check, id, cells }) => ({ check, id, cells })),
    total: tests.length,
    changed: tests.filter(({ rank }) => rank === 0).length,
  };
}

/** Tests that changed come first, and then those that never passed. */
function rankOf([first, ...rest]: Cell[]): number {
  if (rest.some((cell) => cell !== first && cell !== 'unmeasured')) return 0;
  return first === 'pass' ? 2 : 1;
}
