import { answerTo, workGate } from '../../core/gates.ts';
import { isFinished } from '../../core/items.ts';
import { isJudged } from '../../core/risk.ts';
import { allPass, meetsGoal } from '../../core/standing.ts';
import { attemptAt, holdoutsAsked, type State } from '../../core/state.ts';
import { count, some } from '../../core/words.ts';
import { tally } from '../../views/audit.ts';
import { standingText } from '../../views/text.ts';

/** One reason to believe a result. Where `holds` is false, it is a reason to doubt. */
export interface Ground {
  holds: boolean;
  text: string;
}

/** What a run has to show, in one line. */
export function resultText({ list, ledger, best, contract }: State): string {
  if (list) return `${list.items.filter(isFinished).length} of ${count(list.items.length, 'item')} done`;
  if (ledger) return tally(ledger.rows) || 'No claim yet';
  return best.standing ? standingText(best.standing, contract.metric) : 'Nothing is measured yet';
}

export function groundsOf(state: State): Ground[] {
  const { list, ledger } = state;
  if (ledger) {
    const ran = ledger.rows.filter(({ result }) => result === 'passes' || result === 'fails').length;
    return [
      { holds: ran > 0, text: `Pawl ran a probe for ${ran} of ${count(ledger.rows.length, 'claim')}.` },
      { holds: ledger.sandboxed, text: `The probes ran ${ledger.sandboxed ? 'in the' : 'without a'} sandbox.` },
    ];
  }
  const isUnconfined = state.confined && 'problem' in state.confined;
  const doubts = isUnconfined
    ? [{ holds: false, text: 'It ran without a sandbox, so all of this rests on trust in the maker.' }]
    : [];
  if (!list) return [...loopGrounds(state).filter((ground) => typeof ground === 'object'), ...doubts];
  const text = `${resultText(state)}, each measured in a run of its own. Open an item for its evidence.`;
  return [{ holds: list.items.every(isFinished), text }, ...doubts];
}

function loopGrounds(state: State): (Ground | false | undefined)[] {
  const { contract, baseline, best, attempts, reviews } = state;
  const { standing, held } = best;
  if (!standing || !baseline.standing) return [];
  const own = attemptAt(state, best.attempt);
  const review = reviews[best.snapshot];
  const gate = workGate(state, best);
  const isApproved = gate !== undefined && answerTo(state, gate.id)?.approved === true;
  const dropped = attempts.flatMap(({ candidate }) => candidate?.dropped ?? []).length;
  const passing = held?.checks.filter(({ passed }) => passed).length;
  const proofs = standing.proofs ?? [];
  return [
    {
      holds: meetsGoal(standing),
      text: own
        ? `Attempt ${own.n} is best: ${resultText(state)}.\nThe baseline: ${standingText(baseline.standing, contract.metric)}.`
        : `The baseline is still best: ${resultText(state)}.`,
    },
    own?.confirmation && { holds: true, text: 'The gain held in two clean copies that the maker never touched.' },
    proofs.length > 0 && { holds: true, text: `Failing without the work, and passing with it: ${some(proofs)}` },
    held && {
      holds: allPass(held),
      text: `Best passes ${passing} of ${count(held.checks.length, 'holdout')}, unseen by the maker and asked ${count(holdoutsAsked(state), 'time')}.`,
    },
    dropped > 0 && {
      holds: true,
      text: `Pawl dropped ${count(dropped, 'edit')} to tests or frozen files, unmeasured.`,
    },
    review && { holds: review.passed, text: `The checker ${review.passed ? 'passed' : 'vetoed'} this snapshot.` },
    gate && { holds: isApproved, text: `${isApproved ? 'A' : 'No'} human has approved this snapshot.` },
    isJudged(contract) && { holds: false, text: "Whether the goal is met rests in part on the checker's judgement." },
  ];
}
