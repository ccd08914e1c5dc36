import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import { Socket } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { tried } from './errors.ts';

type Options = { cwd: string; env: NodeJS.ProcessEnv; detached: boolean };
type Pipe = { read: number; write: number };

/** Node cannot make a pipe, and the process that does takes as long for one as for several. */
const AT_ONCE = 12;
const spare: Pipe[] = [];

/**
 * Node joins a child by sockets, which Linux cannot open as `/dev/stderr`. And where socket calls are forbidden, as in
 * Codex's sandbox, a child that is Node too silently drops all that it prints. So this child gets what a shell would
 * give it: pipes for its output, and a file for its input, unless that is a stream. Undefined where they cannot be made.
 */
export function spawnOnPipes(
  program: string,
  args: string[],
  options: Options,
  { input, hasChannel }: { input?: string | Readable; hasChannel: boolean },
): ChildProcessWithoutNullStreams | undefined {
  if (spare.length < 3) spare.push(...(tried(newPipes) ?? []));
  const feed = typeof input === 'object' && spare.length >= 3 ? spare.pop() : undefined;
  const given = input === undefined ? 'ignore' : typeof input === 'string' ? tried(() => fileWith(input)) : feed?.read;
  const [output, errors] = given === undefined ? [] : spare.splice(0, 2);
  if (!output || !errors) return undefined;
  const theirs = [given, output.write, errors.write] as const;
  try {
    const child = spawn(program, args, { ...options, stdio: hasChannel ? [...theirs, 'ipc'] : [...theirs] });
    const stdout = new Socket({ fd: output.read, writable: false });
    const stderr = new Socket({ fd: errors.read, writable: false });
    const stdin = feed ? new Socket({ fd: feed.write, readable: false }) : null;
    const streams = { stdin, stdout, stderr, stdio: [stdin, stdout, stderr] };
    return Object.assign(child, streams) as ChildProcessWithoutNullStreams;
  } finally {
    for (const end of theirs) if (typeof end === 'number') fs.closeSync(end);
  }
}

function newPipes(): Pipe[] {
  return inPassingFolder((folder) => {
    const names = Array.from({ length: AT_ONCE }, (_, i) => path.join(folder, String(i)));
    execFileSync('mkfifo', names, { stdio: 'ignore' });
    return names.map(endsOf);
  });
}

/** Opening a named pipe as `/dev/stdin` would wait for ever, once its writer has left. */
function fileWith(text: string): number {
  return inPassingFolder((folder) => {
    fs.writeFileSync(path.join(folder, 'input'), text);
    return fs.openSync(path.join(folder, 'input'), 'r');
  });
}

function inPassingFolder<T>(use: (folder: string) => T): T {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-pipes-'));
  try {
    return use(folder);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/** Opening one end waits for the other, unless something holds both. */
function endsOf(pipe: string): Pipe {
  const both = fs.openSync(pipe, 'r+');
  const ends = { read: fs.openSync(pipe, 'r'), write: fs.openSync(pipe, 'w') };
  fs.closeSync(both);
  return ends;
}
