import type { Dropped, Findings } from '../../core/events.ts';
import { isFreeTask } from '../../core/list/plan.ts';
import { type DryRun, isOnlyScreened } from '../../core/loop/dry-run.ts';
import { isUnedited } from '../../core/loop/idle.ts';
import { testBaseAtStart } from '../../core/loop/lineage.ts';
import type { LoopState } from '../../core/state.ts';
import type { Reply } from '../../core/turn.ts';
import { effectsOf } from '../../core/verdict/effects.ts';
import type { Facts } from '../../core/verdict/facts.ts';
import type { Judgement } from '../../core/verdict/ladder.ts';
import { lackOf } from '../../core/verdict/proof.ts';
import { isFailing } from '../../core/verdict/scores.ts';
import { clip, some } from '../../core/words.ts';
import type { Outlook } from '../../text/outlook.ts';
import { present } from '../../text/rows.ts';
import type { Context } from '../context.ts';
import { observe } from '../observe/observer.ts';
import { ignoredLines, needsProof, proofCure } from '../prompts/advice.ts';
import { isDisturbed } from './judge.ts';

const MAX_MESSAGE = 400;
const BUSY_PORT = 'A check found its port in use. If a server of yours holds it, stop that and ask again.';

/** What a dry run has found, for its maker. */
export async function outlookOf(dryRun: DryRun, state: LoopState, context: Context): Promise<Outlook> {
  const next = dryRun.next();
  const own = dryRun.facts();
  const mayIdle = isFreeTask(state) && state.best.attempt === 0 && isUnedited(own.candidate, state.baseline);
  const refusal = typeof next === 'object' && next.verdict !== 'promoted' && !mayIdle ? next : undefined;
  const facts = own.trial ? own : { ...own, ...earlierFindings(own, state) };
  const effects = await observe(effectsOf(facts, await amendmentsOf(facts, state, context)), state, context);
  const { candidate, trial } = facts;
  if (trial?.output)
    effects.broke.push({ name: trial.summary, how: 'fails', message: context.evidence.get(trial.output) });

  const dropped = candidate.dropped.map((edit) => ({ path: edit.path, why: edit.why, cure: cureFor(edit, state) }));
  const astray = (facts.confirmation?.best?.doubts ?? []).filter(
    ({ isWeak }) => !refusal && !(isWeak && state.checker),
  );
  const doubts = [dropped, effects.amended, effects.signs, candidate.ignoredWork ?? [], astray].flat().length;
  const isRedFirst = !refusal && Boolean(facts.confirmation?.best?.red?.length);
  const isWorse = (effects.broke.length > 0 && !isRedFirst) || refusal?.verdict === 'regressed';
  return context.scrub({
    verdict: isWorse ? 'worse' : refusal || isRedFirst || mayIdle || doubts > 0 ? 'look' : 'sound',
    refusal: refusal ? { verdict: refusal.verdict, summary: refusal.summary } : null,
    ...effects,
    dropped,
    advice: present([
      mayIdle &&
        `You have changed nothing. If your task needs no edit, ${state.contract.mode === 'step' ? 'hand in with: pawl evaluate --approach "why"' : 'end your turn, and say so.'}`,
      refusal && isDisturbed(own, context) && BUSY_PORT,
      refusal?.verdict === 'no-gain' && firstFailure(facts, context),
      ...adviceOn(refusal, facts, state),
      ...astray.map(({ why }) => `Your work ${why}. As it is, it will wait for the user's yes.`),
      ...ignoredLines(facts),
    ]),
    notCovered: refusal ? [] : notCovered(facts, state),
  });
}

/** The edits that stay only by `amend`, each with its kind. */
async function amendmentsOf({ candidate }: Facts, state: LoopState, { editFilter }: Context): Promise<Dropped[]> {
  if (!candidate.amended) return [];
  const testBase = testBaseAtStart(state);
  return (await editFilter.filter(testBase, { raw: candidate.snapshot, ignored: [], links: [] }, { testBase })).dropped;
}

/** Files that were judged before are not measured again, and their maker still wants to know what fails. */
function earlierFindings({ candidate, best }: Facts, { attempts }: LoopState): Findings {
  const { scores } = best;
  if (candidate.snapshot === best.snapshot) return { trial: scores && { trend: 'same', summary: '', scores } };
  const { trial, confirmation } = attempts.findLast((one) => one.candidate?.snapshot === candidate.snapshot) ?? {};
  return { trial, confirmation };
}

/** What passes in the maker's folder may fail in a clean copy, and only the message tells why. */
function firstFailure({ trial }: Facts, { evidence }: Context): string | undefined {
  const open = evidence.results(trial?.scores).find(({ role, passed }) => role === 'check' && !passed);
  const test = open?.tests?.find(isFailing);
  const said = clip(test?.message || (open?.output.slice(-MAX_MESSAGE) ?? ''), MAX_MESSAGE);
  return said && `In a clean copy, ${clip(test?.id ?? 'the check', 200)} prints: ${said}`;
}

function adviceOn(refusal: Judgement | undefined, facts: Facts, state: LoopState): string[] {
  const { sentence, guessed, checks } = state.contract;
  const { extended } = facts.candidate;
  const reply = facts.attempt?.reply ?? {};
  const isIdle = refusal?.verdict === 'no-gain';
  const lacksProof = isIdle && needsProof({ ...facts, reply }, state);
  return present([
    !refusal &&
      Boolean(facts.confirmation?.best?.red?.length) &&
      'These tests may stay red if a later task is to mend them.',
    lacksProof && checks.length > 0 && proofCure(lackOf(facts), state),
    lacksProof && sentence && `If no test can show it, ${giving('no_test', state)}.`,
    isIdle &&
      sentence &&
      guessed &&
      !reply.unrelated &&
      `If the tests that still fail are not the goal, ${giving('unrelated', state)}.`,
    refusal?.verdict === 'regressed' &&
      extended &&
      `The old version of ${some(extended)} must pass too. If the goal changes what it expects, ${giving('amend', state)}.`,
  ]);
}

function cureFor({ kind }: Dropped, state: LoopState): string {
  return kind === 'amendment'
    ? `If the goal requires it, ${giving('amend', state)}. Else take it back, or only add.`
    : `No reason keeps it. Do without it, or ${giving('blocked', state)}.`;
}

function giving(key: keyof Reply, { contract }: LoopState): string {
  const flag = `--${key.replace('_', '-')} "why"`;
  if (contract.mode === 'step') return `hand in with: pawl evaluate ${flag}`;
  return `reply "${key}"${key === 'blocked' ? '' : ` (to try that: pawl check ${flag})`}`;
}

function notCovered({ attempt }: Facts, state: LoopState): string[] {
  const later = present([
    isOnlyScreened(state) && `${state.contract.metric ? 'the metric' : 'live checks'} and new tests`,
    state.contract.holdouts.length > 0 && 'hidden checks',
    attempt?.needsChecker && "the checker's review",
  ]);
  return later.length > 0 ? [`Only once the work is handed in: ${later.join('; ')}.`] : [];
}
