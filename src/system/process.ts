import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { Server } from 'node:net';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import { isChatOffline } from './caller.ts';
import { messageOf } from './errors.ts';
import { Excerpt, Lines } from './output.ts';
import { spawnOnPipes } from './pipes.ts';
import { interruptInside, newTag, reap, signalProcess, startWatchdog, TAG, watch } from './reaper.ts';

export const MAX_OUTPUT_BYTES = 1024 ** 3;
const GRACE_MS = 3000;
const DRAIN_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export type Env = Record<string, string | undefined>;

export interface Job {
  argv: string[];
  cwd: string;
  env: Env;
  /** A stream is for a program that answers as it reads. */
  input?: string | Readable;
  timeoutMs?: number;
  /** How long it may print nothing. */
  silenceMs?: number;
  signal?: AbortSignal;
  maxBytes?: number;
  /** The program is a sandbox, which would die of a polite signal and take the command with it. */
  wrapped?: boolean;
  /** It is the user's own shell, which may open `/dev/stderr` and the like by name. */
  opensStreams?: boolean;
  onLine?: (line: string, stream: 'stdout' | 'stderr') => void;
  /** For output that must stay whole, however long its lines. */
  onChunk?: (chunk: Buffer, stream: 'stdout' | 'stderr') => void;
  /** Gives the program a channel of Node's, as descriptor 3, and takes the listening sockets that come through it. */
  onListener?: (listener: Server) => void;
}

export interface Exit {
  /** As a shell gives it: 127 when the program is missing, 128 + N after signal N. */
  code: number;
  /** Why Pawl ended it, when it did. */
  cut?: 'time' | 'silence' | 'output' | 'abort';
  /** Both streams as they came: the first 256 KB and the last 768 KB. */
  output: string;
  ms: number;
}

/** Runs a program to its end. Nothing that it started outlives it, or Pawl. */
export async function runProcess(job: Job): Promise<Exit> {
  if (job.signal?.aborted) return { code: 130, cut: 'abort', output: '', ms: 0 };
  startWatchdog();
  const tag = newTag();
  const began = performance.now();
  const child = start(job, tag);
  const group = child.pid;
  if (group === undefined) {
    const [error] = await once(child, 'error');
    for (const stream of child.stdio ?? []) stream?.destroy();
    return { code: 127, output: `${job.argv[0]} could not be started: ${messageOf(error)}`, ms: 0 };
  }
  watch(group);

  let cut: Exit['cut'];
  const timers: NodeJS.Timeout[] = [];
  const stop = (why: Exit['cut']): void => {
    if (cut) return;
    cut = why;
    // SIGINT first: it is the one signal after which an agent still reports what it spent.
    if (job.wrapped) interruptInside(group, tag);
    else signalProcess(-group, 'SIGINT');
    timers.push(setTimeout(signalProcess, GRACE_MS, -group, 'SIGKILL'));
  };
  const abort = (): void => stop('abort');
  job.signal?.addEventListener('abort', abort);
  const stopAfter = (ms = Infinity, why: Exit['cut']): NodeJS.Timeout =>
    setTimeout(stop, Math.min(ms, LONGEST_TIMER_MS), why);
  const silence = stopAfter(job.silenceMs, 'silence');
  timers.push(silence, stopAfter(job.timeoutMs, 'time'));

  const excerpt = new Excerpt();
  const drained = (['stdout', 'stderr'] as const).map(async (name) => {
    const lines = job.onLine && new Lines((line) => job.onLine?.(line, name));
    child[name].on('data', (chunk: Buffer) => {
      silence.refresh();
      excerpt.add(chunk);
      job.onChunk?.(chunk, name);
      if (cut !== 'output') lines?.add(chunk);
      if (excerpt.bytes > (job.maxBytes ?? MAX_OUTPUT_BYTES)) stop('output');
    });
    await once(child[name], 'close');
    lines?.end();
  });
  // A command is free not to read its input.
  child.stdin?.on('error', () => {});
  if (typeof job.input === 'object') job.input.pipe(child.stdin);
  else child.stdin?.end(job.input);

  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  const ms = performance.now() - began;
  job.signal?.removeEventListener('abort', abort);
  timers.forEach(clearTimeout);
  child.stdin?.destroy();
  reap(group, tag);
  // A stray that shed both its group and its tag could hold the pipes open for ever.
  const giveUp = setTimeout(() => child.stdio.map((stream) => stream?.destroy()), DRAIN_MS);
  await Promise.all(drained);
  clearTimeout(giveUp);
  return { code: code ?? 128 + constants.signals[signal], cut, output: excerpt.text(), ms };
}

function start(job: Job, tag: string): ChildProcessWithoutNullStreams {
  const { argv, cwd, env, input, onListener } = job;
  const [program = '', ...args] = argv;
  const options = { cwd, env: { ...env, [TAG]: tag }, detached: true };
  const needsPipes = isChatOffline() || (job.opensStreams && process.platform === 'linux');
  const piped = needsPipes && spawnOnPipes(program, args, options, { input, hasChannel: Boolean(onListener) });
  const child = piped || spawn(program, args, { ...options, stdio: onListener && ['pipe', 'pipe', 'pipe', 'ipc'] });
  child.on('message', (_, handle) => handle instanceof Server && onListener?.(handle));
  return child as ChildProcessWithoutNullStreams;
}

export function shell(command: string): string[] {
  return ['/bin/sh', '-c', command];
}

/** Whether a shell in `cwd` could start it. */
export async function isProgram(program: string, cwd: string, env: Env): Promise<boolean> {
  const test = program.includes('/') ? 'test -x "$0"' : 'command -v "$0"';
  return (await runProcess({ argv: [...shell(test), program], cwd, env })).code === 0;
}
