import { LAST_REVIEW } from '../core/list/plan.ts';
import { attemptAt, type State } from '../core/state.ts';
import { placesOf } from '../core/stretches.ts';
import { count, some } from '../core/words.ts';
import type { Project } from '../storage/home.ts';
import { itemRuns, readRun } from '../storage/runs.ts';
import { present } from '../text/rows.ts';
import type { RunView } from './model.ts';

/** Each item's journal is read for this, which a longer list would make slow. */
const MAX_ITEMS = 50;
const SHOWN_PLACES = 8;

/** What a list's outcome takes from the runs of its items. */
export interface ListEvidence {
  evidence: string[];
  uncovered: string[];
}

export function readListEvidence(project: Project, view: RunView): ListEvidence | undefined {
  const { items = [], run } = view;
  const merged = new Set(items.flatMap((item) => (item.mergedAt !== undefined && item.run) || []));
  if (merged.size === 0) return undefined;
  if (items.length > MAX_ITEMS) return { evidence: ["The report has each item's."], uncovered: [] };
  const states = itemRuns(readRun(project, run)).map(({ state }) => state);
  const isLast = ({ contract: { item } }: State): boolean => item?.task !== undefined && item.id === LAST_REVIEW.id;
  const isPassed = ({ reviews, best }: State): boolean => reviews?.[best.snapshot]?.passed === true;
  const kept = states.filter((state) => merged.has(state.run) && state.best.attempt > 0 && !isLast(state));
  const proved = kept.filter(({ best }) => best.scores?.proofs?.length).length;
  const passed = kept.filter(isPassed).length;
  const whole = view.isGoalMet && states.filter(isLast).some(isPassed) ? ', and then the whole' : '';
  const untested = kept.flatMap((state) => attemptAt(state, state.best.attempt)?.takenBack?.untested ?? []);
  const places = some(placesOf(untested), SHOWN_PLACES);
  return {
    evidence: present([
      kept.length > 0 && `The work of ${count(kept.length, 'item')} held in two clean copies.`,
      proved > 0 && `For ${proved} of them, a test passes with the work and not without it.`,
      passed > 0 && `A review passed ${passed} of them${whole}.`,
    ]),
    uncovered: present([places && `When their items were judged, no test noticed these changes: ${places}`]),
  };
}
