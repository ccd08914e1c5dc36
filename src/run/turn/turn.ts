import { randomUUID } from 'node:crypto';
import { type TurnRequest, takeTurn } from '../../agents/agents.ts';
import type { OnActivity } from '../../core/activity.ts';
import type { Agent } from '../../core/agent.ts';
import { allowance } from '../../core/budget.ts';
import type { State } from '../../core/state.ts';
import type { AgentRole, Turn, Usage } from '../../core/turn.ts';
import { clearMeter, setMeter } from '../../storage/meter.ts';
import { PawlError } from '../../system/errors.ts';
import { rebased } from '../../system/files.ts';
import type { Env } from '../../system/process.ts';
import { MARK } from '../../system/secrets/scanner.ts';
import type { Role } from '../../workspace/copies.ts';
import type { Context, Emit } from '../context.ts';
import { requireConsent } from '../start/confining.ts';

interface Asking
  extends Pick<
    TurnRequest,
    'brief' | 'schema' | 'connectors' | 'dryRuns' | 'store' | 'resume' | 'onSession' | 'onUsage'
  > {
  agent: Agent;
  role: AgentRole;
  /** The prepared copy that it starts in. */
  copy: Role;
  n: number;
  /** Laid over its environment. */
  variables?(env: Env): Env;
}

/** One turn of an agent in any role, with what it spent on record. */
export async function turnOf(asking: Asking, state: State, context: Context, emit: Emit): Promise<Turn> {
  const { agent, copy, n, role, brief, onUsage, variables, ...asked } = asking;
  const { folder, scrub, hooks } = context;
  const refused = context.sandbox ? undefined : await refusedTurn(context);
  if (refused) return refused;
  const { site, env } = context.placeOf(agent, copy);
  const meter = randomUUID();
  const spent = (usage: Usage) => ({ type: 'spent', n, role, usage }) as const;
  // A sandbox hides the real project, so a program that lies in it is taken from the copy.
  const own = context.sandbox && 'bin' in agent && agent.bin && { bin: rebased(agent.bin, state.project, site.root) };
  const placed = { ...agent, ...own };
  const underway = { since: Date.now(), progress: () => undefined };
  const onActivity: OnActivity = (text) => hooks.onActivity(role === 'maker' ? text : `${role}: ${text}`, underway);
  const turn = await takeTurn(placed, {
    ...asked,
    role,
    brief: explained(scrub(brief)),
    site,
    env: {
      ...env,
      ...variables?.({ ...site.env, ...env }),
      PAWL_ROLE: role,
      PAWL_RUN: state.run,
      PAWL_ATTEMPT: String(n),
    },
    ...allowance(state, role),
    signal: hooks.signal,
    onActivity,
    scrub,
    onUsage(usage) {
      setMeter(folder, meter, spent(usage));
      onUsage?.(usage);
    },
  });
  emit(spent(turn.usage), meter);
  clearMeter(folder, meter);
  return turn;
}

/** Step mode and `apply` begin without the user's consent, since they may never need an agent. */
async function refusedTurn({ project, hooks }: Context): Promise<Turn | undefined> {
  try {
    await requireConsent(project, hooks);
    return undefined;
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    const ending = { kind: 'unavailable', cause: 'program', why: error.message, hint: error.hint } as const;
    return { ending, reply: {}, usage: { tokens: 0, cost: null }, output: '' };
  }
}

/** An agent must not take the mark for code. The note comes first, since a brief ends with how to reply. */
function explained(brief: string): string {
  return brief.includes(MARK)
    ? `Below, ${MARK} stands for a secret. The files have the real value.\n\n${brief}`
    : brief;
}
