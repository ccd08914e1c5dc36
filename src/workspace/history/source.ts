import path from 'node:path';
import { list, lstat, readText } from '../../system/files.ts';
import { orNothing, settingsIn, userGit } from '../../system/git.ts';
import type { Env } from '../../system/process.ts';
import type { Checkout } from '../ref.ts';
import { asLines, SYMBOLIC, tipsOf } from './history.ts';

const SETTINGS = '^(remote\\..*\\.(url|fetch)|branch\\..*\\.(remote|merge)|user\\.(name|email))$';
/** No push can succeed to this, and git's error shows it. */
const NO_PUSH = '/dev/null/a-copy-cannot-push';
const REF_FIELDS = ['HEAD', 'refname', 'objectname', 'symref', '*objectname', 'tagger', 'contents:subject'];

export interface Tag {
  target: string;
  tagger: string;
  subject: string;
}

/** What the user's repository holds now. Stashes, reflogs and other refs are left out, since they may hold ignored files. */
export interface Source {
  head: string;
  /** That commit's. */
  tree: string;
  branch?: string;
  refs: Record<string, string>;
  /** The annotated tags, by their whole names. */
  tags: Map<string, Tag>;
  settings: [key: string, value: string][];
  /** How many digits git shows of an id. It follows the number of objects, which differs in a copy. */
  abbrev: number;
  shallow?: string;
  /** The repository's own folder, which its worktrees share. */
  dir: string;
  objects: string;
  /** The packs that a partial clone has fetched so far. */
  fetched: string[];
  git(args: string[], input?: string, env?: Env): Promise<string>;
}

/** Undefined without git or a commit. With a `checkout`, that is what is checked out. */
export async function readSource(root: string, checkout?: Checkout): Promise<Source | undefined> {
  if (!lstat(path.join(root, '.git'))) return undefined;
  const own = { GIT_NO_LAZY_FETCH: '1', ...(checkout && { GIT_OBJECT_DIRECTORY: checkout.objects }) };
  const git: Source['git'] = (args, input, env) => userGit(args, { cwd: root, input, env: { ...own, ...env } });
  const ask = (...args: string[]): Promise<string | undefined> => git(args).catch(orNothing);
  const format = `--format=${REF_FIELDS.map((field) => `%(${field})`).join('%00')}`;
  const start = checkout?.commit ?? 'HEAD';
  const [places, named, listed = '', config = ''] = await Promise.all([
    ask('rev-parse', '--git-common-dir', `${start}^{commit}`, `${start}^{tree}`, '--short', start),
    checkout && ask('rev-parse', '--verify', '--symbolic-full-name', '--end-of-options', checkout.ref),
    ask('for-each-ref', format, 'refs/heads', 'refs/tags', 'refs/remotes'),
    ask('config', '--local', '--null', '--get-regexp', SETTINGS),
  ]);
  if (!places) return undefined;
  const [common = '', head = '', tree = '', short = ''] = places.split('\n');
  const dir = path.resolve(root, common);

  const refs: Source['refs'] = {};
  const tags: Source['tags'] = new Map();
  let name = named;
  for (const row of listed.split('\n').filter(Boolean)) {
    const [mark, ref = '', id = '', symbolic, target, tagger = '', subject = ''] = row.split('\0');
    refs[ref] = symbolic ? SYMBOLIC + symbolic : id;
    if (mark === '*' && !checkout) name = ref;
    if (target) tags.set(ref, { target, tagger, subject });
  }
  if (checkout?.remote) refs[`refs/remotes/${checkout.ref}`] = head;
  return {
    head,
    tree,
    branch: name?.startsWith('refs/heads/') ? name : undefined,
    refs,
    tags,
    settings: settingsIn(config),
    abbrev: short.length,
    shallow: readText(path.join(dir, 'shallow')),
    fetched: [path.join(dir, 'objects'), checkout?.objects ?? []].flat().flatMap(promisedIn),
    dir,
    objects: checkout?.objects ?? path.join(dir, 'objects'),
    git,
  };
}

function promisedIn(objects: string): string[] {
  return list(path.join(objects, 'pack')).filter((name) => name.endsWith('.promisor'));
}

/** The commits that add, change or remove something at these paths. */
export async function commitsTouching(source: Source, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const args = ['--literal-pathspecs', 'rev-list', '--full-history', '--stdin', '--', ...paths];
  return (await source.git(args, asLines(tipsOf(source)))).split('\n').filter(Boolean);
}

/** A copy knows its remotes and its upstream, but no login, and cannot push. */
export function configOf({ settings, abbrev }: Source, hasAddresses: boolean): string {
  const text = (value: string): string => `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const section = (key: string, value: string): string => {
    const [, name, inner, last] = /^(\w+)\.(?:(.*)\.)?(\w+)$/.exec(key) ?? [];
    return `[${name}${inner === undefined ? '' : ` ${text(inner)}`}]\n${last} = ${text(value)}\n`;
  };
  const keys = new Set(settings.map(([key]) => key));
  const sections = settings.flatMap(([key, value]) => {
    // After `git push -u ADDRESS`, a branch has that address in place of a remote's name.
    if (key.endsWith('.remote') && value !== '.' && !keys.has(`remote.${value}.url`)) return [];
    if (!key.endsWith('.url')) return section(key, value);
    const address = value.replace(/^(?!ssh:)([\w+:-]+:\/\/)[^/]*@/, '$1').replace(/\?.*/, '');
    return [section(key, hasAddresses ? address : NO_PUSH), section(key.replace(/url$/, 'pushurl'), NO_PUSH)];
  });
  return [section('core.abbrev', String(Math.min(abbrev, 40))), ...sections].join('');
}
