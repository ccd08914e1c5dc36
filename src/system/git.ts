import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { codeOf, GitError, isDiskFull, PawlError } from './errors.ts';
import type { Env } from './process.ts';
import { startWatchdog, watchGently } from './reaper.ts';

export { DamagedStore, GitError } from './errors.ts';

export interface GitCall {
  cwd: string;
  /** Laid over the environment. */
  env?: Env;
  input?: string | Iterable<string | Buffer>;
  /** Output past this is not wanted: git is ended, and the start is returned. */
  maxBytes?: number;
  /** Takes the output as it comes, in place of the result. Git is ended if this stops early. */
  consume?(chunks: AsyncIterable<Buffer>): Promise<void>;
  signal?: AbortSignal;
  /** It is quick, and would leave a lock if it were killed. So it runs to its end, whatever becomes of Pawl. */
  finishes?: boolean;
}

/** The variables through which a hook or a wrapper points git at some other repository. */
export const GIT_LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|\w*OBJECT_DIRECTOR\w+)$/;

/** Git on Pawl's own files, deaf to the user's settings and out of reach of their Ctrl-C. */
export function git(args: string[], call: GitCall): Promise<Buffer> {
  return spawnGit(args, { ...call, env: { ...plainGitEnv(), ...call.env } }, true);
}

export function plainGitEnv(): Env {
  const { PATH, TMPDIR } = process.env;
  return { PATH, TMPDIR, LC_ALL: 'C', GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
}

/** Git in the user's repository, with their settings. It does not refresh their index. */
export async function userGit(args: string[], call: GitCall): Promise<string> {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !GIT_LOCATION.test(name)));
  // A full disk is known by git's English words.
  const env = { ...inherited, GIT_OPTIONAL_LOCKS: '0', LANGUAGE: 'en', ...call.env };
  return (await spawnGit(args, { ...call, env }, false)).toString().replace(/\n$/, '');
}

/** For a question whose answer may be "no". */
export function orNothing(error: unknown): undefined {
  if (!(error instanceof GitError) || isDiskFull(error)) throw error;
  return undefined;
}

/** The fields of `-z` output. */
export function fields(output: Buffer | string): string[] {
  return output.toString().split('\0').slice(0, -1);
}

/** The keys and values that `git config --null` lists. */
export function settingsIn(output: string): [key: string, value: string][] {
  return fields(output).map((row) => [row.split('\n', 1)[0] ?? '', row.slice(row.indexOf('\n') + 1)]);
}

async function spawnGit(args: string[], call: GitCall, detached: boolean): Promise<Buffer> {
  const { cwd, env, input = '', maxBytes = Infinity, consume, signal, finishes = false } = call;
  if (!finishes) startWatchdog();
  const child = spawn('git', args, { cwd, env, detached: detached || finishes, signal });
  if (!finishes) watchGently(child);
  const chunks: Buffer[] = [];
  let bytes = 0;
  const collect = async (output: AsyncIterable<Buffer>): Promise<void> => {
    for await (const chunk of output) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > maxBytes) return;
    }
  };
  // When a child ends, Node throws away the output that nobody listens to yet.
  child.stdout.on('readable', () => {});
  let isCut = false;
  const taken = (consume ?? collect)(child.stdout).finally(() => {
    isCut = !child.stdout.readableEnded;
    child.stdout.destroy();
  });
  const fed = pipeline(typeof input === 'string' ? [input] : input, child.stdin).catch((error: unknown) => error);
  const [[code], stderr, inputError] = await Promise.all([
    once(child, 'close').catch(missing),
    text(child.stderr),
    fed,
    // Its error waits until git has ended.
    taken.catch(() => {}),
  ]);

  // A broken pipe only means that git left early, and its own words say why.
  if (inputError && !/^(EPIPE|ERR_STREAM)/.test(codeOf(inputError) ?? '')) throw inputError;
  if (code !== 0 && !isCut) throw new GitError(stderr.trim() || `git ${args[0]} exited with ${code}`);
  await taken;
  return Buffer.concat(chunks, Math.min(bytes, maxBytes));
}

function missing(error: unknown): never {
  if (codeOf(error) !== 'ENOENT') throw error;
  throw new PawlError('git was not found.', 'Install git 2.32 or later, and put it on your PATH.');
}
