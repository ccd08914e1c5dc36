import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { type Json, parseObject, textOf } from '../agents/json.ts';
import type { State } from '../core/state.ts';
import type { handoverOf } from '../run/control/handover.ts';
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
    // The next `evaluate` will name it.
  }
}

/** A maker that Pawl started has a hook of its own. */
async function checkIfAsked(input: Json): Promise<object | undefined> {
  const cwd = textOf(input.cwd) || process.cwd();
  const { stdout } = spawnSync('git', ['config', '--type=bool', 'pawl.stopHook'], { cwd, encoding: 'utf8' });
  if (stdout?.trim() !== 'true' || process.env.PAWL_ROLE !== undefined) return undefined;
  const transcript = fs.statSync(textOf(input.transcript_path), { throwIfNoEntry: false });
  // A disk that keeps no time of birth may give that of the last change.
  const since = transcript && transcript.birthtimeMs < transcript.ctimeMs ? transcript.birthtimeMs : 0;
  return (await import('../inspect/stop-hook.ts')).checkAtStop(cwd, since, input.stop_hook_active === true);
}

async function reasonToGoOn(session: string): Promise<string | undefined> {
  const home = realHome();
  const calling = readCalling(home, session);
  if (!calling) return undefined;
  const [{ readRun }, { runInChat }, { handoverOf }, { spentBudgets }] = await Promise.all([
    import('../storage/runs.ts'),
    import('../storage/asked.ts'),
    import('../run/control/handover.ts'),
    import('../core/budget.ts'),
  ]);
  const project = findProject(calling.root);
  const { state } = readRun(project, calling.run);
  if (state.caller !== session) fs.rmSync(callingFile(home, session));
  if (state.caller !== session || state.end) return undefined;
  const handover = handoverOf(project, state);
  if (!handover.begun && !handover.asked && spentBudgets(state).length > 0) return undefined;

  const current = runInChat(project, state);
  const progress = `${current.run} ${current.attempts?.length} ${Object.keys(handover)}`;
  const holds = progress === calling.progress ? (calling.holds ?? 0) + 1 : 1;
  if (holds > MAX_HOLDS) return undefined;
  writeCalling(home, session, { ...calling, holds, progress });
  const out = `If the user asked you to stop, or you need their answer, run \`pawl stop --run ${state.run}\` first.`;
  return `Pawl run ${state.run} has not met its goal. ${nextStep(state, handover)} ${out}`;
}

function nextStep({ run, kind }: State, { begun, asked }: ReturnType<typeof handoverOf>): string {
  if (asked) {
    return `A review waits. Have a new sub-agent run \`pawl review --run ${run}\`, and hand in its reply as \`pawl status\` says.`;
  }
  const evaluate = `\`pawl evaluate --run ${run}${begun && kind === 'audit' ? ' --claims FILE' : ''}\``;
  return begun ? `Finish attempt ${begun.attempt} in ${begun.workspace}, and run ${evaluate}.` : `Run ${evaluate}.`;
}
