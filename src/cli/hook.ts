import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { type Json, parseObject, textOf } from '../agents/json.ts';
import { callingFile, readCalling, writeCalling } from '../storage/callers.ts';
import { findProject, realHome } from '../storage/home.ts';

/** A session that stops this often with no step between is stuck, and holding it would only spend. */
const MAX_HOLDS = 3;

/**
 * The plugin's Stop hook. It keeps a chat going while that chat's own run is open, and where the user has asked for that,
 * checks any other chat's work. No fault of Pawl's may trap a chat.
 */
export async function stopHook(): Promise<void> {
  try {
    const input = parseObject(fs.readFileSync(0, 'utf8')) ?? {};
    const reason = await reasonToGoOn(textOf(input.session_id));
    const said = reason ? { decision: 'block', reason } : await checkIfAsked(input);
    if (said) process.stdout.write(`${JSON.stringify(said)}\n`);
  } catch {
    // The next `begin` or `evaluate` will name it.
  }
}

/** A maker that Pawl started has a hook of its own. */
async function checkIfAsked(input: Json): Promise<object | undefined> {
  const cwd = textOf(input.cwd) || process.cwd();
  const { stdout } = spawnSync('git', ['config', '--type=bool', 'pawl.stopHook'], { cwd, encoding: 'utf8' });
  if (stdout?.trim() !== 'true' || process.env.PAWL_ROLE !== undefined) return undefined;
  return (await import('../inspect/stop-hook.ts')).checkAtStop(cwd, input.stop_hook_active === true);
}

async function reasonToGoOn(session: string): Promise<string | undefined> {
  const home = realHome();
  const calling = readCalling(home, session);
  if (!calling) return undefined;
  const { readRun } = await import('../storage/runs.ts');
  const { spentBudgets } = await import('../core/budget.ts');
  const { state } = readRun(findProject(calling.root), calling.run);
  if (state.caller !== session) fs.rmSync(callingFile(home, session));
  if (state.caller !== session || state.kind !== 'loop' || state.end) return undefined;
  if (state.begun.length === 0 && spentBudgets(state).length > 0) return undefined;

  const progress = `${state.attempts.length} ${state.begun.length > 0}`;
  const holds = progress === calling.progress ? (calling.holds ?? 0) + 1 : 1;
  if (holds > MAX_HOLDS) return undefined;
  writeCalling(home, session, { ...calling, holds, progress });
  const step =
    state.begun.length > 0
      ? `Finish attempt ${state.attempts.length + 1} in its workspace, and run \`pawl evaluate\`.`
      : 'Run `pawl begin`, with a lesson and a new approach if the last attempt failed.';
  const out = `If the user asked you to stop, or you need their answer, run \`pawl stop --run ${state.run}\` first.`;
  return `Pawl run ${state.run} has not met its goal. ${step} ${out}`;
}
