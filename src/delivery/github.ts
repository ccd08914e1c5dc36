import { setTimeout as delay } from 'node:timers/promises';
import { parseObject } from '../agents/json.ts';
import { clip, duration } from '../core/words.ts';
import type { Hooks } from '../run/context.ts';
import { PawlError } from '../system/errors.ts';
import { ghApi, PULL_SETTING } from '../system/gh.ts';
import { orNothing, userGit } from '../system/git.ts';

const MAX_WAIT_MS = 60_000;
const TRIES = 3;
const ADDRESS = /^(?:\w+:\/\/)?(?:[^@/]+@)?([\w.-]+)(?::\d+\/|[:/])([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/;
/** Also the aliases that people give it in their SSH settings. */
const GITHUB = /^((ssh|www)\.)?github(\.com)?([-_][\w-]+)?$/i;
const FIELDS = '{number, state, draft, url: .html_url, merged: (.merged_at != null)} | tojson';

export interface Pull {
  number: number;
  state: 'open' | 'closed';
  draft: boolean;
  url: string;
  merged: boolean;
}

export interface Repository {
  host: string;
  /** OWNER/NAME. */
  name: string;
}

/** No token goes to a host but GitHub's own, or the one that the user has named to `gh`. */
export async function repositoryOf(cwd: string, remote: string): Promise<Repository> {
  for (const args of [
    ['config', `remote.${remote}.url`],
    ['remote', 'get-url', '--', remote],
  ]) {
    const [, host = '', name = ''] = ADDRESS.exec((await userGit(args, { cwd }).catch(orNothing)) ?? '') ?? [];
    if (GITHUB.test(host)) return { host: 'github.com', name };
    if (host && host === process.env.GH_HOST) return { host, name };
  }
  throw new PawlError(
    `The remote ${remote} is not on GitHub, so it can have no pull request.`,
    'For GitHub Enterprise, set GH_HOST. Elsewhere, use  deliver: branch  or pawl apply --branch NAME',
  );
}

/** Reads or writes pull requests through the user's `gh`. A short rate limit is waited out. */
export async function pulls(
  { host, name }: Repository,
  request: { method: 'GET' | 'POST' | 'PATCH'; path: string; body?: object },
  { signal, onActivity }: Hooks,
): Promise<Pull[]> {
  const { method, path, body } = request;
  const rest = body ? ['--input', '-', '--jq', FIELDS] : ['--paginate', '--jq', `.[] | ${FIELDS}`];
  const args = ['--include', '--method', method, `repos/${name}/pulls${path}`, ...rest];
  for (let tries = 1; ; tries++) {
    const job = { input: JSON.stringify(body), timeoutMs: MAX_WAIT_MS, signal };
    const { code, isLate, ...said } = await ghApi(host, args, job);
    signal.throwIfAborted();
    const found = said.stdout.flatMap((line) => parseObject(line) ?? []);
    if (code === 0) return found as Pull[];
    if (code === 127) throw new PawlError('gh is not installed.', 'Install it, and log in: gh auth login');

    const waitMs = limitIn(said.stdout.join('\n'));
    if (waitMs === undefined) {
      const why = isLate ? 'it took too long' : clip([...said.stderr, ...detailsOf(found)].join(' '), 400);
      throw new PawlError(`gh could not reach the pull requests of ${name}: ${why}`, remedyFor(why));
    }
    if (waitMs > MAX_WAIT_MS || tries === TRIES)
      throw new PawlError("GitHub's rate limit is reached.", `Try again in ${duration(Math.max(waitMs, 1000))}.`);
    onActivity(`waiting ${duration(waitMs)} for GitHub's rate limit`);
    await delay(waitMs, undefined, { signal });
  }
}

function remedyFor(refusal: string): string {
  if (refusal.includes('GitHub Actions is not permitted'))
    return `Turn on ${PULL_SETTING}, for the repository and its organization.`;
  if (refusal.includes('not accessible by integration'))
    return 'Give the workflow the permission "pull-requests: write".';
  if (refusal.includes('not accessible by personal access token')) return 'Let the token write pull requests.';
  return 'See that this works: gh auth status';
}

function detailsOf(found: unknown[]): string[] {
  return [Object(found.at(-1)).errors ?? []].flat().flatMap((error) => Object(error).message ?? []);
}

/** How long the last reply asks to wait, in the order that GitHub documents. */
function limitIn(replies: string): number | undefined {
  const last = replies.split(/^(?=HTTP\/)/m).at(-1) ?? '';
  const header = (name: string): number => Number(new RegExp(`^${name}: (\\d+)`, 'im').exec(last)?.[1]);
  if (!/^HTTP\S+ (403|429)/.test(last)) return undefined;
  if (header('retry-after') >= 0) return header('retry-after') * 1000;
  if (header('x-ratelimit-remaining') === 0) return Math.max(0, header('x-ratelimit-reset') * 1000 - Date.now() || 0);
  return /rate limit/i.test(last) ? MAX_WAIT_MS : undefined;
}
