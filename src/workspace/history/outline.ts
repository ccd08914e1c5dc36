import path from 'node:path';
import { emptyFolder, readText, remove } from '../../system/files.ts';
import { git } from '../../system/git.ts';
import { type Store, writeGitFolder } from '../store.ts';
import { asLines, type History, SYMBOLIC, tipsOf } from './history.ts';
import type { Source } from './source.ts';

const MAX_COMMITS = 50_000;
const COMMIT_FIELDS = ['%H', '%P', '%an <%ae> %ad', '%cn <%ce> %cd', '%B'];
/** In a form that a linter of commit messages accepts. */
const NO_MESSAGE = 'chore: withhold this message\n';

/**
 * Writes the same graph of commits and tags into `objects`, with `tree` as the files of every commit. No old file is in
 * it, under whatever name it had. The commits in `silenced` lose their messages too.
 */
export async function outline(
  source: Source,
  { store, tree, objects, silenced }: { store: Store; tree: string; objects: string; silenced: Set<string> },
): Promise<Pick<History, 'head' | 'refs'>> {
  const plain = ['--no-show-signature', '--no-notes', '--encoding=UTF-8', '--date=raw', '-z'];
  const order = ['--date-order', '--reverse', `--max-count=${MAX_COMMITS}`, '--stdin'];
  const args = ['log', ...plain, ...order, `--format=${COMMIT_FIELDS.join('%x00')}`];
  const values = (await source.git(args, asLines(tipsOf(source)))).split('\0');

  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const marks = new Map<string, string>();
  const mark = (id: string): string => {
    marks.set(id, `:${marks.size + 1}`);
    return `mark :${marks.size}\n`;
  };
  const stream: string[] = [];
  while (values.length >= (stream.length + 1) * COMMIT_FIELDS.length) {
    const at = stream.length * COMMIT_FIELDS.length;
    const [id = '', parents = '', author, committer, message = ''] = values.slice(at, at + COMMIT_FIELDS.length);
    const known = parents.split(' ').flatMap((parent) => marks.get(parent) ?? []);
    stream.push(
      [
        `reset refs/outline\ncommit refs/outline\n${mark(id)}author ${author}\ncommitter ${committer}\n`,
        data(silenced.has(id) ? NO_MESSAGE : message),
        ...known.map((parent, i) => `${i === 0 ? 'from' : 'merge'} ${parent}\n`),
        `M 040000 ${tree} ""\n\n`,
      ].join(''),
    );
  }
  for (const [ref, { target, tagger, subject }] of source.tags) {
    const id = source.refs[ref] ?? '';
    if (!marks.has(target) || marks.has(id)) continue;
    const by = tagger && `tagger ${tagger}\n`;
    stream.push(`tag ${ref.replace('refs/tags/', '')}\n${mark(id)}from ${marks.get(target)}\n${by}${data(subject)}`);
  }

  const ids = await imported(stream, store, objects);
  const renamed = (id: string): string | undefined => (id.startsWith(SYMBOLIC) ? id : ids.get(marks.get(id) ?? ''));
  const refs = Object.entries(source.refs).map(([ref, id]) => [ref, renamed(id)]);
  return { head: renamed(source.head) ?? '', refs: Object.fromEntries(refs.filter(([, id]) => id)) };
}

/** The id of each mark. */
async function imported(stream: string[], store: Store, objects: string): Promise<Map<string, string>> {
  const dir = `${objects}.git`;
  emptyFolder(path.join(objects, 'pack'));
  writeGitFolder(dir, {});
  try {
    const env = {
      GIT_DIR: dir,
      GIT_OBJECT_DIRECTORY: objects,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(path.join(store.dir, 'objects')),
    };
    const options = ['--quiet', '--date-format=raw-permissive', '--export-marks=marks'];
    await git(['-c', 'fastimport.unpackLimit=0', 'fast-import', ...options], { cwd: dir, env, input: stream });
    const rows = (readText(path.join(dir, 'marks')) ?? '').matchAll(/(\S+) (\w+)/g);
    return new Map(Array.from(rows, ([, mark = '', id = '']) => [mark, id]));
  } finally {
    remove(dir);
  }
}
