import { clip } from '../../core/words.ts';
import { account, create, type Search, search } from '../../feedback/github.ts';
import { draftIssue, fitted, type Issue, linkTo, MAX_BODY } from '../../feedback/issue.ts';
import { type Entry, markFiled, openEntries } from '../../feedback/log.ts';
import { requireHuman } from '../../run/control/human.ts';
import { PawlError } from '../../system/errors.ts';
import { VERSION } from '../../system/version.ts';
import { layOut } from '../../text/terminal.ts';
import type { Row } from '../../views/text.ts';
import { requireYes } from '../ask.ts';
import { answer, type CommonFlags, progressStream } from '../output.ts';
import { textFrom } from './feedback.ts';

type Flags = CommonFlags & { repo: string; title?: string; body?: string; link?: boolean };

interface Draft extends Issue {
  entries: number[];
  repo: string;
  /** Null where the issue goes by a link. */
  account: string | null;
  search: Search;
}

export async function draft(ids: string[], flags: Flags): Promise<void> {
  const drafted = await prepare(openEntries(ids), flags);
  if (flags.json) return answer(flags, drafted, []);
  show(drafted, flags);
  answer(flags, drafted, [['Next', 'Nothing was sent. To send this, repeat the command with file in place of draft.']]);
}

export async function file(ids: string[], flags: Flags): Promise<void> {
  // In a chat the user is there to say yes. An agent in a run has nobody to ask.
  if (process.env.PAWL_ROLE !== undefined) requireHuman('file an issue');
  const entries = openEntries(ids);
  const drafted = await prepare(entries, flags);
  const { repo, account, title, body, labels } = drafted;
  show(drafted, flags);
  await requireYes(account ? `File this in ${repo} as ${account}?` : 'Make a link with this text?', 'sent', flags);

  if (!account) {
    const link = linkTo(repo, drafted);
    const next = `pawl feedback mark ${drafted.entries.join(' ')}`;
    return answer(flags, { ...drafted, url: null, link }, [
      ['Link', link],
      ['Next', 'Open the link and submit the issue. Then:', next],
    ]);
  }
  const url = await create(repo, { title, body, labels });
  try {
    markFiled(entries, url);
  } catch {
    // Any other error would invite a repeat, and so a second issue.
    const hint = `Do not file it again. Where Pawl may write: pawl feedback mark ${drafted.entries.join(' ')}`;
    throw new PawlError(`The issue is filed at ${url}, but the log could not be written.`, hint);
  }
  answer(flags, { ...drafted, url, link: null }, [['Filed', url]]);
}

async function prepare(entries: Entry[], flags: Flags): Promise<Draft> {
  const repo = flags.repo.trim();
  if (!/^\w[\w-]{0,38}\/(?!\.+$)[\w.-]{1,100}$/.test(repo))
    throw new PawlError(`"${clip(repo, 80)}" is not a repository's OWNER/NAME.`, 'Name one on GitHub with --repo.');
  const body = flags.body === undefined ? undefined : await textFrom(flags.body, MAX_BODY);
  const issue = draftIssue(entries, { title: flags.title, body }, VERSION);
  const { login, error } = await account();
  const byGh = login !== undefined && !flags.link;
  return {
    entries: entries.map(({ id }) => id),
    repo,
    account: byGh ? login : null,
    ...(byGh ? issue : fitted(repo, issue)),
    search: login ? await search(repo, issue.title) : { duplicates: [], failed: error ?? 'gh is not logged in' },
  };
}

/** The body stands apart, since rows would wrap it. */
function show({ repo, account, labels, title, body, search }: Draft, flags: Flags): void {
  const like = search.duplicates.map(({ title, url }) => `${clip(title, 100)} ${url}`);
  if (search.failed) like.push(`The search failed, which does not stop you: ${search.failed}`);
  const rows: Row[] = [
    ['Repository', repo],
    ['Account', account ? `${account}, through gh` : "your browser's, through a link"],
    ['Labels', labels.join(', ')],
    ['Duplicates', ...(like.length > 0 ? like : ['no open issue has a like title'])],
    ['Title', title],
  ];
  const stream = progressStream(flags);
  stream.write(`${layOut(rows, stream)}\n${body}\n\n`);
}
