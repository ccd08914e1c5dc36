import { profileOf } from '../agents/agents.ts';
import { type Environment, sandboxOf } from '../agents/environment.ts';
import type { Contract, Use } from '../core/contract.ts';
import type { State } from '../core/state.ts';
import { clip, some } from '../core/words.ts';
import { present } from '../text/rows.ts';
import { keepsCredentials } from '../workspace/access.ts';
import { withheld } from '../workspace/environment.ts';
import { accountLines, everyone } from './agents.ts';

// What a preview says that the agents and the checks can reach.

const HOME_NOTE =
  'Of your home folder, commands see only tools, caches, their settings, neighbours that the project names and what you carry. An agent also has its own login.';

/** Where this loop opens more than Pawl does by itself, or lacks what it counts on. */
export function exposureLines(contract: Contract, environment: Environment): string[] {
  const { carry, scope, uses } = contract;
  const carried = [...carry.files, ...carriedFromOutside(carry)];
  return present([
    ...outwardLines(contract, environment),
    carried.length > 0 && `Commands are given ${some(carried, 20)}.`,
    scope.release.length > 0 && `The maker may change these unasked: ${some(scope.release, 8)}`,
    ...uses.map((use) => environment.lacking?.includes(use.name) && useLine(use, true)),
  ]);
}

function outwardLines(contract: Contract, environment: Environment): string[] {
  const { checks, fleet } = contract;
  const live = checks.filter((check) => check.live).map((check) => check.name);
  const access =
    keepsCredentials(contract) || !sandboxOf(environment).sandbox
      ? `With ${fleet ? "a worker's" : 'your'} credentials`
      : 'Live, and given only the secrets that you carry';
  return present([
    live.length > 0 && `${access}: ${some(live)}.`,
    fleet && `Fleet: the project's files go to ${clip(fleet.remote, 120)}.`,
  ]);
}

function carriedFromOutside({ home, variables }: Contract['carry']): string[] {
  return [...home.map((name) => `~/${name}`), ...variables.map((name) => `$${name}`)];
}

export function sandboxLines(contract: Contract, environment: Environment): string[] {
  const { mode, checks, network, hosts } = contract;
  const { sandbox } = sandboxOf(environment);
  const layers = sandbox?.overlays ? '' : ', with real copies of dependencies';
  return present([
    sandbox && `Sandbox: ${sandbox.name}${layers}${network ? '' : '; the checks have no network'}.`,
    sandbox && mode !== 'ops' && HOME_NOTE,
    hosts && `Network: only ${present([some(hosts, 8), "each agent's own hosts"]).join(', and ')}.`,
    ...checks.map((check) => check.hosts && `Network of ${check.name}: ${some(check.hosts, 8) || 'no host'}`),
    ...outwardLines(contract, environment),
    environment.fleet && `The agents and the sandbox are those of worker ${environment.fleet.worker}.`,
  ]);
}

export function scopeLines({ scope, dir }: Contract): string[] {
  const frozen = [...scope.protect, ...scope.frozen];
  return [
    `May edit ${some(scope.edit, 8) || 'anything'}. Changes to existing tests, manifests or configuration wait for your approval.`,
    ...(frozen.length > 0 ? [`Frozen: ${some(frozen, 8)}`] : []),
    ...(scope.hidden.length > 0 ? [`Hidden: ${some(scope.hidden, 8)}`] : []),
    ...(scope.release.length > 0 ? [`Released: ${some(scope.release, 8)}`] : []),
    ...(dir ? [`Commands start in ${dir}.`] : []),
  ];
}

export function capabilityLines({ contract, baseline }: State, environment: Environment): string[] {
  const logins = everyone(environment).map(({ agent }) => profileOf(agent).variables);
  const { carry, setup } = contract;
  const given = [...(contract.fleet ? [] : baseline.dependencies), ...carry.files, ...carriedFromOutside(carry)];
  // A worker withholds variables of its own, and this machine's do not reach it.
  const secret = (contract.fleet ? [] : withheld(carry.variables))
    .filter((name) => !logins.some((login) => login?.test(name)))
    .map((name) => `$${name}`);
  return [
    ...(contract.makers.some((maker) => 'command' in maker) ? ['The maker is your own command.'] : []),
    ...accountLines(environment),
    ...contract.uses.map((use) => useLine(use, environment.lacking?.includes(use.name))),
    ...(given.length > 0 ? [`Copies get ${some(given, 5)}.`] : []),
    ...(contract.checks.length > 0 && process.env.CI === undefined ? ['Checks run with CI=1.'] : []),
    ...(setup ? [`Setup: ${clip(setup, 120)}`] : []),
    ...(secret.length > 0 ? [`Withheld unless carried: ${some(secret.sort(), 20)}.`] : []),
  ];
}

function useLine({ name, probe, fallback }: Use, isLacking = false): string {
  if (!isLacking) return `Uses ${name}: ${probe ? 'its probe passes' : 'not probed'}.`;
  return `Uses ${name}: its probe fails, ${fallback ? `so the maker is told: ${clip(fallback, 200)}` : 'and it has no fallback.'}`;
}
