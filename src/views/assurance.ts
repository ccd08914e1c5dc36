import type { Agent } from '../core/agent.ts';
import { isAcp, titleOf } from '../core/agent.ts';
import type { Contract, Tier } from '../core/contract.ts';
import { needsChecker, restsOnChecker } from '../core/loop/advance.ts';
import { takesSubAgent } from '../core/loop/sub-agent.ts';
import type { State } from '../core/state.ts';
import { isJudged, RISK, startingTier } from '../core/verdict/risk.ts';
import { inProse, some } from '../core/words.ts';
import { present } from '../text/rows.ts';

// The preview's three axes. They are stated apart, because none can stand in for another.

/** How a tier or a level is told. People get the words, and the JSON has the code before them. */
export type Naming = (code: string, words: string) => string;
export const inWords: Naming = (_code, words) => words;
export const withCode: Naming = (code, words) => `${code}, ${words}`;

export const NO_MAKER = 'No maker: when a check fails, Pawl runs the actions and checks again.';

const TIERS: Record<Tier, string> = {
  T0: 'exact and reversible',
  T1: 'bounded and reversible',
  T2: 'success needs a checker',
  T3: 'success needs a checker and your approval',
};

export function riskLines(state: State, name: Naming): string[] {
  const { risk, contract } = state;
  const basis = isJudged(contract)
    ? `since it rests on a ${contract.prove ? 'proof' : 'rubric'}`
    : 'as in the earlier run';
  const why = contract.risk === risk ? '' : `, ${basis}`;
  const gated = contract.actions.filter((action) => action.gate).map(({ name }) => name);
  const unjudged = contract.sentence && !state.checker ? ["work that rests on the maker's word"] : [];
  const hasRedGuard = state.baseline.scores?.checks.some(({ role, passed }) => role === 'guard' && !passed);
  const mayHide = hasRedGuard || contract.checks.some(({ packages }) => packages?.some(({ test }) => test));
  const when = [
    'changes to existing tests or settings',
    'high-risk work',
    ...unjudged,
    ...(mayHide ? ['a failure that an old one hid'] : []),
    ...(gated.length > 0 ? [`the actions ${some(gated)}`] : []),
  ];
  return [
    `${name(risk, RISK[risk])}: ${TIERS[risk]}${why}.${risk === 'T3' ? '' : ' A diff can raise it.'}`,
    `Approval: ${risk === 'T3' ? name('A1', 'a human') : `${name('A0', 'none')}. You are asked only for ${inProse(when)}`}.`,
    ...unaskedLines(contract),
  ];
}

/** What reaches the world outside with nobody's yes. */
export function unaskedLines({ actions, deliver, from }: Contract): string[] {
  const free = actions.filter((action) => !action.gate).map(({ name }) => name);
  const draft = deliver === 'pr' ? ', with a draft pull request' : '';
  return present([
    free.length > 0 && `These actions run unasked: ${some(free)}`,
    deliver && `A success is pushed unasked to a new branch off ${from}${draft}. Nothing is merged.`,
  ]);
}

export function roleLines(state: State, name: Naming): string[] {
  const { contract, checker } = state;
  if (contract.mode === 'ops') return [NO_MAKER];
  const isOnChat = !checker && takesSubAgent(state) && needsChecker(state);
  const alone = isOnChat ? 'none, since Pawl cannot see who answers for the chat' : 'the checks alone decide';
  const apart = checker && needsChecker(state) ? independence(contract.makers, checker, name) : name('I0', alone);
  return [
    `Maker: ${makersText(contract)}.`,
    ...reviewerLines(state),
    ...present([reviewCost(state)]),
    `Independence: ${apart}.`,
  ];
}

export function makersText({ makers }: Contract): string {
  return makers.map(titleOf).join(', or else ') || 'the calling agent';
}

export function reviewerLines(state: State): string[] {
  const { contract, checker } = state;
  const weaker = 'a sub-agent of this chat may answer, which is weaker';
  const when = needsChecker(state) ? '' : ', only if a diff raises the risk';
  const without = takesSubAgent(state)
    ? `where the work needs one, ${weaker}`
    : 'no second agent reviews the work, so a risky change stops the run';
  return present([
    checker ? `Checker: ${titleOf(checker)}${sessionOf(checker)}${when}.` : `No checker: ${without}.`,
    checker && takesSubAgent(state) && restsOnChecker(state) && `Where it cannot run, ${weaker}.`,
    contract.council.length > 0 && `Council: ${some(contract.council.map(titleOf), 5)}.`,
  ]);
}

/** Of a checker that the user did not ask for. */
export function reviewCost(state: State): string | undefined {
  if (!state.checker || !needsChecker(state) || state.checkerNamed) return undefined;
  const mayDecline = startingTier({ ...state.contract, checker: undefined }) < 'T2';
  return `Each review is a turn that you pay for.${mayDecline ? ' To decline: --checker none' : ''}`;
}

export function evidenceLevel({ contract }: State, name: Naming): string {
  const levels = [name('E1', 'deterministic checks'), name('E2', 'scope and kinds of edit')];
  if (contract.checks.some((check) => check.live)) levels.push(name('E3', 'live readback'));
  return `Levels: ${levels.join('; ')}.`;
}

function sessionOf(checker: Agent): string {
  return 'command' in checker ? '' : ', in a fresh session and a throwaway copy';
}

/** OpenCode and ACP agents run any vendor's model, so their family is not known. */
function independence(makers: Agent[], checker: Agent, name: Naming): string {
  const family = (agent: Agent): string | undefined =>
    'agent' in agent && agent.agent !== 'opencode' && !isAcp(agent) ? agent.agent : undefined;
  const isApart =
    family(checker) && makers.length > 0 && makers.every((maker) => family(maker) && family(maker) !== family(checker));
  return isApart ? name('I2', 'another model family') : name('I1', 'another agent');
}
