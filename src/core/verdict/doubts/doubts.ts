import type { Contract } from '../../contract.ts';
import { isLastReview } from '../../list/plan.ts';
import type { Result } from '../../results.ts';
import { some } from '../../words.ts';
import type { Facts } from '../facts.ts';
import { type Asking, ask } from '../observe.ts';
import { type Doubt, isFailing, type Scores, type Waiver } from '../scores.ts';
import { type FileChange, lacking } from '../signs/sign.ts';
import { CODE } from '../signs/tokens.ts';
import { addsFunction, missedFunctions } from './aim.ts';
import { asksForBehaviour, asksForProse, asksForTests, leadOf, namesFile, namesTest } from './wording.ts';

// Work that is shown may still not be what the sentence asks for. A doubt refuses nothing, and waits for a yes.

const MANUAL = /(^|\/)(docs?\/|readme|change|news|notes)/i;

type Shown = Pick<Scores, 'proofs' | 'waiver' | 'unrelated'> & { results: Result[] };

export function* doubtsAbout({ rules, candidate }: Facts, shown: Shown): Asking<Doubt[]> {
  const { results, proofs, waiver, unrelated } = shown;
  const sentence = sentenceOf(rules.contract);
  if (!sentence || !(waiver || proofs?.length)) return [];
  const changes = yield* ask('texts', candidate.snapshot);
  const isAlone = waiver?.kind === 'docs' || waiver?.kind === 'tests';
  if (isAlone && isAskedFor(sentence, waiver, changes)) return [];

  const lead = leadOf(sentence);
  const isDemand = asksForBehaviour(sentence);
  const mayBeInert = (waiver?.kind === 'docs' || waiver?.kind === 'no_test') && isDemand && rules.baseline.hasTests;
  const isInert = mayBeInert && changes.every(onlyRemarks) && (yield* ask('isInert', candidate.snapshot));
  // An old test that now passes speaks for the work, and is not among the changes.
  const missed = waiver?.kind === 'no_test' || candidate.hasTests ? missedFunctions(sentence, changes) : [];
  const failing = unrelated ? results.flatMap(({ tests = [] }) => tests.filter(isFailing)) : [];
  const related = failing.map(({ id }) => id).filter((id) => namesTest(sentence, id));

  // Words are a poor guide, so only a plain demand that the work plainly leaves alone outweighs a checker.
  const doubts: Doubt[] = [];
  if (isInert) doubts.push({ why: 'changes nothing that runs, though the goal says what the code must do' });
  else if (isAlone)
    doubts.push({ why: `changes only ${waiver.kind}, and the goal does not ask for them`, isWeak: true });
  if (missed.length > 0) {
    const isPlain = isDemand && missed.some((name) => lead.includes(name)) && !addsFunction(changes);
    doubts.push({ why: `neither changes nor tests ${some(missed)}, which the goal names`, isWeak: !isPlain });
  }
  if (related.length > 0) {
    const isPlain = isDemand && !proofs?.length && related.some((id) => namesTest(lead, id));
    doubts.push({ why: `leaves failing what reads like the goal: ${some(related)}`, isWeak: !isPlain });
  }
  return doubts;
}

/** A line that is corrected may be the very work, and so may a page that is no part of the manual, such as a prompt. */
function onlyRemarks({ path, before, after }: FileChange): boolean {
  const lines = (text: string): string[] => text.split('\n').filter((line) => line.trim());
  return (CODE.test(path) || MANUAL.test(path)) && lacking(lines(after), lines(before)).length === 0;
}

export function isAskedFor(sentence: string, { kind }: Pick<Waiver, 'kind'>, changes: FileChange[]): boolean {
  const hasDocs = kind === 'docs' || changes.some((file) => file.kind !== 'test');
  return (
    changes.some(({ path }) => namesFile(sentence, path)) ||
    (hasDocs && asksForProse(sentence)) ||
    (kind === 'tests' && asksForTests(sentence))
  );
}

/** The user's words for this very work. A list's goal is the same for each of its items. */
export function sentenceOf({ goal, item }: Contract): string | undefined {
  if (!item) return goal;
  const { task } = item;
  return task && !isLastReview(item) ? [task.text, task.details, task.headings?.at(-1)].join('\n') : undefined;
}
