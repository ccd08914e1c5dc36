import type { Contract } from '../../contract.ts';
import { isLastReview } from '../../list/plan.ts';
import type { Result } from '../../results.ts';
import { some } from '../../words.ts';
import type { Facts } from '../facts.ts';
import { type Asking, ask } from '../observe.ts';
import { type Doubt, isFailing, type Scores, type Waiver } from '../scores.ts';
import type { FileChange } from '../signs/sign.ts';
import { missedFunctions } from './aim.ts';
import { asksForBehaviour, asksForProse, asksForTests, namesFile, namesTest } from './wording.ts';

// Work that is shown may still not be what the sentence asks for. A doubt refuses nothing, and waits for a yes.

type Shown = Pick<Scores, 'proofs' | 'waiver' | 'unrelated'> & { results: Result[] };

export function* doubtsAbout({ rules, candidate }: Facts, shown: Shown): Asking<Doubt[]> {
  const { results, proofs, waiver, unrelated } = shown;
  const sentence = sentenceOf(rules.contract);
  if (!sentence || !(waiver || proofs?.length)) return [];
  const changes = yield* ask('texts', candidate.snapshot);
  const isAlone = waiver?.kind === 'docs' || waiver?.kind === 'tests';
  if (isAlone && isAskedFor(sentence, waiver, changes)) return [];

  const mayBeInert = waiver?.kind === 'docs' || waiver?.kind === 'no_test';
  const isInert = mayBeInert && asksForBehaviour(sentence) && (yield* ask('isInert', candidate.snapshot));
  // An old test that now passes speaks for the work, and is not among the changes.
  const missed = waiver?.kind === 'no_test' || candidate.hasTests ? missedFunctions(sentence, changes) : [];
  const failing = unrelated ? results.flatMap(({ tests = [] }) => tests.filter(isFailing)) : [];
  const related = failing.map(({ id }) => id).filter((id) => namesTest(sentence, id));

  const doubts: Doubt[] = [];
  if (isInert) doubts.push({ why: 'changes nothing that runs, though the goal says what the code must do' });
  else if (isAlone)
    doubts.push({ why: `changes only ${waiver.kind}, and the goal does not ask for them`, isWeak: true });
  if (missed.length > 0) doubts.push({ why: `neither changes nor tests ${some(missed)}, which the goal names` });
  if (related.length > 0) doubts.push({ why: `leaves failing what reads like the goal: ${some(related)}` });
  return doubts;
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
function sentenceOf({ goal, item }: Contract): string | undefined {
  if (!item) return goal;
  const { task } = item;
  return task && !isLastReview(item) ? [task.text, task.details, task.headings?.at(-1)].join('\n') : undefined;
}
