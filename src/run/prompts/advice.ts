import { mendsDebt } from '../../core/list/plan.ts';
import type { Attempt, LoopState } from '../../core/state.ts';
import { type Lack, lackOf } from '../../core/verdict/proof.ts';
import { clip, some } from '../../core/words.ts';
import { isWithin } from '../../system/files.ts';

// What a maker should make of the last verdict: the cause, and the smallest cure.

const ROOT_CAUSE =
  'Find the root cause before any edit: the symptom, its direct cause, what in the design allows it, and when it would come again.';

const PROOF_CURES: Record<Lack, string> = {
  'no-test': 'Add a test that fails without the change.',
  'not-run': 'Put your tests where the checks find them, named as the old ones are.',
  'not-failing':
    'Add a case that the old code gets wrong. To see the old code: git diff baseline. A test counts only if the check fails with it.',
};

export function proofCure(lack: Lack, { baseline }: LoopState): string {
  const red = lack === 'no-test' ? (baseline.plan?.red?.names ?? []) : [];
  return `${PROOF_CURES[lack]}${red.length > 0 ? ` Or make one pass that an earlier task left red: ${some(red)}.` : ''}`;
}

/** `isHere`: the maker's folder holds that attempt. */
export function adviceOn(attempt: Attempt, state: LoopState, isHere: boolean): string[] {
  const { n, verdict, candidate } = attempt;
  const { sentence, mode, checks, metric, guessed } = state.contract;
  const hasEdits = candidate !== undefined && candidate.snapshot !== state.start.snapshot;
  const needsAmend = candidate?.dropped.some(({ kind }) => kind === 'amendment') ?? false;
  const lacksProof = verdict === 'no-gain' && needsProof(attempt, state);
  const isPackaging = lacksProof || needsAmend || Boolean(candidate?.ignoredWork?.length);
  const isLastChance = state.stale + 1 === state.budget.stall && !isHere;
  const lines = [
    isHere && 'Its edits are in your folder.',
    !isHere && hasEdits && `Its edits are not in your folder. To get one back: git checkout attempt-${n} -- PATH`,
    verdict === 'rejected' &&
      isHere &&
      checks.length > 0 &&
      'Rework it: look for what the goal implies and the visible checks do not show.',
    Boolean(attempt.planting?.disarmed.length) &&
      'A test that cannot fail shows nothing. Take out whatever replaces an assertion, hides a failure or speaks for the test runner, and mend the code itself.',
    lacksProof &&
      checks.length > 0 &&
      `No check has found fault with the change itself. ${proofCure(lackOf(attempt), state)}`,
    lacksProof && sentence && `If no test can show it, give "no_test".${isHere ? ' That needs no further edit.' : ''}`,
    verdict === 'no-gain' &&
      sentence &&
      guessed &&
      !attempt.reply.unrelated &&
      'If the tests that still fail are not the goal, give "unrelated".',
    verdict === 'regressed' &&
      !needsAmend &&
      !(metric && attempt.trial?.metric === 'worse') &&
      `${ROOT_CAUSE}${mode === 'step' ? '' : ' Put that in your "hypothesis".'}`,
    verdict === 'regressed' &&
      candidate?.extended &&
      `The old version of ${some(candidate.extended)} must pass too. If the goal changes what it expects, give "amend".`,
    state.stale > 0 &&
      !isPackaging &&
      `It brought nothing new. Take a different approach${isLastChance ? ', or the run ends here' : ''}.`,
    ...ignoredLines(attempt),
    ...(candidate?.dropped ?? []).map(
      (edit) => `Dropped: ${clip(edit.path, 200)} (${edit.why}${edit.kind === 'amendment' ? '; needs "amend"' : ''})`,
    ),
    (needsAmend || candidate?.ignoredWork?.length) &&
      `To get back what was left out: git checkout attempt-${n}-whole -- PATH`,
    needsAmend && 'If the goal requires that edit, get it back and give "amend". To test something more, only add.',
  ];
  return lines.filter((line) => typeof line === 'string');
}

export function needsProof(
  { reply, trial, confirmation }: Pick<Attempt, 'reply' | 'trial' | 'confirmation'>,
  state: LoopState,
): boolean {
  const { contract } = state;
  const { proofs = [], waiver } = confirmation?.best ?? {};
  const isAsked = (contract.prove && !mendsDebt(state)) || (contract.guessed && reply.unrelated !== undefined);
  return isAsked && trial !== undefined && proofs.length === 0 && !waiver;
}

export function ignoredLines({ candidate }: Pick<Attempt, 'candidate'>): string[] {
  const { ignoredWork = [], ignored = [], unignored = [] } = candidate ?? {};
  const others = ignored.filter((path) => !unignored.some((file) => isWithin(path, file)));
  const paths = ignoredWork.length > 0 ? ignoredWork : others;
  const cure = ignoredWork.length > 0 ? ' To keep one, move it, or change .gitignore with "amend".' : '';
  return paths.length > 0 ? [`The project ignores these, so no check saw them: ${some(paths, 5)}.${cure}`] : [];
}
