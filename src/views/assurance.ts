import type { Agent } from '../core/agent.ts';
import { isAcp, titleOf } from '../core/agent.ts';
import type { Tier } from '../core/contract.ts';
import { needsChecker, restsOnChecker } from '../core/loop/advance.ts';
import { takesSubAgent } from '../core/loop/sub-agent.ts';
import type { State } from '../core/state.ts';
import { isJudged, startingTier } from '../core/verdict/risk.ts';
import { inProse, some } from '../core/words.ts';

// The preview's three axes. They are stated apart, because none can stand in for another.

const TIERS: Record<Tier, string> = {
  T0: 'exact and reversible',
  T1: 'bounded and reversible',
  T2: 'success needs a checker',
  T3: 'success needs a checker and your approval',
};

export function riskLines(state: State): string[] {
  const { risk, contract } = state;
  const basis = isJudged(contract)
    ? `since it rests on a ${contract.prove ? 'proof' : 'rubric'}`
    : 'as in the earlier run';
  const why = contract.risk === risk ? '' : `, ${basis}`;
  const gated = contract.actions.filter((action) => action.gate).map(({ name }) => name);
  const free = contract.actions.filter((action) => !action.gate).map(({ name }) => name);
  const draft = contract.deliver === 'pr' ? ', with a draft pull request' : '';
  const unjudged = contract.sentence && !state.checker ? ["work that rests on the maker's word"] : [];
  const hasRedGuard = state.baseline.scores?.checks.some(({ role, passed }) => role === 'guard' && !passed);
  const mayHide = hasRedGuard || contract.checks.some(({ packages }) => packages?.some(({ test }) => test));
  const when = [
    'amendments',
    'work that reaches T3',
    ...unjudged,
    ...(mayHide ? ['a failure that an old one hid'] : []),
    ...(gated.length > 0 ? [`the actions ${some(gated)}`] : []),
  ];
  return [
    `${risk}${risk < 'T2' ? ', ' : ': '}${TIERS[risk]}${why}.${risk === 'T3' ? '' : ' A diff can raise it.'}`,
    risk === 'T3' ? 'Approval: A1, a human.' : `Approval: A0, none. You are asked only for ${inProse(when)}.`,
    ...(free.length > 0 ? [`These actions run unasked: ${some(free)}`] : []),
    ...(contract.deliver
      ? [`A success is pushed unasked to a new branch off ${contract.from}${draft}. Nothing is merged.`]
      : []),
  ];
}

export function roleLines(state: State): string[] {
  const { contract, checker } = state;
  if (contract.mode === 'ops') return ['No maker: when a check fails, Pawl runs the actions and checks again.'];
  const isAsked = checker !== undefined && needsChecker(state);
  const seat = checker && `${titleOf(checker)}${sessionOf(checker)}`;
  const weaker = 'a sub-agent of this chat may answer, which is weaker';
  const mayDecline = startingTier({ ...contract, checker: undefined }) < 'T2';
  const way = mayDecline ? ' To decline: --checker none' : '';
  const isOnChat = !checker && takesSubAgent(state);
  const unseated = isOnChat
    ? `No checker: where the work needs one, ${weaker}.`
    : 'No checker: work that needs one blocks the run.';
  const alone =
    isOnChat && needsChecker(state)
      ? 'I0, since Pawl cannot see who answers for the chat'
      : 'I0, the checks alone decide';
  return [
    `Maker: ${contract.makers.map(titleOf).join(', or else ') || 'the calling agent'}.`,
    seat ? `Checker: ${seat}${isAsked ? '' : ', only if a diff raises the tier'}.` : unseated,
    ...(isAsked && !state.checkerNamed ? [`Each review is a turn that you pay for.${way}`] : []),
    ...(checker && takesSubAgent(state) && restsOnChecker(state) ? [`Where it cannot run, ${weaker}.`] : []),
    ...(contract.council.length > 0 ? [`Council: ${some(contract.council.map(titleOf), 5)}.`] : []),
    `Independence: ${isAsked ? independence(contract.makers, checker) : alone}.`,
  ];
}

export function evidenceLevel({ contract }: State): string {
  const levels = ['E1, deterministic checks', 'E2, scope and kinds of edit'];
  if (contract.checks.some((check) => check.live)) levels.push('E3, live readback');
  return `Levels: ${levels.join('; ')}.`;
}

function sessionOf(checker: Agent): string {
  return 'command' in checker ? '' : ', in a fresh session and a throwaway copy';
}

/** OpenCode and ACP agents run any vendor's model, so their family is not known. */
function independence(makers: Agent[], checker: Agent): string {
  const family = (agent: Agent): string | undefined =>
    'agent' in agent && agent.agent !== 'opencode' && !isAcp(agent) ? agent.agent : undefined;
  const isApart =
    family(checker) && makers.length > 0 && makers.every((maker) => family(maker) && family(maker) !== family(checker));
  return isApart ? 'I2, another model family' : 'I1, another agent';
}
