import { type Json, parseObject, textOf } from '../agents/json.ts';
import { clip } from '../core/words.ts';
import { PawlError } from '../system/errors.ts';
import { ghApi } from '../system/gh.ts';
import type { Issue } from './issue.ts';
import { ALIKE, gist, likeness } from './likeness.ts';

const PATIENCE_MS = 20_000;
const MOST_DUPLICATES = 3;

export interface Search {
  duplicates: { title: string; url: string }[];
  /** Why there may be others. */
  failed: string | null;
}

/** The login that `gh` would file under, or why there is none. */
export async function account(): Promise<{ login?: string; error?: string }> {
  const { found, error } = await api(['user'], '{login}');
  return { login: textOf(found[0]?.login) || undefined, error };
}

/** The titles are compared here, since a search on GitHub would send the user's words before their yes. */
export async function search(repo: string, title: string): Promise<Search> {
  const open = [`repos/${repo}/issues?state=open&per_page=100`, '--paginate'];
  const { found, error } = await api(open, '.[] | select(.pull_request | not) | {title, html_url}');
  const words = gist(title);
  const duplicates = found
    .map((issue) => ({ title: textOf(issue.title), url: textOf(issue.html_url) }))
    .map((issue) => ({ issue, share: likeness(words, gist(issue.title)) }))
    .filter(({ share }) => share >= ALIKE)
    .sort((a, b) => b.share - a.share);
  return { duplicates: duplicates.slice(0, MOST_DUPLICATES).map(({ issue }) => issue), failed: error ?? null };
}

/** Gives the new issue's address. `gh issue create` would fail over a label that the repository lacks. */
export async function create(repo: string, issue: Issue): Promise<string> {
  const { found, error } = await api([`repos/${repo}/issues`, '--input', '-'], '{html_url}', JSON.stringify(issue));
  const url = textOf(found[0]?.html_url);
  if (url) return url;
  throw new PawlError(
    `GitHub did not confirm the issue: ${error ?? 'its answer had no address'}`,
    `The entries are still open. See whether ${repo} has the issue; if not, repeat the command, or add --link.`,
  );
}

async function api(args: string[], query: string, input?: string): Promise<{ found: Json[]; error?: string }> {
  const job = { input, timeoutMs: PATIENCE_MS };
  const { code, isLate, stdout, stderr } = await ghApi('github.com', [...args, '--jq', `${query} | tojson`], job);
  const found = stdout.map((line) => parseObject(line) ?? {});
  if (code === 0) return { found };
  if (code === 127) return { found, error: 'gh is not installed' };
  return { found, error: isLate ? 'gh took too long' : clip(stderr.join(' '), 200) || 'gh failed' };
}
