import { clip } from '../../core/words.ts';
import { findProject } from '../../storage/home.ts';
import { readRun } from '../../storage/runs.ts';
import type { MarkedRow } from '../../text/rows.ts';
import { claimLine } from '../../views/audit.ts';
import { jsonOf } from '../../views/run.ts';
import { readView } from '../../views/seen.ts';
import { attemptRow, headRows, itemLine, outcomeRow, scoresText } from '../../views/text.ts';
import { answer, type CommonFlags } from '../output.ts';

export function log(flags: CommonFlags): void {
  const view = readView(readRun(findProject(process.cwd()), flags.run));
  const { baseline, items, ledger, contract } = view;
  const first = baseline.scores ? scoresText(baseline.scores, contract.metric) : 'not measured yet';
  const attempts = view.attempts.map((attempt): MarkedRow => {
    const { approach, lesson } = attempt.reply;
    const said = Object.entries({ approach, lesson }).flatMap(([key, text]) =>
      text ? `${key}: ${clip(text, 300)}` : [],
    );
    return [...attemptRow(attempt), ...said];
  });
  answer(flags, jsonOf(view), [
    ...headRows(view),
    [
      'Items',
      ...(items ?? []).flatMap((item) => [itemLine(item), ...(item.run ? [`  pawl log --run ${item.run}`] : [])]),
    ],
    ['Baseline', ...(items || ledger ? [] : [first])],
    ...attempts,
    ['Claims', ...(ledger?.rows.map(claimLine) ?? [])],
    outcomeRow(view),
  ]);
}
