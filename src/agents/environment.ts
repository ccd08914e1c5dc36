import type { Agent } from '../core/agent.ts';
import type { PawlError } from '../system/errors.ts';
import type { Choice } from '../system/sandbox/sandbox.ts';
import type { Readiness } from './adapter.ts';

export interface ProbedAgent {
  agent: Agent;
  /** Absent for a command. */
  readiness?: Readiness;
  /** Why it cannot work. */
  fault?: PawlError;
}

/** What this machine offers a run. It is looked at anew by each process. */
export interface Environment {
  sandbox: Choice;
  makers: ProbedAgent[];
  checker?: ProbedAgent;
  council: ProbedAgent[];
  /** Why the machine cannot be kept awake. */
  sleeps?: string;
  /** The loop's `uses` whose probe fails. */
  lacking?: string[];
  /** The worker that answered first, and its sandbox. The agents above are then its own. */
  fleet?: { worker: string; sandbox: Choice };
}

/** The sandbox around the makers and the checks. */
export function sandboxOf({ fleet, sandbox }: Environment): Choice {
  return fleet?.sandbox ?? sandbox;
}
