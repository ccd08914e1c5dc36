import type { Contract } from '../../core/contract.ts';
import type { Confined } from '../../core/events.ts';
import type { Project } from '../../storage/home.ts';
import { PawlError } from '../../system/errors.ts';
import { type Consent, consentIn } from '../../system/sandbox/consent.ts';
import { ANY_HOST } from '../../system/sandbox/hosts.ts';
import { type Choice, chooseSandbox, type NoSandbox } from '../../system/sandbox/sandbox.ts';
import { agentMark } from '../control/human.ts';

export interface Asker {
  /** Offers the cure, and asks whether agents may run without a sandbox. Absent where no human can be asked. */
  askUnconfined?(lack: NoSandbox): Promise<Consent | undefined>;
}

type Network = Pick<Contract, 'hosts' | 'checks' | 'holdouts'>;

/** The choice, with the user's consent where it has no sandbox. `again` is what they would type to be asked. */
export async function fitForAgents(choice: Choice, asker: Asker, again = 'this command'): Promise<Choice> {
  if (choice.sandbox || choice.consent) return choice;
  const consent = await asker.askUnconfined?.(choice);
  if (consent) return { ...choice, consent };
  const how = agentMark()
    ? `Only the user may do without one. Ask them to run ${again} in their own terminal.`
    : `Or do without one: run ${again} on a terminal, without --yes, and answer its question. Or set PAWL_SANDBOX=off.`;
  throw new PawlError(`No agent starts, since there is no sandbox: ${choice.problem}.`, `${choice.hint}\n${how}`);
}

/** For an agent that is about to start with no sandbox around it. */
export async function requireConsent({ home, folder }: Project, asker: Asker): Promise<void> {
  if (consentIn(home)) return;
  const choice = await chooseSandbox(home, folder);
  const passed = { problem: 'none worked when Pawl started', hint: 'One works now, so try again.' };
  await fitForAgents(choice.sandbox ? passed : choice, asker, 'pawl resume');
}

/** A list of hosts that nothing enforces would only mislead. */
export function requireEnforced({ hosts, checks, holdouts }: Network, choice: Choice): void {
  const lists = [hosts, ...[...checks, ...holdouts].map((check) => check.hosts)];
  if (choice.sandbox || !lists.some((list) => list && !list.includes(ANY_HOST))) return;
  throw new PawlError(
    `This loop limits the network to a list of hosts, and no sandbox can enforce that: ${choice.problem}.`,
    `${choice.hint ?? 'Unset PAWL_SANDBOX.'}\nOr start a run without that list.`,
  );
}

/** The sandbox for a loop's own commands, which need no consent. */
export async function sandboxFor({ home, folder }: Project, loop: Network, memory?: string): Promise<Choice> {
  const choice = await chooseSandbox(home, folder, memory);
  requireEnforced(loop, choice);
  return choice;
}

/** A choice, as the journal records it. */
export function confinedBy(choice: Choice): Confined {
  return choice.sandbox ? { name: choice.sandbox.name } : { problem: choice.problem };
}
