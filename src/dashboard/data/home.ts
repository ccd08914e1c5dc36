import path from 'node:path';
import { withoutVerdict } from '../../core/audit/claims.ts';
import { openChecks } from '../../core/verdict/scores.ts';
import { clip, count, some } from '../../core/words.ts';
import { listRuns, timeOf } from '../../storage/runs.ts';
import { targetOf } from '../../storage/ticks.ts';
import { messageOf } from '../../system/errors.ts';
import { present } from '../../text/rows.ts';
import { type RunView, viewOf } from '../../views/model.ts';
import { scoreText } from '../../views/text.ts';
import { headingOf, placeOfWork } from './heading.ts';
import type { Listed } from './listed.ts';
import { type ListedLoop, loopsOf } from './loops.ts';
import { isFound, type Page, pageOf, type Query } from './paging.ts';
import type { Runs } from './runs.ts';

const UNDELIVERED = ['apply cut short', 'partly applied', 'not applied'];
const GAVE_UP = ['stalled', 'exhausted'];

export interface HomeView {
  project: string;
  /** What only a human can settle. */
  needs: Listed[];
  hasRuns: boolean;
  runs: Page<Listed>;
  loops: ListedLoop[];
}

type Need = Pick<Listed, 'status' | 'label' | 'text'>;

export function homeView(runs: Runs, query: Query): HomeView {
  const { project } = runs;
  const [urgent, unapplied]: [Listed[], Listed[]] = [[], []];
  // Of the later runs: their goals, the goals that they have worked off, and the runs that they started from.
  const [goals, settled, continued] = [new Set<string>(), new Set<string>(), new Set<string | undefined>()];
  const loopNames = new Map<string, string>();
  const loopOf = (file: string): string | undefined =>
    loopNames.get(file) ?? loopNames.set(file, targetOf(project, file).loop).get(file);

  const listed = (run: string): Listed => {
    const { state, running } = runs.read(run);
    const view = viewOf(state, { running, alone: false });
    const { goal, file, discover } = view.contract;
    const place = placeOfWork(view);
    const row = { run, title: clip(goal, 200), found: foundBy(view), loop: file && loopOf(file), at: timeOf(run) };
    const isKilled = view.status === 'stopped' && state.clock !== undefined;
    const need = questionOf(view) ?? (goals.has(goal) ? undefined : blockOf(view, isKilled));
    // Each run of a list that is found by a command has other items.
    const isSuperseded = continued.has(run) || (settled.has(goal) && !(discover && 'run' in discover));
    if (need) urgent.push({ ...row, ...need, place });
    else if (place && UNDELIVERED.includes(place) && !running && view.status !== 'open' && !isSuperseded) {
      const text = `${view.isGoalMet ? 'The goal is met' : 'It is unfinished, with gains'}: ${scoreText(view)}`;
      unapplied.push({ ...row, status: place, text });
    } else if (goals.size === 0 && !place && GAVE_UP.includes(view.status)) {
      // Only the latest, or every failed try would wait for ever.
      urgent.push({ ...row, status: view.status, text: clip(headingOf(view).reason, 300) });
    }
    goals.add(goal);
    if (place || view.outcome === 'no-op') settled.add(goal);
    continued.add(view.baseline.earlier?.run);
    return { ...row, status: headingOf(view).status, text: scoreText(view), place };
  };
  const all = listRuns(project)
    .reverse()
    .map((run): Listed => {
      try {
        return listed(run);
      } catch (error) {
        return { run, status: 'error', title: `Run ${run} cannot be read`, text: messageOf(error) };
      }
    });
  const { loops, troubles } = loopsOf(project, all, [...urgent, ...unapplied]);
  const found = all.filter(({ at: _, ...words }) => isFound(present(Object.values(words)).join('\n'), query));
  return {
    project: path.basename(project.root),
    needs: [...urgent, ...troubles, ...unapplied],
    hasRuns: all.length > 0,
    runs: pageOf(found, query.page, 20, (run) => run),
    loops,
  };
}

function foundBy({ baseline: { scores } }: RunView): string | undefined {
  const red = scores ? openChecks(scores) : [];
  const names = red.map(({ name, tests }) => (tests?.failed ? some(tests.failing, 3, tests.failed) : name));
  return names.length > 0 ? `Failing at its start: ${clip(names.join('; '), 300)}` : undefined;
}

/** A question waits until it is answered. */
function questionOf({ gates, status, wait, reason }: RunView): Need | undefined {
  const text = clip(gates.map(({ summary }) => summary).join('; '), 300);
  if (gates.length > 0) return { status: 'gate', label: count(gates.length, 'gate'), text };
  return status === 'waiting' && !wait ? { status: 'question', text: reason } : undefined;
}

/** Any other block is old news once a later run has taken up the goal. */
function blockOf(view: RunView, isKilled: boolean): Need | undefined {
  const { status, reason } = headingOf(view);
  if (status === 'blocked' || status === 'flipped') return { status, text: clip(reason, 300) };
  if (isKilled) return { status: 'cut short', text: 'Its process ended before the run did. Nothing is lost.' };
  const unfit = view.ledger && withoutVerdict(view.ledger).length;
  return unfit ? { status: 'does-not-fit', text: `No verdict fits ${count(unfit, 'claim')}.` } : undefined;
}
