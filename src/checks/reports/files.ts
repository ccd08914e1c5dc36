import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import type { ReportFormat } from '../../core/contract.ts';
import { messageOf } from '../../system/errors.ts';
import { entriesIn, isFile } from '../../system/files.ts';
import type { Site } from '../../system/site.ts';
import { type Batch, type Case, MAX_REPORT_BYTES, runError } from './cases.ts';
import { parseJest } from './jest.ts';
import { parseJunit } from './junit.ts';
import { parseMocha } from './mocha.ts';
import { parseTapText } from './tap.ts';

export interface ReportFile {
  file: string;
  name: string;
  /** It is missing or stale. */
  fault?: string;
}

const CLOCK_TICK_MS = 20;

const PARSERS: Record<ReportFormat, (text: string) => Case[] | Promise<Case[]>> = {
  junit: parseJunit,
  tap: parseTapText,
  jest: parseJest,
  vitest: parseJest,
  mocha: parseMocha,
};

/** Notes which report files exist now. The returned function reads those that were written since. */
export function watchFiles(format: ReportFormat, glob: string, site: Site): () => Promise<Batch[]> {
  const written = watchGlob(glob, site);
  return async () => {
    const batches: Batch[] = [];
    for (const { file, name, fault } of written()) {
      batches.push({ format, cases: fault ? [runError(name, fault)] : await readReport(format, file, name) });
    }
    return batches;
  };
}

/** Notes which files are at a glob now. The returned function lists those that are there then. */
export function watchGlob(glob: string, site: Site): () => ReportFile[] {
  const cwd = path.join(site.dir, site.cwd);
  const isFresh = freshSince(find(glob, cwd));
  const missing = { file: glob, name: glob, fault: `The report is missing: the command wrote no file at ${glob}.` };
  return () => {
    const reports = find(glob, cwd).map((file) => {
      const name = path.relative(cwd, file);
      const stale = `The report ${name} is stale: this run of the command did not write it.`;
      return { file, name, fault: isFresh(file) ? undefined : stale };
    });
    return reports.length > 0 ? reports : [missing];
  };
}

/** Notes these files as they are now. The returned function tells whether a file was written since. */
export function freshSince(files: string[]): (file: string) => boolean {
  const before = new Map(files.map((file) => [file, stamp(file)]));
  // File times move in ticks, and a rewrite within the same tick would look stale.
  if (before.size > 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, CLOCK_TICK_MS);
  return (file) => before.get(file) !== stamp(file);
}

/** A file that cannot be read gives one error, under `name`. */
export async function readReport(format: ReportFormat, file: string, name: string): Promise<Case[]> {
  try {
    return await PARSERS[format](reportText(file, MAX_REPORT_BYTES));
  } catch (error) {
    return [runError(name, `The report ${name} could not be read: ${messageOf(error)}`)];
  }
}

/** Throws for a file that is empty or too large. */
export function reportText(file: string, maxBytes: number): string {
  if (fs.statSync(file).size > maxBytes) throw new Error(`it is larger than ${maxBytes / 1024 ** 2} MB`);
  const bytes = fs.readFileSync(file);
  const text = new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
  if (text.trim() === '') throw new Error('it is empty');
  return text;
}

/** The regular files at or under a path, sorted. It follows no link below the top, and stays out of dependencies. */
export function walk(top: string, depth = Number.POSITIVE_INFINITY): string[] {
  if (isFile(top)) return [top];
  if (depth === 0) return [];
  return entriesIn(top)
    .filter((entry) => !entry.isSymbolicLink() && entry.name !== 'node_modules' && entry.name !== '.git')
    .flatMap((entry) => walk(path.join(top, entry.name), depth - 1))
    .sort();
}

export function find(pattern: string, cwd: string): string[] {
  const { base, glob } = picomatch.scan(pattern, { unescape: true });
  const top = path.resolve(cwd, base);
  if (!glob) return walk(top, 0);
  const matches = picomatch(glob, { dot: true });
  const depth = glob.includes('**') ? undefined : glob.split('/').length;
  return walk(top, depth).filter((file) => matches(path.relative(top, file)));
}

function stamp(file: string): string {
  const { ino, size, mtimeNs, ctimeNs } = fs.statSync(file, { bigint: true });
  return [ino, size, mtimeNs, ctimeNs].join();
}
