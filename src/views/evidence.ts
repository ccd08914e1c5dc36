import type { Confirmation, Planting } from '../core/events.ts';
import { attemptAt, type State } from '../core/state.ts';
import { count, grouped, some } from '../core/words.ts';

/** One reason to believe best, beyond that its checks pass. */
export interface Reason {
  kind: 'proof' | 'reruns' | 'plant' | 'same' | 'review';
  text: string;
}

/** What shows the work, what shows that a pass means something, and what else agrees. */
const LINES: Reason['kind'][][] = [['proof'], ['reruns', 'plant'], ['same', 'review']];

export function evidenceOf(state: State): Reason[] {
  const { best } = state;
  const attempt = attemptAt(state, best.attempt);
  if (!attempt) return [];
  const { trial, confirmation, planting } = attempt;
  const proofs = best.scores?.proofs ?? [];
  const review = state.reviews?.[best.snapshot];
  const reviewer = review?.bySubAgent ? "chat's own sub-agent" : 'checker';
  const texts: Record<Reason['kind'], string | false | undefined> = {
    proof: proofs.length > 0 && `Passes with the work, and not without it: ${some(proofs, 2)}.`,
    reruns: confirmation && rerunsText(confirmation),
    plant: planting && plantText(planting),
    same:
      trial?.same?.holds &&
      `"same" printed what the baseline prints: ${count(trial.same.lines, 'line')}, with PAWL_SEED=${trial.same.seed}.`,
    review: review?.passed && `The ${reviewer} was given the goal and the diff, and no veto stands.`,
  };
  return LINES.flat().flatMap((kind) => (texts[kind] ? { kind, text: texts[kind] } : []));
}

export function evidenceLines(reasons: Reason[]): string[] {
  const textsOf = (kinds: Reason['kind'][]): string[] =>
    reasons.flatMap(({ kind, text }) => (kinds.includes(kind) ? text : []));
  return LINES.flatMap((kinds) => textsOf(kinds).join(' ') || []);
}

/** For a view that has a place of its own for the proofs and the review. */
export function trialTexts(reasons: Reason[]): string[] {
  return reasons.flatMap(({ kind, text }) => (kind === 'proof' || kind === 'review' ? [] : text));
}

/** A check that names no tests is run again as a whole. */
function rerunsText({ reruns, scores: { checks } }: Confirmation): string | undefined {
  if (!reruns) return undefined;
  const { tests: n, passes } = reruns;
  const units = new Set(checks.map(({ tests }) => (tests ? 'test' : 'check')));
  const [unit = 'test', other] = units;
  const what = other ? `${grouped(n)} of the tests and checks` : count(n, unit);
  return `Against luck, ${what} passed ${passes} times in a row.`;
}

function plantText({ fired, isGuards }: Planting): string | undefined {
  if (fired.length === 0) return undefined;
  return `Pawl made sure that ${count(fired.length, isGuards ? 'old test' : 'test')} can fail, by planting a false assertion.`;
}
