import { clip } from '../core/words.ts';
import { runProcess, shell } from '../system/process.ts';

const NOTIFY_MS = 60_000;

/** Runs a loop's `notify` command. False if it failed. */
export async function runNotify(
  command: string,
  cwd: string,
  news: object,
  warn: (text: string) => void,
): Promise<boolean> {
  const job = { argv: shell(command), cwd, env: process.env, timeoutMs: NOTIFY_MS };
  const { code, cut, output } = await runProcess({ ...job, input: `${JSON.stringify(news)}\n` });
  if (code !== 0) warn(`notify ${cut ? 'did not end' : `exited with ${code}`}: ${clip(output.slice(-200), 200)}`);
  return code === 0;
}
