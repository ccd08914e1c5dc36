import fs from 'node:fs';
import { codeOf, PawlError } from '../system/errors.ts';
import { lstat, openWithoutLinks } from '../system/files.ts';

export const MAX_FILE_BYTES = 1024 ** 3;
export const LINK = '120000';
export const EXECUTABLE = '100755';
const CHUNK_BYTES = 1024 ** 2;

/** `isInUse`: a confined command could put a link in its way meanwhile, to make Pawl read what it may not. */
type OnDisk = { path: string; file: string; isInUse?: boolean };

/** What one path becomes: a file on disk, a stored blob, or nothing. */
export type Edit = OnDisk | { path: string; blob: { mode: string; id: string } | undefined };

/** The input for `git fast-import` that makes one snapshot, and prints its tree's id and its own. */
export function* importStream(ref: string, baseTree: string | undefined, edits: Edit[]): Iterable<string | Buffer> {
  yield `commit ${ref}\nmark :1\ncommitter Pawl <pawl@localhost> 0 +0000\ndata 9\nSnapshot\n`;
  if (baseTree) yield `M 040000 ${baseTree} ""\n`;
  // Removals come first: a folder may be giving way to a file of its name.
  for (const edit of edits) if ('blob' in edit && !edit.blob) yield `D ${quote(edit.path)}\n`;
  for (const edit of edits) {
    if ('file' in edit) yield* inline(edit);
    else if (edit.blob) yield `M ${edit.blob.mode} ${edit.blob.id} ${quote(edit.path)}\n`;
  }
  yield 'ls ""\n\nget-mark :1\ndone\n';
}

function* inline(edit: OnDisk): Iterable<string | Buffer> {
  const { path, file } = edit;
  const stat = lstat(file);
  const header = (mode: string, size: number): string => `M ${mode} inline ${quote(path)}\ndata ${size}\n`;
  if (stat?.isSymbolicLink()) {
    const target = fs.readlinkSync(file, 'buffer');
    yield header(LINK, target.length);
    yield target;
  } else if (stat?.isFile()) {
    yield header(stat.mode & 0o100 ? EXECUTABLE : '100644', stat.size);
    yield* contents(edit, stat.size);
  }
}

function* contents(edit: OnDisk, size: number): Iterable<Buffer> {
  const handle = open(edit);
  try {
    for (let left = size; left > 0; ) {
      const chunk = Buffer.allocUnsafe(Math.min(left, CHUNK_BYTES));
      const read = fs.readSync(handle, chunk);
      if (read === 0)
        throw new PawlError(`${edit.path} changed while Pawl read it.`, 'Try again when nothing writes to it.');
      left -= read;
      yield chunk.subarray(0, read);
    }
  } finally {
    fs.closeSync(handle);
  }
}

function open({ path, file, isInUse }: OnDisk): number {
  try {
    return isInUse ? openWithoutLinks(file) : fs.openSync(file, 'r');
  } catch (error) {
    if (codeOf(error) !== 'EACCES') throw error;
    throw new PawlError(`${path} cannot be read.`, 'Make it readable, or add it to .gitignore.');
  }
}

/** A path as git reads it between quotes. */
export function quote(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
