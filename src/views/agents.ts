import { profileOf, type Readiness, testedVersion } from '../agents/agents.ts';
import type { Environment, ProbedAgent } from '../agents/environment.ts';
import { type Agent, isAcp, titleOf } from '../core/agent.ts';
import type { Budget } from '../core/contract.ts';
import { clip } from '../core/words.ts';
import { present } from '../text/rows.ts';

const LOGINS = { yes: 'logged in', no: 'not logged in', unknown: 'login not confirmed' };

/** "2.1.0, logged in, paid by your subscription". */
export function accountText({ version, login, payer }: Readiness): string {
  const pays = login !== 'no' && (payer ? `paid by ${payer}` : 'and it does not say who pays');
  return [version ?? 'installed', LOGINS[login], pays].filter(Boolean).join(', ');
}

/** One line for each agent CLI that the run may call. */
export function accountLines(environment: Environment): string[] {
  const lines = everyone(environment).flatMap(({ agent, readiness }) => {
    if ('home' in agent && agent.home)
      return `${titleOf(agent)}: its settings and login are in ${clip(agent.home, 80)}.`;
    return readiness?.installed ? `${titleOf(agent)}: ${accountText(readiness)}.` : [];
  });
  return [...new Set(lines)];
}

/** Who pays: in one line if one account pays for all, and its logins are sure. */
export function payerLines(environment: Environment, withReviews: boolean): string[] {
  const accounts = everyone(environment).map(({ readiness }) => readiness?.login === 'yes' && readiness.payer);
  const [payer] = accounts;
  if (payer && accounts.every((one) => one === payer))
    return [`Paid by ${payer}${withReviews ? ', and so is each review' : ''}.`];
  const lines = accountLines(environment);
  return present([...lines, withReviews && lines.length > 0 && 'Each review is a turn that you pay for.']);
}

/** What the user should know of one agent before it is paid. */
export function cautions({ agent, readiness }: ProbedAgent): string[] {
  if (!readiness || !('agent' in agent) || isAcp(agent)) return [];
  const { version, strayKey } = readiness;
  const { title } = profileOf(agent);
  const tested = testedVersion(agent.agent);
  return present([
    strayKey && `${title} will bill $${strayKey}, and not your subscription. To use that: unset ${strayKey}`,
    version && version !== tested && `${title} ${version} is untested. Pawl was tested with ${tested}.`,
  ]);
}

export function agentWeaknesses(environment: Environment, budget: Budget): string[] {
  const all = everyone(environment);
  const titlesOf = (test: (agent: Agent) => boolean): string =>
    [...new Set(all.flatMap(({ agent }) => (test(agent) ? titleOf(agent) : [])))].join(', ');
  const silentOn = (what: 'reportsCost' | 'reportsTokens'): string =>
    titlesOf((agent) => !isAcp(agent) && !profileOf(agent)[what]);
  const unsure = (budget.cost ?? budget.tokens) !== null && titlesOf(isAcp);
  const [noCost, noTokens] = [silentOn('reportsCost'), silentOn('reportsTokens')];
  const found = present([
    ...all.flatMap(cautions),
    ...all.map(({ fault }) => fault && `${clip(fault.message, 200)} Its turns will be missed. ${fault.hint}`),
    budget.cost !== null && noCost && `The cost budget cannot be enforced: no cost is reported by ${noCost}.`,
    budget.tokens !== null && noTokens && `The token budget cannot be enforced: no tokens are reported by ${noTokens}.`,
    unsure && `A budget on cost or tokens holds only as far as these report them, which ACP leaves open: ${unsure}.`,
    environment.sleeps && `The machine cannot be kept awake: ${environment.sleeps}.`,
  ]);
  return [...new Set(found)];
}

export function everyone({ makers, checker, council }: Environment): ProbedAgent[] {
  return [makers, checker ?? [], council].flat();
}
