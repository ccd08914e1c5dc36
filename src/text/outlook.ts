import type { CheckVerdict, Effects } from '../core/verdict/effects.ts';
import type { Judgement } from '../core/verdict/ladder.ts';
import { clip, count } from '../core/words.ts';
import { effectSections, listed, onOneScreen } from './effects.ts';
import { atMost, type MarkedRow, marked } from './rows.ts';

const MAX_DROPPED = 20;

/** What `pawl check` tells a maker of its attempt, against the run's best. This shape is public. */
export interface Outlook extends Effects {
  verdict: CheckVerdict;
  /** The verdict that would keep the attempt from being promoted. */
  refusal: Judgement | null;
  dropped: { path: string; why: string; cure: string }[];
  advice: string[];
  notCovered: string[];
}

/** Cures are never cut. */
export function outlookRows(outlook: Outlook): MarkedRow[] {
  const { verdict, dropped, advice, notCovered } = outlook;
  const sections = [...effectSections(outlook), listed('Not covered', notCovered)];
  const lines = [...new Set(dropped.map(({ cure }) => cure))].flatMap((cure) => {
    const edits = dropped.filter((edit) => edit.cure === cure).map(({ path, why }) => `${clip(path, 200)}: ${why}`);
    return [...atMost(edits, MAX_DROPPED), cure];
  });
  return [...onOneScreen(marked(verdict, headline(outlook)), sections), ['Dropped', ...lines], ['Next', ...advice]];
}

function headline({ refusal, broke, dropped, amended, signs }: Outlook): string {
  if (refusal?.verdict === 'regressed' && broke.length > 0) return 'this would be refused';
  if (refusal) return `this would be refused: ${clip(refusal.summary, 500)}`;
  if (dropped.length > 0) return `no check objects, but ${count(dropped.length, 'edit')} would be dropped`;
  if (signs.length > 0) return 'no check objects, but a checker would have to vouch for what looks like a shortcut';
  return `no check objects${amended.length > 0 ? ', and a human would read the amendments' : ''}`;
}
