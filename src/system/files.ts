import { hash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { childProcess } from './builtins.ts';
import { codeOf, succeeds, tried } from './errors.ts';

const SCANT_BYTES = 1024 ** 2;
const SCANT_INODES = 100;

/** Of macOS, which Node does not name. */
const O_NOFOLLOW_ANY = 0x2000_0000;

export function sha256(content: string | Buffer): string {
  return hash('sha256', content);
}

/** Puts a new file in the place of any other, whole or not at all. Without `flush`, a power cut may tear it. */
export function replaceFile(file: string, content: string | Buffer, mode?: number, flush = true): void {
  const draft = path.join(path.dirname(file), `.${randomUUID()}`);
  try {
    fs.writeFileSync(draft, content, { mode, flag: 'wx', flush });
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** Writes a file whole or not at all, and durably. */
export function writeAtomic(file: string, content: string): void {
  const folder = path.dirname(file);
  fs.mkdirSync(folder, { recursive: true });
  replaceFile(file, content);
  const handle = fs.openSync(folder, 'r');
  fs.fsyncSync(handle);
  fs.closeSync(handle);
}

/** A file's text, without a byte order mark. Undefined where there is no such file. */
export function readText(file: string): string | undefined {
  return unlessMissing(() => new TextDecoder().decode(fs.readFileSync(file)));
}

export function lstat(file: string): fs.Stats | undefined {
  return unlessMissing(() => fs.lstatSync(file));
}

/** Opens a file for reading, and fails if any part of its path is a link at that very moment. */
export function openWithoutLinks(file: string): number {
  const { O_NOFOLLOW, O_NONBLOCK } = fs.constants;
  const isMac = process.platform === 'darwin';
  const handle = fs.openSync(file, O_NONBLOCK | (isMac ? O_NOFOLLOW_ANY : O_NOFOLLOW));
  if (isMac || fs.readlinkSync(`/proc/self/fd/${handle}`) === file) return handle;
  fs.closeSync(handle);
  throw new Error('a file was moved while it was read');
}

export function list(folder: string): string[] {
  return unlessMissing(() => fs.readdirSync(folder)) ?? [];
}

export function pathsIn(...names: string[]): string[] {
  return list(path.join(...names)).map((name) => path.join(...names, name));
}

/** None for a folder that cannot be read. */
export function entriesIn(folder: string): fs.Dirent[] {
  return tried(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** It follows links. */
export function isFile(file: string): boolean {
  return tried(() => fs.statSync(file).isFile()) === true;
}

export function real(file: string | undefined): string | undefined {
  // It may have just gone, or be a pipe that has no path.
  return file && fs.existsSync(file) ? tried(() => fs.realpathSync.native(file)) : undefined;
}

/** The file that a program's name stands for. */
export function which(program: string, searchPath = ''): string | undefined {
  return searchPath
    .split(':')
    .map((folder) => path.join(folder, program))
    .find(isFile);
}

function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    // The last is Node's word for a NUL in a path.
    const missing = ['ENOENT', 'ENOTDIR', 'EISDIR', 'ELOOP', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'];
    if (missing.includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

/** Removes a file or folder, even one that a command made read-only. */
export function remove(target: string): void {
  if (!lstat(target)) return;
  try {
    fs.rmSync(target, { recursive: true, force: true });
  } catch {
    childProcess().execFileSync('chmod', ['-R', 'u+rwX', target], { stdio: 'ignore' });
    fs.rmSync(target, { recursive: true, force: true });
  }
}

/** Some file systems have no hard links. */
export function linkOrCopy(source: string, target: string): void {
  if (!succeeds(() => fs.linkSync(source, target))) fs.copyFileSync(source, target, fs.constants.COPYFILE_EXCL);
}

/** Some file systems report no size, or no count of inodes. */
export function isNearlyFull(folder: string): boolean {
  const { blocks, bavail, bsize, files, ffree } = fs.statfsSync(folder);
  return (blocks > 0 && bavail * bsize < SCANT_BYTES) || (files > 0 && ffree < SCANT_INODES);
}

export function emptyFolder(folder: string): void {
  remove(folder);
  fs.mkdirSync(folder, { recursive: true });
}

/** Removes a file, and the folders that it leaves empty. */
export function removeAndPrune(root: string, file: string): void {
  remove(path.join(root, file));
  prune(root, file);
}

/** Removes the empty folders above a file, up to one that is `kept`. */
export function prune(root: string, file: string, kept?: Set<string>): void {
  try {
    for (const folder of foldersAbove(root, file).reverse()) {
      if (kept?.has(folder)) return;
      fs.rmdirSync(path.join(root, folder));
    }
  } catch {
    // The folder holds something else.
  }
}

/** The folders above a file that exist, outermost first. It follows no link. */
export function foldersAbove(root: string, file: string): string[] {
  const all = parents(file);
  const end = all.findIndex((folder) => !lstat(path.join(root, folder))?.isDirectory());
  return end < 0 ? all : all.slice(0, end);
}

/** `a` and `a/b` for `a/b/c`. */
export function parents(file: string): string[] {
  const names = file.split('/');
  return names.slice(1).map((_, i) => names.slice(0, i + 1).join('/'));
}

/** Whether `inner` is `outer` or lies below it. */
export function isWithin(outer: string, inner: string): boolean {
  return inner === outer || inner.startsWith(outer.endsWith('/') ? outer : `${outer}/`);
}

export function outermost(paths: string[]): string[] {
  return [...new Set(paths)].filter((one) => !paths.some((other) => other !== one && isWithin(other, one)));
}

/** Where a file of the folder `from` lies in its copy `to`. Any other stays as it is. */
export function rebased(file: string, from: string, to: string): string {
  return isWithin(from, file) ? path.join(to, path.relative(from, file)) : file;
}
