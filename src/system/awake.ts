import { spawn } from 'node:child_process';
import os from 'node:os';

const START_MS = 2000;
// `cat` ends when Pawl's end of its input closes, however Pawl dies, and the hold ends with it.
const HOLDERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['caffeinate', '-i', 'cat'],
  linux: ['systemd-inhibit', '--what=sleep', '--who=Pawl', '--why=A run is working', '--mode=block', 'cat'],
};

export interface WakeLock {
  /** Why the machine may fall asleep all the same. */
  problem?: string;
  release(): void;
}

/** Keeps the machine awake until `release`. */
export async function stayAwake(): Promise<WakeLock> {
  const [program, ...args] = HOLDERS[process.platform] ?? [];
  if (!program) return { problem: 'Pawl knows no way on this system', release: () => {} };
  if (/microsoft/i.test(os.release())) return { problem: 'WSL cannot hold Windows', release: () => {} };

  // In a session of its own, it can neither ask for a password nor die of a Ctrl-C.
  const child = spawn(program, args, { cwd: '/', detached: true, stdio: ['pipe', 'pipe', 'ignore'] });
  child.stdin.on('error', () => {}).write('\n');
  const problem = await new Promise<string | undefined>((resolve) => {
    child.stdout.once('data', () => resolve(undefined));
    child.once('error', () => resolve(`${program} is not installed`));
    child.once('close', () => resolve(`${program} was refused`));
    setTimeout(resolve, START_MS, `${program} does not answer`).unref();
  });
  const release = (): void => {
    child.stdin.destroy();
    child.stdout.destroy();
    child.kill();
  };
  if (problem) release();
  return { problem, release };
}
