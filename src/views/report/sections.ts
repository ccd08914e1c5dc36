import { titleOf } from '../../core/agent.ts';
import type { Check } from '../../core/contract.ts';
import { nameOfWork } from '../../core/delivery.ts';
import { targetText } from '../../core/metric.ts';
import { reviewerOf } from '../../core/verdict/review.ts';
import type { Scores } from '../../core/verdict/scores.ts';
import { count, some } from '../../core/words.ts';
import { counted, plain, present } from '../../text/rows.ts';
import { claimLines, healthText } from '../audit.ts';
import { trialTexts } from '../evidence.ts';
import type { RunView } from '../model.ts';
import { isUnmet, type Note } from '../notes.ts';
import { adviceText, appliedLines, itemLine, limitsText, passing, scoresText, spendText } from '../text.ts';
import type { Told } from '../told.ts';

const SHOWN_CLAIMS = 40;

/** In the names of files and tests, what looks like an address or a password is neither. */
export interface Section {
  title: string;
  lines: string[];
  holds?: 'names' | 'commands';
}

/** What a report tells of a run. `ofItems` are the runs of a list's items. */
export function sectionsOf(
  view: RunView,
  ofItems: RunView[],
  files: string[],
  next: string[],
  told: Told[],
): Section[] {
  const { contract, gates, budget, items, ledger } = view;
  const all = items ? ofItems : [view];
  const merged = new Set(items?.map(({ run, mergedAt }) => mergedAt !== undefined && run));
  const kept = ledger ? [] : all.filter((part) => !items || merged.has(part.run));
  // A last review that needed no maker is not among the items.
  const listed = new Set(items?.map(({ run }) => run));
  const reviewed = [...kept, ...ofItems.filter((part) => !listed.has(part.run))];
  const each = (parts: RunView[], linesOf: (part: RunView) => string[]): string[] =>
    parts.flatMap((part) => linesOf(part).map((line) => (items ? `Item ${part.contract.item?.id}: ${line}` : line)));
  const unfinished = !view.isGoalMet && 'The goal is not met: this is unfinished.';
  const ending = present([`${view.status}: ${view.reason}`, view.hint, unfinished]);
  const verdicts = all.flatMap(({ attempts }) => attempts.map((one) => (one.isUndone ? 'rejected' : one.verdict)));
  // The checker's findings have a section of their own.
  const notes = [view, ...kept].flatMap((part) => part.notes).filter(({ kind }) => kind !== 'finding');
  // What an item left open, a later one may have done.
  const unmet = view.notes.filter(isUnmet);
  const perItem = items && budget.attempts !== null ? ' The attempts are for each item.' : '';
  const sections: Section[] = [
    { title: 'Goal', lines: [contract.goal, ...(contract.not ? [`Not: ${contract.not}`] : [])] },
    { title: 'Outcome', lines: [...ending, ...basisLines(view)] },
    { title: 'Not done', lines: sharedLines(unmet) },
    { title: 'Applied', lines: deliveredLines(view) },
    { title: 'Gates', lines: gates.map(({ id, summary }) => `${id} waits: ${summary}`) },
    { title: 'Items', lines: items?.map(itemLine).map(plain) ?? [] },
    { title: 'Claims', lines: ledger ? [...claimLines(ledger, SHOWN_CLAIMS), `Health: ${healthText(view)}`] : [] },
    { title: 'Commands', lines: [...new Set((all.length > 0 ? all : [view]).flatMap(commandLines))] },
    { title: 'Baseline and best', lines: each(kept, measuredLines), holds: 'names' },
    { title: 'Evidence', lines: each(kept, ({ evidence }) => trialTexts(evidence)) },
    { title: 'Proofs', lines: each(kept, ({ best }) => best.scores?.proofs ?? []), holds: 'names' },
    { title: 'Files', lines: files, holds: 'names' },
    { title: 'Amendments and dropped edits', lines: each(kept, editLines) },
    { title: 'Checker', lines: each(reviewed, checkerLines) },
    { title: 'Attempts', lines: counted(present(verdicts)).map(([verdict, n]) => `${verdict}: ${n}`) },
    { title: 'Each attempt', lines: each(ledger ? [] : all, diagnosisLines) },
    { title: 'What humans said', lines: told.map(toldLine).toReversed() },
    { title: 'Council', lines: each(all, councilLines) },
    { title: 'Spend', lines: [spendText(view), `Limit: ${limitsText(budget) || 'none'}.${perItem}`] },
    { title: 'Not covered', lines: sharedLines(notes.filter((note) => !unmet.includes(note))) },
    { title: 'Nearest attempt', lines: present([next === view.next && view.offer]) },
    { title: 'Next', lines: next, holds: 'commands' },
  ];
  return sections.filter(({ lines }) => lines.length > 0);
}

function sharedLines(notes: Note[]): string[] {
  return [...new Set(notes.flatMap(({ text, isPrivate, redacted = [] }) => (isPrivate ? redacted : text)))];
}

function toldLine({ text, fate }: Told): string {
  return fate === 'read' ? text : `(${fate} by the maker) ${text}`;
}

/** Only a success has anything to rest on. */
function basisLines({ outcome, basis, ledger }: RunView): string[] {
  if (outcome !== 'success' || ledger) return [];
  return basis === 'verified'
    ? ['Pawl ran the commands below itself, and they show that the goal is met.']
    : ['The commands below cannot show all of the goal, so this also rests on what an agent or a human has said.'];
}

function deliveredLines(view: RunView): string[] {
  const { applied, best, pushed } = view;
  const lines = appliedLines(view).map((line) => `Applied ${line.replace('your files', "the project's files")}.`);
  if (pushed?.branch)
    lines.push(`Pushed ${nameOfWork(pushed)}${pushed.taken ? ', taken by hand,' : ''} to the branch ${pushed.branch}.`);
  if (!best.hasChanged) return lines;
  if (lines.length === 0) return ['The work is not applied.'];
  return applied === 'partly' ? [...lines, 'Best, which this report tells of, is not applied in full.'] : lines;
}

/** What decides. A holdout's command would tell of its tests. */
function commandLines({ contract: { checks, holdouts, verifier, metric, same, rubric } }: RunView): string[] {
  const lineOf = ({ role, name, run, packages }: Check): string => {
    const what = packages ? 'the tests of each package that the work reaches' : run;
    return `${role === 'guard' ? 'Guard' : 'Check'}${name === run ? '' : ` "${name}"`}: ${what}`;
  };
  return present([
    ...checks.map(lineOf),
    holdouts.length > 0 && `${count(holdouts.length, 'holdout')}, not shown here`,
    verifier && `Verifier: ${verifier}`,
    metric && `${metric.source === 'time' ? 'Timed' : 'Measured'}, for ${targetText(metric)}: ${metric.command}`,
    same && `Must print what it printed before: ${same}`,
    rubric && `The checker must find that: ${rubric}`,
  ]);
}

/** Where and when the run was, and who worked in it. */
export function runLines({ run, contract, baseline, now }: RunView, project: string, started: number): string[] {
  const date = (time: number): string => `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const from = baseline.origin ? `, from ${baseline.origin.ref} at ${baseline.origin.commit.slice(0, 12)}` : '';
  const makers = contract.makers.map((maker) => ('agent' in maker ? titleOf(maker) : "a command of the user's"));
  return present([
    'Pawl runs a coding agent in a loop, and keeps only the work that its checks accept.',
    `Project: ${project}${from}${contract.name ? `. Loop: ${contract.name}` : ''}.`,
    `Run ${run} started ${date(started)}. Its last event was ${date(now)}.`,
    contract.mode !== 'ops' && `Maker: ${some([...new Set(makers)], 5) || 'the agent of a chat'}.`,
  ]);
}

/** Newest first, since a long report is cut. What a maker says is marked as its word. */
function diagnosisLines({ attempts }: RunView): string[] {
  return attempts.toReversed().flatMap(({ n, verdict, summary = '', reply, isUndone, whyUndone }) => {
    const { hypothesis, approach, lesson } = reply;
    const said = Object.entries({ hypothesis, approach, lesson }).flatMap(([key, text]) =>
      text ? `The maker's ${key}: ${text}` : [],
    );
    const undone = isUndone ? [`Then a human rejected it, and best went back${whyUndone ? `: ${whyUndone}` : ''}`] : [];
    const sentences = [`Attempt ${n}, ${verdict}: ${summary}`, ...undone, ...said];
    return verdict ? sentences.map((sentence) => sentence.replace(/(?<![.?!])$/, '.')).join(' ') : [];
  });
}

function councilLines({ attempts, contract }: RunView): string[] {
  // The makers of one race share one advice.
  const calls = attempts.filter(({ advice }, i) => advice && advice !== attempts[i - 1]?.advice);
  const said = calls
    .toReversed()
    .flatMap(({ n, advice = [] }) => advice.map((one) => `Before attempt ${n}, ${adviceText(one)}`));
  return contract.council.length > 0 ? [`It was asked ${count(calls.length, 'time')}.`, ...said] : [];
}

/** Of the holdouts, only a count is told. */
function measuredLines({ baseline, best, contract }: RunView): string[] {
  const told = (label: string, { scores, held }: { scores?: Scores; held?: Scores }): string[] => {
    const hidden = held && `; ${passing(held)} holdouts pass`;
    return scores ? [`${label}: ${scoresText(scores, contract.metric)}${hidden ?? ''}.`] : [];
  };
  const red = (baseline.scores?.checks ?? []).filter(({ role, passed }) => role === 'check' && !passed);
  const failed = red.map(({ name, tests }) => (tests?.failed ? some(tests.failing, 5, tests.failed) : name));
  return [
    ...told('Baseline', baseline),
    ...failed.map((names) => `Failing on the baseline: ${names}`),
    ...(best.attempt > 0 ? told(`Best, attempt ${best.attempt}`, best) : []),
  ];
}

function editLines({ best, attempts, contract }: RunView): string[] {
  const amended = best.amendments.flatMap(({ paths, why, gone }) => [
    `Amended ${some(paths, 10)}. The maker says: ${why}`,
    ...(gone.length > 0 ? [`Tests removed or skipped: ${some(gone, 10)}`] : []),
  ]);
  // A frozen path may be a holdout's.
  const hides = contract.holdouts.length > 0;
  const told = attempts.flatMap(({ n, candidate }) => {
    const paths =
      candidate?.dropped.map(({ path, kind }) => (hides && kind === 'frozen' ? 'a frozen file' : path)) ?? [];
    return paths.length > 0 ? `Attempt ${n} was checked without its edits to ${some([...new Set(paths)], 10)}` : [];
  });
  return [...amended, ...told];
}

function checkerLines({ best: { review, hasChanged } }: RunView): string[] {
  if (!review) return hasChanged ? ['No checker has seen this work.'] : [];
  const who = review.bySubAgent ? reviewerOf(review) : 'It';
  return [`${who} ${review.passed ? 'passed' : 'vetoed'} this work.`, ...review.findings.map(({ text }) => text)];
}
