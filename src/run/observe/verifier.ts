import { runVerifier, type Verified, verifierFault } from '../../checks/verifier.ts';
import { checkTimeout } from '../../core/budget.ts';
import { named, type Result } from '../../core/results.ts';
import type { State } from '../../core/state.ts';
import { some } from '../../core/words.ts';
import type { Role } from '../../workspace/copies.ts';
import type { Context } from '../context.ts';

/** Runs the verifier in a prepared copy. The baseline fixes its names, and it may change none of the files that it judges. */
export async function verify(
  command: string,
  seed: string,
  role: Role,
  state: State,
  { copies, hooks }: Context,
): Promise<Verified> {
  const { contract, baseline } = state;
  const known = baseline.scores?.checks.filter((check) => !named(contract.checks, check));
  hooks.onActivity('running the verifier');
  const limits = { timeoutMs: checkTimeout(state, known?.[0]?.name), signal: hooks.signal, env: { PAWL_SEED: seed } };
  const earlier = new Set(contract.checks.length > 0 ? await copies.disturbed(role) : []);
  const verified = await runVerifier(command, copies.site(role, contract), limits);

  const { results } = verified;
  if (known) requireSameNames(known, results);
  const taken = results.find((result) => named([...contract.checks, ...contract.holdouts], result));
  if (taken) throw verifierFault(`the loop uses its name "${taken.name}" too`, outputOf(results));
  const edited = (await copies.disturbed(role)).filter((file) => !earlier.has(file));
  if (edited.length > 0) throw verifierFault(`${some(edited)} changed while it ran`, outputOf(results));
  return verified;
}

export function requireSameNames(first: Pick<Result, 'role' | 'name'>[], results: Result[]): void {
  const [were = [], are = []] = [first, results].map((all) => all.map(({ role, name }) => `${role} "${name}"`));
  const changes = [
    ...were.filter((label) => !are.includes(label)).map((label) => `${label} is gone`),
    ...are.filter((label) => !were.includes(label)).map((label) => `${label} is new`),
  ];
  if (changes.length > 0) throw verifierFault(`its names may not change, and ${some(changes)}`, outputOf(results));
}

function outputOf(results: Result[]): string {
  return results.map((result) => result.output).join('');
}
