import type { Verdict } from '../../core/events.ts';
import { amendmentsOf } from '../../core/lineage.ts';
import { named } from '../../core/results.ts';
import type { Standing } from '../../core/standing.ts';
import type { State } from '../../core/state.ts';
import { count, some } from '../../core/words.ts';
import { claimLines, healthText } from '../audit.ts';
import { itemLine } from '../items.ts';
import { runOf } from '../run.ts';
import { adviceRow, limitsText, type Row, spendText, standingText } from '../text.ts';

const SHOWN_CLAIMS = 40;

/** What a report tells of a run. `items` are the runs of a list's items. */
export function sectionsOf(state: State, items: State[], files: string[], next: string[]): Row[] {
  const { outcome, reason, risk, basis, gates } = runOf(state, { running: false, alone: true });
  const { contract, run, budget, list, ledger } = state;
  const all = list ? items : [state];
  const joined = new Set(list?.items.map(({ run, join }) => join && run));
  const kept = ledger ? [] : all.filter((part) => !list || joined.has(part.run));
  const each = (parts: State[], linesOf: (part: State) => string[]): string[] =>
    parts.flatMap((part) => linesOf(part).map((line) => (list ? `Item ${part.contract.item?.id}: ${line}` : line)));
  const unfinished = outcome === 'success' || outcome === 'no-op' ? [] : ['The goal is not met: this is unfinished.'];
  const sections: Row[] = [
    ['Goal', contract.goal, ...(contract.not ? [`Not: ${contract.not}`] : [])],
    [
      'Outcome',
      outcome ? `${outcome}: ${reason}` : 'open: The run has not ended.',
      ...(state.end?.hint ? [state.end.hint] : []),
      ...unfinished,
      `Pawl run ${run}, risk ${risk}, basis ${basis}.`,
    ],
    ['Gates', ...gates.map(({ id, summary }) => `${id} waits: ${summary}`)],
    ['Items', ...(list?.items.map(itemLine) ?? [])],
    ['Claims', ...(ledger ? [...claimLines(ledger, SHOWN_CLAIMS), `Health: ${healthText(state)}`] : [])],
    ['Baseline and best', ...each(kept, measuredLines)],
    ['Proofs', ...each(kept, ({ best }) => best.standing?.proofs ?? [])],
    ['Files', ...files],
    ['Amendments and dropped edits', ...each(kept, editLines)],
    ['Checker', ...each(kept, checkerLines)],
    ['Attempts', ...verdictLines(all)],
    ['Diagnoses', ...each(ledger ? [] : all, diagnosisLines)],
    ['Council', ...each(all, councilLines)],
    ['Spend', spendText(state), `Limit: ${limitsText(budget) || 'none'}.`],
    ['Not covered', ...new Set([state, ...kept].flatMap(uncoveredLines))],
    ['Next', ...next],
  ];
  return sections.filter((section) => section.length > 1);
}

/** Newest first, since a long report is cut. What a maker says is marked as its word. */
function diagnosisLines({ attempts, revoked }: State): string[] {
  return attempts.toReversed().flatMap(({ n, verdict, summary = '', reply }) => {
    const { hypothesis, approach, lesson } = reply;
    const said = Object.entries({ hypothesis, approach, lesson }).flatMap(([key, text]) =>
      text ? `The maker's ${key}: ${text}` : [],
    );
    const undone = revoked.includes(n) ? ['A human rejected it, and best went back'] : [];
    const sentences = [`Attempt ${n}, ${verdict}: ${summary}`, ...undone, ...said];
    return verdict ? sentences.map((sentence) => sentence.replace(/(?<![.?!])$/, '.')).join(' ') : [];
  });
}

function councilLines({ attempts, contract }: State): string[] {
  // The makers of one race share one advice.
  const calls = attempts.filter(({ advice }, i) => advice && advice !== attempts[i - 1]?.advice);
  const said = calls.toReversed().flatMap(({ n, advice }) =>
    adviceRow(advice)
      .slice(1)
      .map((line) => `Before attempt ${n}, ${line}`),
  );
  return contract.council.length > 0 ? [`It was asked ${count(calls.length, 'time')}.`, ...said] : [];
}

/** Of the holdouts, only a count is told. */
function measuredLines({ baseline, best, contract }: State): string[] {
  const told = (label: string, { standing, held }: { standing?: Standing; held?: Standing }): string[] => {
    const hidden =
      held && `; ${held.checks.filter(({ passed }) => passed).length} of ${held.checks.length} holdouts pass`;
    return standing ? [`${label}: ${standingText(standing, contract.metric)}${hidden ?? ''}.`] : [];
  };
  const red = (baseline.standing?.checks ?? []).filter(({ role, passed }) => role === 'check' && !passed);
  const failed = red.map(({ name, tests }) => (tests?.failed ? some(tests.failing, 5, tests.failed) : name));
  return [
    ...told('Baseline', baseline),
    ...failed.map((names) => `Failing on the baseline: ${names}`),
    ...told(`Best, attempt ${best.attempt}`, best),
  ];
}

function verdictLines(parts: State[]): string[] {
  const counts = new Map<Verdict, number>();
  for (const { verdict } of parts.flatMap(({ attempts }) => attempts))
    if (verdict) counts.set(verdict, (counts.get(verdict) ?? 0) + 1);
  return Array.from(counts, ([verdict, n]) => `${verdict}: ${n}`);
}

function editLines(state: State): string[] {
  const amended = amendmentsOf(state, state.best.attempt).flatMap(({ paths, why, gone }) => [
    `Amended ${some(paths, 10)}. The maker says: ${why}`,
    ...(gone.length > 0 ? [`Tests that went: ${some(gone, 10)}`] : []),
  ]);
  const dropped = state.attempts.flatMap(({ candidate }) => candidate?.dropped ?? []);
  // A frozen path may be a holdout's.
  const hides = state.contract.holdouts.length > 0;
  const told = dropped.map(
    ({ path, kind }) => `Dropped an edit to ${hides && kind === 'frozen' ? 'a frozen file' : path}`,
  );
  return [...amended, ...new Set(told)];
}

function checkerLines({ reviews, best }: State): string[] {
  const review = reviews[best.snapshot];
  if (!review) return ['No checker has seen this work.'];
  return [review.passed ? 'It passed this work.' : 'It vetoed this work.', ...review.findings.map(({ text }) => text)];
}

/** Without the holdouts' tests, what they and actions printed, or what another section has. */
function uncoveredLines(state: State): string[] {
  const flaky = state.flaky.filter(({ check }) => !named(state.contract.holdouts, { name: check }));
  const { uncovered } = runOf({ ...state, flaky }, { running: false, alone: true });
  const told = uncovered.filter((line) => !/^(Holdout|The checker notes|Best lacks)/.test(line));
  return told.map((line) => line.replace(/^(The action .* did not succeed): .*/s, '$1.'));
}
