import { reviewerOf } from '../../core/verdict/review.ts';
import { allPass, meetsGoal } from '../../core/verdict/scores.ts';
import { waiverText } from '../../core/verdict/sentence.ts';
import { count, some } from '../../core/words.ts';
import { trialTexts } from '../../views/evidence.ts';
import type { RunView } from '../../views/model.ts';
import { passing, scoresText, scoreText } from '../../views/text.ts';

/** One reason to believe a result. Where `holds` is false, it is a reason to doubt. */
export interface Ground {
  holds: boolean;
  text: string;
}

export function groundsOf(view: RunView): Ground[] {
  const { items, ledger } = view;
  if (ledger) {
    const ran = ledger.rows.filter(({ result }) => result === 'passes' || result === 'fails').length;
    return [
      { holds: ran > 0, text: `Pawl ran a probe for ${ran} of ${count(ledger.rows.length, 'claim')}.` },
      { holds: ledger.sandboxed, text: `The probes ran ${ledger.sandboxed ? 'in the' : 'without a'} sandbox.` },
    ];
  }
  const doubts =
    view.sandbox === 'none'
      ? [{ holds: false, text: 'It ran without a sandbox, so all of this rests on trust in the maker.' }]
      : [];
  if (!items) return [...loopGrounds(view).filter((ground) => typeof ground === 'object'), ...doubts];
  const text = `${scoreText(view)}, each measured in a run of its own. Open an item for its evidence.`;
  return [{ holds: items.every(({ isDone }) => isDone), text }, ...doubts];
}

function loopGrounds(view: RunView): (Ground | false | undefined)[] {
  const { contract, baseline, best, attempts, holdouts, basis } = view;
  const { scores, held, review, isApproved } = best;
  if (!scores || !baseline.scores) return [];
  const own = attempts.find(({ n }) => n === best.attempt);
  const dropped = attempts
    .flatMap(({ candidate }) => candidate?.dropped ?? [])
    .map(({ path, why }) => `${path} (${why})`);
  const { proofs = [], waiver, unrelated } = scores;
  const isMeasured = scores.checks.length > 0 || scores.metric !== undefined;
  const judge = review
    ? `rests in part on the ${review.bySubAgent ? 'sub-agent' : 'checker'}'s judgement`
    : 'is more than the checks show, and no checker has read the work';
  return [
    {
      holds: meetsGoal(scores),
      text: own
        ? `Attempt ${own.n} is best: ${scoreText(view)}.\nThe baseline: ${scoresText(baseline.scores, contract.metric)}.`
        : `The baseline is still best: ${scoreText(view)}.`,
    },
    own?.confirmation &&
      isMeasured && { holds: true, text: 'That held in two clean copies that the maker never touched.' },
    waiver && { holds: false, text: `It has no proof: it ${waiverText(waiver)}.` },
    unrelated !== undefined && { holds: false, text: `Old failures are left, and the maker says why: ${unrelated}` },
    proofs.length > 0 && { holds: true, text: `Failing without the work, and passing with it: ${some(proofs)}` },
    ...trialTexts(view.evidence).map((text) => ({ holds: true, text })),
    held && {
      holds: allPass(held),
      text: `Best passes ${passing(held)} holdouts, which the maker never saw. They ran ${count(holdouts?.asked ?? 0, 'time')}.`,
    },
    dropped.length > 0 && {
      holds: true,
      text: `Before the checks ran, Pawl took out the maker's edits to ${some([...new Set(dropped)], 5)}.`,
    },
    review && {
      holds: review.passed && !review.bySubAgent,
      text: `${reviewerOf(review)} ${review.passed ? 'passed' : 'vetoed'} these files.`,
    },
    isApproved !== undefined && {
      holds: isApproved,
      text: `${isApproved ? 'A' : 'No'} human has approved these files.`,
    },
    basis === 'judged' && view.isGoalMet && { holds: false, text: `Whether the goal is met ${judge}.` },
  ];
}
