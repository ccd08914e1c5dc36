import type { IgnoredWork } from '../core/events.ts';
import { lastWithRed } from '../core/list/fold.ts';
import { whyUnworked } from '../core/list/needs.ts';
import { isIdle } from '../core/loop/idle.ts';
import { ignoredWorkOf } from '../core/loop/lineage.ts';
import { targetText } from '../core/metric.ts';
import { named } from '../core/results.ts';
import { attemptAt, type List, type State } from '../core/state.ts';
import { NOT_LOOKED, placesOf, type Stretch } from '../core/stretches.ts';
import type { Flaky } from '../core/verdict/flaky.ts';
import { missedText } from '../core/verdict/planted.ts';
import { isStillRed } from '../core/verdict/red.ts';
import { objections } from '../core/verdict/review.ts';
import { type CheckScore, lacksProof, openChecks, unreachedText } from '../core/verdict/scores.ts';
import { clip, count, some } from '../core/words.ts';
import { present } from '../text/rows.ts';
import { auditNotes } from './audit.ts';
import { unworkedLines } from './items.ts';

const SHOWN_HOSTS = 12;
const SHOWN_PLACES = 8;

export const NO_REVIEW = 'Whatever the checks do not test: nobody has reviewed the diff.';

/** One thing that a result does not show. */
export interface Note {
  kind: 'unmet' | 'untested' | 'flaky' | 'dropped' | 'ignored' | 'action' | 'finding' | 'items' | 'sandbox';
  text: string;
  /** It names a holdout's test, or has what an action printed. Others get `redacted`, or nothing. */
  isPrivate?: boolean;
  redacted?: string;
}

/** It tells what the goal still lacks. The others tell what nobody has checked. */
export function isUnmet({ kind }: Note): boolean {
  return kind === 'unmet';
}

export function notesOf(state: State): Note[] {
  const { ledger, list, best, checker, contract } = state;
  const own = ledger ? as('untested', auditNotes(state)) : list ? as('items', listNotes(list)) : loopNotes(state);
  // In a chat, a sub-agent may have reviewed an item.
  const isUnreviewed = list && best.attempt > 0 && !checker && contract.mode === 'unattended';
  return [...own, ...as('untested', isUnreviewed ? [NO_REVIEW] : []), ...as('sandbox', sandboxNotes(state))];
}

function as(kind: Note['kind'], texts: string[]): Note[] {
  return texts.map((text) => ({ kind, text }));
}

function loopNotes(state: State): Note[] {
  const { best, contract, attempts = [], end, flaky = [] } = state;
  if (!best.scores) return as('untested', ['Nothing has been measured yet.']);
  const { checks, waiver, metric } = best.scores;
  const notes: Note[] = [];
  const add = (kind: Note['kind'], text: string, more?: Partial<Note>): number => notes.push({ kind, text, ...more });

  for (const check of openChecks(best.scores)) add('unmet', `Check "${check.name}" does not pass ${failuresOf(check)}`);
  // A later task may mend what a plan has left red, so its list tells of that.
  const isOwed = isStillRed(best.scores, state.baseline);
  const tolerated = isOwed ? [] : checks.filter(({ role, passed }) => role === 'guard' && !passed);
  for (const check of tolerated) {
    const failures = check.unreached ? 'failures' : 'old failures';
    add('untested', `"${check.name}" has ${failures}, which were tolerated ${failuresOf(check)}`);
  }
  const unreached = unreachedText(checks);
  if (unreached) add('untested', `The work ${unreached}.`);
  if (tolerated.length > 0) add('untested', 'Whatever those failures keep from running was not tested.');
  if (contract.metric?.target !== undefined && !metric?.met)
    add('unmet', `The target is not met: ${targetText(contract.metric)}.`);
  for (const { name, why } of best.held?.checks.filter(({ passed }) => !passed) ?? [])
    add('unmet', `Holdout "${name}" does not pass (${why}).`, { isPrivate: true });
  const seen = flaky.filter(({ check }) => !named(contract.holdouts, { name: check }));
  const redacted = seen.length > 0 ? flakyText(seen) : undefined;
  if (flaky.length > 0) add('flaky', flakyText(flaky), { isPrivate: seen.length < flaky.length, redacted });
  const skipped = checks.reduce((sum, check) => sum + (check.tests?.skipped ?? 0), 0);
  if (skipped > 0) add('untested', `${count(skipped, 'test')} did not run, being skipped.`);
  const blind = checks
    .filter((check) => !check.formats && !check.diagnostics && !named(contract.checks, check)?.isBuild)
    .map((check) => `"${check.name}"`);
  if (blind.length > 0) add('untested', `No per-test results came from ${some(blind)}.`);
  const unjudged = checks.flatMap((check) => check.unjudged ?? []);
  if (unjudged.length > 0)
    add(
      'untested',
      `The work reaches ${some(unjudged, 5)}, whose tests are absent, or do not all load even without it.`,
    );
  const { planting, takenBack: { untested, untried } = NOT_LOOKED } = attemptAt(state, best.attempt) ?? {};
  notes.push(...as('untested', present([missedText(planting), untestedText(untested ?? []), untriedText(untried)])));
  const dropped = attemptAt(state, best.attempt)?.candidate?.dropped.map((edit) => edit.path) ?? [];
  if (dropped.length > 0)
    add('dropped', `Best lacks the maker's edits to ${some(dropped)}, which were dropped.`, { isPrivate: true });
  notes.push(...as('ignored', ignoredNotes(ignoredWorkOf(state), state.run)));
  if (lacksProof(best.scores) && !isIdle(state)) add('unmet', 'No new test proves the goal yet.');
  if (contract.sentence && checks.length === 0) add('untested', 'No test command was found, so nothing was run.');
  else if (waiver?.kind === 'no_test') add('untested', 'No test shows this change: the tests only did not get worse.');
  for (const { name, result } of attempts.flatMap(({ proposals = [] }) => proposals)) {
    const failed = `The action "${name}" did not succeed`;
    if (result?.ok === false)
      add('action', `${failed}: ${clip(result.text, 200)}`, { isPrivate: true, redacted: `${failed}.` });
  }
  const review = state.reviews?.[best.snapshot];
  for (const { text } of review?.findings ?? [])
    add('finding', `The ${review?.bySubAgent ? 'sub-agent' : 'checker'} notes: ${clip(text, 300)}`);
  const silence = !review && state.unreviewed?.[best.snapshot];
  if (silence) add('untested', `The checker gave no verdict, so the checks alone decided: ${clip(silence, 300)}`);
  if (silence) notes.push(...as('finding', unansweredTexts(state)));
  notes.push(...as('untested', present([rememberedText(state)])));
  if (contract.not && !review) add('untested', 'Nothing checked the "not" rule.');
  if (end?.outcome === 'no-op' && !review)
    add('untested', 'If there is work to do, no check shows it. With --prove, a new test must.');
  else if (review)
    add(
      'untested',
      `Whatever the checks do not test rests on the ${review.bySubAgent ? 'sub-agent' : 'checker'}'s judgement.`,
    );
  else if (best.attempt > 0 && !silence) add('untested', NO_REVIEW);
  return notes;
}

/** The checker's last word may be a veto, of work that best goes on from. */
function unansweredTexts({ reviews = {} }: State): string[] {
  const last = Object.values(reviews).at(-1);
  if (last?.passed !== false) return [];
  return objections(last).map((text) => `The checker never said whether this is mended: ${clip(text, 300)}`);
}

function untestedText(untested: Stretch[]): string | undefined {
  const places = some(placesOf(untested), SHOWN_PLACES);
  return places && `The tests concerned also pass without these changes: ${places}`;
}

export function untriedText(untried: Stretch[]): string | undefined {
  const places = some(placesOf(untried), SHOWN_PLACES);
  return places && `There was no time to see whether a test notices these changes: ${places}`;
}

export function rememberedText({ baseline: { remembered } }: State): string | undefined {
  if (remembered === undefined) return undefined;
  const time = new Date(remembered).toISOString().slice(0, 16).replace('T', ' ');
  return `What passes on the baseline is remembered from ${time} UTC, for the same files and environment.`;
}

function failuresOf({ why, tests }: CheckScore): string {
  return `(${why})${tests?.failed ? `: ${some(tests.failing, 3, tests.failed)}` : ''}`;
}

export function flakyNames(flaky: Flaky[]): string[] {
  return flaky.map(({ check, test }) => test ?? check);
}

function flakyText(flaky: Flaky[]): string {
  return `Flaky, so neither gain nor regression: ${some(flakyNames(flaky))}. To hunt one, give its check "times".`;
}

/** New files that an ignore rule kept out of the work, and how to get them. */
function ignoredNotes(ignored: IgnoredWork[], run: string): string[] {
  return ignored.map(
    ({ n, paths }) =>
      `The project ignores ${some(paths, 5)}, which attempt ${n} wrote. No check saw that, and apply leaves it out. It is in: pawl diff ${n} --run ${run}`,
  );
}

/** What discovery found and this run leaves alone. */
export function listNotes(list: List): string[] {
  const { items, skipped, held, left } = list;
  const red = lastWithRed(list)?.latest?.red ?? [];
  const empty = items.filter(
    ({ task, result }) => task && !task.hasParts && result?.outcome === 'no-op' && result.attempts,
  );
  return present([
    skipped > 0 && `Skipped ${count(skipped, 'item')} that an earlier run has done, applied or not.`,
    held[0] &&
      `Left ${some(held.map(({ id }) => id))} to an earlier run, which waits: pawl status --run ${held[0].run}`,
    ...items.flatMap(({ run = '', latest }) => ignoredNotes(latest?.ignored ?? [], run)),
    ...items.map(
      ({ id, latest }) =>
        latest?.untested && `No test shows task ${id}, and its maker says why: "${clip(latest.untested, 200)}"`,
    ),
    empty.length > 0 &&
      `No edit was made for ${count(empty.length, 'task')}: ${some(
        empty.map(({ id }) => id),
        20,
      )}.`,
    red.length > 0 && `The merged work has tests that do not pass yet: ${some(red, 10)}.`,
    ...Array.from(whyUnworked(items), ([id, why]) => `Item ${clip(id, 80)} is not worked: ${why}.`).slice(0, 50),
    ...unworkedLines(list.unworked),
    ...items
      .flatMap(({ id, absent }) =>
        absent ? `Item ${clip(id, 80)} depends on ${some(absent)}, which is no open item, and was taken as done.` : [],
      )
      .slice(0, 20),
    left > 0 && `Left ${count(left, 'item')} beyond max-items for the next run.`,
  ]);
}

/** What the sandbox did not keep in, and what it kept out. */
function sandboxNotes(state: State): string[] {
  const { confined, contract } = state;
  if (!confined) return [];
  if ('problem' in confined) {
    return [`No sandbox (${confined.problem}): what ran had your rights, and could read and change your own files.`];
  }
  const refused = refusedLines(state);
  const isOpen = contract.mode === 'unattended' && !contract.hosts;
  return refused.length === 0 && isOpen ? ["The sandbox left the maker's network open."] : refused;
}

export function refusedLines({ refusedHosts = [] }: State): string[] {
  if (refusedHosts.length === 0) return [];
  return [`The sandbox refused these hosts, which "network" does not list: ${some(refusedHosts, SHOWN_HOSTS)}`];
}
