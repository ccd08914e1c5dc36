import fs from 'node:fs';
import path from 'node:path';
import type { Draft } from '../core/contract.ts';
import { tried } from '../system/errors.ts';
import { lstat, pathsIn, readText, sha256, writeAtomic } from '../system/files.ts';
import { holder } from '../system/lock.ts';
import type { Project } from './home.ts';

/** So many bad ticks in a row are told. */
export const FAILING = 3;

/** A loop file, as its triggers know it. */
export interface TriggerTarget {
  file: string;
  /** What to type for it. */
  loop: string;
  /** Unique on this machine, and safe in any file's name. */
  key: string;
  /** Its record, locks and log. */
  folder: string;
}

/** What the ticks of one loop leave for each other and for `status`. Progress is in the runs' journals alone. */
export interface TickRecord {
  loop?: string;
  /** When the last tick ended, and how. */
  at?: number;
  result?: string;
  reason?: string;
  /** The run that it worked on, which holds the work until that is applied. */
  run?: string;
  /** When a tick last found nothing to do. Runs before that say nothing of a failure after it. */
  greenAt?: number;
  /** While a scheduler or `serve` is to tick by the clock: when next, and from when that counts as missed. */
  due?: { at: number; missedAt: number };
  /** The time of a tick that did not come, until the next comes on time. */
  missed?: number;
  failures?: number;
  /** A run that a signal or an error has stopped, and not its user. */
  cut?: string;
  isWorking?: boolean;
  /** The flips of an audit that have been told. */
  flips?: string[];
  /** Kept for when the loop file can no longer be read. */
  notify?: { command: string; dir: string };
}

export interface TickStatus {
  loop: string;
  working: boolean;
  last: { at: string; result: string; reason: string; run: string | null } | null;
  due: string | null;
  missed: string | null;
  failures: number;
}

export function targetOf(project: Project, file: string): TriggerTarget {
  const relative = path.relative(project.root, file);
  const name = relative.match(/^\.(?:claude|agents)\/skills\/([^/]+)\/loop\.ya?ml$/)?.[1];
  const slug = (name ?? path.parse(file).name).replace(/[^A-Za-z\d]+/g, '-').slice(0, 30);
  const real = fs.existsSync(file) ? fs.realpathSync(file) : file;
  const key = `pawl-${slug}-${sha256(`${project.root}\0${real}`).slice(0, 8)}`;
  const loop = name ?? (relative.startsWith('../') ? file : relative);
  return { file, loop, key, folder: path.join(project.folder, 'ticks', key) };
}

export function targetFolders(project: Project): string[] {
  return pathsIn(project.folder, 'ticks');
}

export function readRecord(folder: string): TickRecord {
  return { ...tried(() => JSON.parse(readText(path.join(folder, 'record.json')) ?? '{}')) };
}

export function amendRecord({ folder, loop }: Pick<TriggerTarget, 'folder' | 'loop'>, change: TickRecord): void {
  const record = readRecord(folder);
  const text = JSON.stringify({ ...record, loop, ...change });
  if (text !== JSON.stringify(record)) writeAtomic(path.join(folder, 'record.json'), text);
}

export function keepNotify(target: TriggerTarget, { notify, dir }: Draft): void {
  amendRecord(target, { notify: notify ? { command: notify, dir } : undefined });
}

/** It is there from a request until the tick begins. */
export function askedFile({ folder }: TriggerTarget): string {
  return path.join(folder, 'asked');
}

export function askForTick(target: TriggerTarget): void {
  fs.mkdirSync(target.folder, { recursive: true });
  fs.writeFileSync(askedFile(target), '');
}

/** A tick was due, asked for or put off, and has not been done to its end. */
export function isOwed(target: TriggerTarget): boolean {
  const { due, isWorking, result } = readRecord(target.folder);
  return Boolean(isWorking || result === 'busy' || lstat(askedFile(target)) || (due && due.at <= Date.now()));
}

export function overdue({ due }: TickRecord): number | undefined {
  return due && Date.now() > due.missedAt ? due.at : undefined;
}

export function tickStatuses(project: Project): TickStatus[] {
  return targetFolders(project).flatMap((folder) => {
    const record = readRecord(folder);
    const { loop, at, result = '', reason = '', run = null, due, failures = 0 } = record;
    if (!loop || !(at || due)) return [];
    const working = holder(path.join(folder, 'lock')) !== undefined;
    const missed = (working ? undefined : overdue(record)) ?? record.missed;
    const last = at ? { at: instant(at), result, reason, run } : null;
    return {
      loop,
      working,
      last,
      due: due ? instant(due.at) : null,
      missed: missed ? instant(missed) : null,
      failures,
    };
  });
}

export function instant(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+/, '');
}
