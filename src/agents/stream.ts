import type { Cli } from '../core/agent.ts';
import type { Ending, Turn, Unavailable } from '../core/turn.ts';
import { messageOf, PawlError } from '../system/errors.ts';
import type { Exit } from '../system/process.ts';
import type { Adapter, Ask, Launch, Progress, Resumed, TurnRequest } from './adapter.ts';
import { parseObject } from './json.ts';
import { closingObject, replyOf } from './reply.ts';
import { activityLine, failed, failedExit, unavailable } from './wording.ts';

const LINGER_MS = 5000;
const ASK_MS = 60_000;

/** One turn of an agent CLI that prints a JSON event on each line. */
export async function streamTurn(adapter: Adapter, cli: Cli, request: TurnRequest): Promise<Turn> {
  const { site, env, role = 'maker', resume, timeoutMs, silenceMs } = request;
  const program = cli.bin ?? adapter.program;
  const ask: Ask = (...args) => site.run({ argv: [program, ...args], env, timeoutMs: ASK_MS, signal: request.signal });
  const asked = { ...request, role, env: { ...site.env, ...env }, model: cli.model, args: cli.args ?? [] };
  const progress: Progress = { message: '', usage: { tokens: 0, cost: null } };
  const missed = (ending: Unavailable): Turn => ({ ending, reply: {}, usage: progress.usage, output: '' });
  const limit = request.mayBill ? undefined : await adapter.extraUsage?.(program, asked);
  if (limit) return missed(limit);
  let launch: Launch;
  try {
    launch = await adapter.launch(asked, ask);
  } catch (error) {
    // Another attempt would fail in the same way, where another maker may not.
    const remedy = (error instanceof PawlError && error.hint) || 'Mend its settings';
    return missed(unavailable('program', `${adapter.title} could not be started`, messageOf(error), remedy));
  }

  const reader = adapter.reader(progress, resume);
  const stopper = new AbortController();
  let lastOutput = '';
  let linger: NodeJS.Timeout | undefined;
  /** The ending for which Pawl stopped the program. What it says after that is only its answer to the signal. */
  let settled: Ending | undefined;

  const stop = (ending = progress.ending): void => {
    settled ??= ending;
    stopper.abort();
  };
  const watchEnding = (): void => {
    const { ending } = progress;
    if (ending?.kind === 'unavailable' && ending.billable && request.mayBill) progress.ending = undefined;
    if (progress.ending) {
      linger ??= setTimeout(stop, LINGER_MS);
      if (progress.ending.kind === 'unavailable') stop();
    } else {
      clearTimeout(linger);
      linger = undefined;
      if (isOverBudget(progress, request)) stop(failed(`${adapter.title} was stopped at the budget`, '', 'cap'));
    }
  };
  const onLine = (raw: string, stream: 'stdout' | 'stderr'): void => {
    const line = request.scrub?.(raw) ?? raw;
    const { tokens, cost } = progress.usage;
    const { session } = progress;
    const event = stream === 'stdout' ? parseObject(line) : undefined;
    const doing = event ? reader.event(event) : stream === 'stderr' ? reader.log?.(line) : undefined;
    if (!session && progress.session) request.onSession?.(progress.session);
    if (progress.usage.tokens !== tokens || progress.usage.cost !== cost) request.onUsage?.(progress.usage);
    watchEnding();
    const activity = doing && activityLine(doing, site.root);
    if (activity) request.onActivity(activity);
    lastOutput = activity || (event || doing === '' ? '' : line.trim()) || lastOutput;
  };

  request.onUsage?.(progress.usage);
  const exit = await site.run({
    argv: [program, ...launch.args],
    input: launch.input ?? request.brief,
    env: { ...env, ...launch.env },
    timeoutMs,
    silenceMs,
    signal: AbortSignal.any([request.signal, stopper.signal]),
    onLine,
  });
  clearTimeout(linger);
  if (!exit.cut) reader.exit?.(exit.code);

  const ending: Ending = request.signal.aborted
    ? { kind: 'interrupted' }
    : (settled ?? endingOf(adapter, progress, exit, lastOutput));
  return turnFrom(ending, progress, exit, resume);
}

export function turnFrom(ending: Ending, progress: Progress, exit: Exit, resume?: Resumed): Turn {
  if (resume && !progress.session && ending.kind === 'failed' && ['crash', 'silence'].includes(ending.cause)) {
    // No model was paid, which must not leave the run's cost unknown.
    const usage = progress.usage.tokens > 0 ? progress.usage : { tokens: 0, cost: 0 };
    return { ending, reply: {}, usage, output: exit.output, isSessionLost: true };
  }
  // A message from the middle of a turn is no answer, whatever it ends in.
  const answer = ending.kind === 'done' ? (progress.answer ?? closingObject(progress.message)) : undefined;
  return { ending, reply: replyOf(answer), answer, usage: progress.usage, output: exit.output };
}

/** Most programs take no cap, but those that report as they go can be stopped at one. */
export function isOverBudget(
  { usage }: Progress,
  { costLeft = Infinity, tokensLeft = Infinity }: TurnRequest,
): boolean {
  return usage.tokens > tokensLeft || (usage.cost ?? 0) > costLeft;
}

function endingOf(adapter: Adapter, { ending }: Progress, exit: Exit, lastOutput: string): Ending {
  if (ending && (ending.kind === 'done' ? exit.code === 0 || exit.cut : !exit.cut)) return ending;
  if (exit.code === 127 && !ending) {
    return unavailable('program', `${adapter.title} was not found`, lastOutput, `Run \`${adapter.install}\``);
  }
  return failedExit(adapter.title, exit, lastOutput);
}
