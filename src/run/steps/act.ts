import { checkTimeout } from '../../core/budget.ts';
import type { LoopState } from '../../core/state.ts';
import { clip } from '../../core/words.ts';
import { variableOf } from '../../loop-file/roles.ts';
import { shell } from '../../system/process.ts';
import type { Context, Emit } from '../context.ts';

/** Carries out one action, outside the sandbox and with the user's credentials, so from files that no maker has touched. */
export async function act(
  { n, index }: { n: number; index: number },
  state: LoopState,
  context: Context,
  emit: Emit,
): Promise<void> {
  const { outside, dependencies, hooks } = context;
  const attempt = state.attempts[n - 1];
  const proposal = attempt?.proposals?.[index];
  const action = state.contract.actions.find(({ name }) => name === proposal?.name);
  if (!attempt?.candidate || !proposal || !action) throw new Error(`Attempt ${n} has no action ${index}`);

  await outside.prepare('candidate', attempt.candidate.snapshot, []);
  await outside.prepare('action', state.baseline.snapshot, await dependencies.suppliesFor(state.baseline.snapshot));
  const inputs = Object.entries(proposal.inputs).map(([name, text]) => [variableOf(name), text]);
  const env = { ...Object.fromEntries(inputs), PAWL_CANDIDATE: outside.copy('candidate').dir, PAWL_RUN: state.run };
  const input = `${JSON.stringify(proposal.inputs)}\n`;
  const timeoutMs = checkTimeout(state);
  hooks.signal.throwIfAborted();
  hooks.onActivity(`carrying out ${action.name}`);

  // The start is on disk first, so that no crash can make it happen twice.
  emit({ type: 'acting', n, index });
  const job = { argv: shell(action.run), env, input, timeoutMs, signal: hooks.signal };
  const exit = await outside.site('action', { network: true, live: true }).run(job);
  // Nobody knows what one that was cut short has done. Without a result, it comes before a human.
  if (exit.cut) return;
  const said = clip(exit.output.slice(-600), 600);
  const text = `${exit.code === 0 ? 'done' : `it exited with ${exit.code}`}${said && `: ${said}`}`;
  emit({ type: 'acted', n, index, result: { ok: exit.code === 0, text } });
}
