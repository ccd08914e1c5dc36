import type { AcpAgent } from '../../core/agent.ts';
import type { Ending, Turn } from '../../core/turn.ts';
import type { Exit } from '../../system/process.ts';
import type { Progress, TurnRequest } from '../adapter.ts';
import { objectOf, parseObject } from '../json.ts';
import { setAside } from '../set-aside.ts';
import { isOverBudget, turnFrom } from '../stream.ts';
import { activityLine, failed, failedExit, unavailable } from '../wording.ts';
import { Client } from './client.ts';
import { endingOfComplaint } from './endings.ts';
import { type AcpLaunch, launchOf } from './launch.ts';
import { Wire } from './wire.ts';

/** It may have to download itself, and to start its MCP servers. */
const START_MS = 180_000;
/** For its answer to a cancel, which tells what it spent. */
const CANCEL_MS = 2000;
/** For storing its session, once its input has ended. */
const LINGER_MS = 5000;
/** Lines of output that are not the protocol, before any that is. */
const MAX_STRAY = 10_000;
/** The protocol cannot tell an agent to ignore the project's instructions, hooks and servers. */
const LOADED =
  /^((AGENTS?|CLAUDE|CONTEXT|GEMINI|QWEN|copilot-instructions|.*\.instructions)\.md|\.(agents?|claude|cline|clinerules|codex|cursor|cursorrules|gemini|goose|goosehints|opencode|qwen|mcp\.json)|opencode\.jsonc?)$/i;
const LOADED_FROM_GITHUB = /(^|\/)\.github\/(agents|copilot|hooks|skills|(mcp|lsp)\.json)$/i;

/** One turn of an agent that speaks the Agent Client Protocol. */
export async function acpTurn(agent: AcpAgent, request: TurnRequest): Promise<Turn> {
  const { site, signal, timeoutMs, silenceMs, role = 'maker', scrub = String } = request;
  if (role !== 'maker') setAside(site.dir, (name, file) => LOADED.test(name) || LOADED_FROM_GITHUB.test(file));
  const launch = launchOf(agent, request);
  const progress: Progress = { message: '', usage: { tokens: 0, cost: null } };
  const client = new Client(launch, request, progress);
  const wire = new Wire();
  const stopper = new AbortController();
  const timers: NodeJS.Timeout[] = [];
  let lastOutput = '';
  let lastActivity = '';
  let stray = 0;
  /** The ending for which Pawl stopped the agent. */
  let settled: Ending | undefined;

  const killAfter = (ms: number): void => void timers.push(setTimeout(() => stopper.abort(), ms));
  const stop = (ending: Ending): void => {
    if (settled || progress.ending) return;
    settled = ending;
    killAfter(client.cancel() ? CANCEL_MS : 0);
  };
  const show = (doing = ''): void => {
    const activity = activityLine(scrub(doing), site.root);
    if (activity && activity !== lastActivity) request.onActivity(activity);
    lastActivity = activity || lastActivity;
  };
  const onUpdate = (params: unknown): void => {
    const { session, usage } = progress;
    show(client.onUpdate(objectOf(params)));
    if (!session && progress.session) request.onSession?.(progress.session);
    if (progress.usage.tokens === usage.tokens && progress.usage.cost === usage.cost) return;
    request.onUsage?.(progress.usage);
    if (isOverBudget(progress, request)) stop(failed(`${launch.title} was stopped at the budget`, '', 'cap'));
  };
  const onLine = (raw: string, stream: 'stdout' | 'stderr'): void => {
    if (stopper.signal.aborted) return;
    const line = scrub(raw);
    const message = stream === 'stdout' ? parseObject(line) : undefined;
    if (message?.jsonrpc !== '2.0') {
      lastOutput = line.trim() || lastOutput;
      if (stream === 'stdout' && client.phase === 'greeting' && ++stray > MAX_STRAY) stop(client.unstarted(line));
    } else if (message.method === 'session/update') {
      // The SDK would queue these, and an agent can print far faster than it reads.
      onUpdate(message.params);
    } else {
      wire.receive(message);
      if (wire.isFlooded) stop(failed(`${launch.title} printed too much`, ''));
    }
  };

  const interrupt = (): void => stop({ kind: 'interrupted' });
  if (signal.aborted) stopper.abort();
  signal.addEventListener('abort', interrupt);
  timers.push(setTimeout(() => client.phase !== 'working' && stop(client.unstarted(lastOutput)), START_MS));
  const conversation = client.run(wire.stream).then((ending) => {
    progress.ending = ending;
    wire.input.end();
    killAfter(LINGER_MS);
  });

  request.onUsage?.(progress.usage);
  const job = { argv: launch.argv, env: { ...request.env, ...launch.env }, input: wire.input };
  const exit = await site.run({ ...job, timeoutMs, silenceMs, signal: stopper.signal, onLine }).finally(async () => {
    wire.close();
    await conversation;
    timers.forEach(clearTimeout);
    signal.removeEventListener('abort', interrupt);
  });
  request.onUsage?.(progress.usage);

  // A key may have come in pieces, none of which is one.
  progress.message = scrub(progress.message);
  if (progress.ending?.kind === 'done') show(progress.message);
  const ending = signal.aborted
    ? ({ kind: 'interrupted' } as const)
    : endingOf(launch, client, { said: progress.ending, settled, exit, lastOutput });
  return turnFrom(ending, progress, exit, request.resume);
}

interface End {
  said?: Ending;
  settled?: Ending;
  exit: Exit;
  lastOutput: string;
}

function endingOf(launch: AcpLaunch, client: Client, { said, settled, exit, lastOutput }: End): Ending {
  const { title, mend } = launch;
  const isCut = exit.cut !== undefined && exit.cut !== 'abort';
  // Some report their cost just before they end, so the budget must not undo a finished turn.
  if (said?.kind === 'done' && !isCut) return said;
  if (settled) return settled;
  if (said && !isCut) return said;
  if (client.phase === 'working' || exit.cut === 'time') return failedExit(title, exit, lastOutput);
  if (exit.code === 127) return unavailable('program', `${title} was not found`, lastOutput, mend);
  // Some look at their login before they read anything.
  const complaint = endingOfComplaint(lastOutput, launch);
  return complaint.kind === 'unavailable' ? complaint : client.unstarted(lastOutput);
}
