import fs from 'node:fs';
import { codeOf, PawlError } from '../system/errors.ts';
import { lstat, openWithoutLinks } from '../system/files.ts';

export const MAX_FILE_BYTES = 1024 ** 3;
export const LINK = '120000';
export const EXECUTABLE = '100755';
const CHUNK_BYTES = 1024 ** 2;

interface OnDisk {
  path: string;
  file: string;
  /** A confined command could put a link in its way meanwhile, to make Pawl read what it may not. */
  isInUse?: boolean;
  /** Where it was listed as a plain file. */
  mode?: string;
}

/** What one path becomes: a file on disk, a stored blob, or nothing. */
export type Edit = OnDisk | { path: string; blob: { mode: string; id: string } | undefined };

/** The input for `git fast-import` that makes one snapshot, and prints its tree's id and its own. */
export function* importStream(ref: string, baseTree: string | undefined, edits: Edit[]): Iterable<string | Buffer> {
  const lines = [`commit ${ref}\nmark :1\ncommitter Pawl <pawl@localhost> 0 +0000\ndata 9\nSnapshot\n`];
  if (baseTree) lines.push(`M 040000 ${baseTree} ""\n`);
  // Removals come first: a folder may be giving way to a file of its name.
  for (const edit of edits) if ('blob' in edit && !edit.blob) lines.push(`D ${quote(edit.path)}\n`);
  for (const edit of edits) {
    if ('blob' in edit && edit.blob) lines.push(`M ${edit.blob.mode} ${edit.blob.id} ${quote(edit.path)}\n`);
    const read = 'file' in edit && readOut(edit);
    if (!read) continue;
    yield `${lines.splice(0).join('')}M ${read.mode} inline ${quote(edit.path)}\ndata ${read.size}\n`;
    yield* read.chunks;
  }
  yield `${lines.join('')}ls ""\n\nget-mark :1\ndone\n`;
}

export function fileMode({ mode }: fs.Stats): string {
  return mode & 0o100 ? EXECUTABLE : '100644';
}

function readOut(edit: OnDisk): { mode: string; size: number; chunks: Iterable<Buffer> } | undefined {
  const stat = lstat(edit.file);
  if (stat?.isSymbolicLink()) {
    const target = fs.readlinkSync(edit.file, 'buffer');
    return { mode: LINK, size: target.length, chunks: [target] };
  }
  if (!stat?.isFile()) return undefined;
  return { mode: fileMode(stat), size: stat.size, chunks: contents(edit, stat.size) };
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
