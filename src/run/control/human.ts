import type { State } from '../../core/state.ts';
import { callingAgent } from '../../system/caller.ts';
import { PawlError } from '../../system/errors.ts';

/** The variable that shows this to be an agent: one that Pawl started, or one that started Pawl. */
export function agentMark(): string | undefined {
  return process.env.PAWL_ROLE === undefined ? callingAgent()?.mark : 'PAWL_ROLE';
}

/** Why this process may not speak for a human. In step mode the caller may be any agent, marked or not, so a terminal is needed too. */
export function whyNoHuman(state?: State): string | undefined {
  const mark = agentMark();
  if (mark) return `${mark} says that this is an agent`;
  const isPiped = state?.contract.mode === 'step' && !(process.stdin.isTTY && process.stderr.isTTY);
  return isPiped ? 'in step mode that takes a terminal' : undefined;
}

export function requireHuman(verb: string, state?: State): void {
  const why = whyNoHuman(state);
  if (why) throw new PawlError(`Only a human may ${verb}, and ${why}.`, 'Do it from your own terminal.');
}
