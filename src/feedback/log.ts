import fs from 'node:fs';
import path from 'node:path';
import { parseObject } from '../agents/json.ts';
import { realHome, writingIn } from '../storage/home.ts';
import { codeOf, PawlError } from '../system/errors.ts';
import { list, readText, writeAtomic } from '../system/files.ts';

/** Each kind of entry, and the label of its issue. */
export const LABELS = { bug: 'bug', feedback: 'feedback', idea: 'enhancement' };
export type Kind = keyof typeof LABELS;

export interface Entry {
  id: number;
  kind: Kind;
  text: string;
  at: string;
  /** The run whose failure this is. */
  run?: string;
  /** The address is null where Pawl did not make the issue itself. */
  filed?: { at: string; url: string | null };
}

export function isKind(word: unknown): word is Kind {
  return Object.hasOwn(LABELS, String(word));
}

/** An entry is a file of its own, so that loops can log at once, and the user can edit or remove one. */
export function addEntry(kind: Kind, text: string, run?: string): Entry {
  return writingIn(realHome(), () => append({ kind, text, at: new Date().toISOString(), run }));
}

function append(saved: Omit<Entry, 'id'>): Entry {
  fs.mkdirSync(folder(), { recursive: true, mode: 0o700 });
  for (let id = (ids().at(-1) ?? 0) + 1; ; id++) {
    try {
      fs.writeFileSync(fileOf(id), JSON.stringify(saved, null, 2), { flag: 'wx', flush: true });
      return { id, ...saved };
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
}

export function readLog(): { entries: Entry[]; unread: string[] } {
  const log = { entries: [] as Entry[], unread: [] as string[] };
  for (const id of ids()) {
    const saved = parseObject(readText(fileOf(id)) ?? '');
    if (isKind(saved?.kind) && typeof saved.text === 'string') log.entries.push({ ...saved, id } as Entry);
    else log.unread.push(fileOf(id));
  }
  return log;
}

export function openEntries(named: string[]): Entry[] {
  const { entries } = readLog();
  const hint = 'See those that are open: pawl feedback list';
  return [...new Set(named)].map((id) => {
    const entry = entries.find((one) => String(one.id) === id);
    if (!entry) throw new PawlError(`There is no entry ${id}.`, hint);
    if (entry.filed)
      throw new PawlError(`Entry ${id} is filed already: ${entry.filed.url ?? 'it was marked so'}`, hint);
    return entry;
  });
}

export function markFiled(entries: Entry[], url: string | null): void {
  const filed = { at: new Date().toISOString(), url };
  for (const { id, ...saved } of entries) {
    writingIn(realHome(), () => writeAtomic(fileOf(id), JSON.stringify({ ...saved, filed }, null, 2)));
  }
}

function ids(): number[] {
  const names = list(folder()).filter((name) => /^[1-9]\d{0,8}\.json$/.test(name));
  return names.map((name) => Number.parseInt(name, 10)).sort((a, b) => a - b);
}

function folder(): string {
  return path.join(realHome(), 'feedback');
}

function fileOf(id: number): string {
  return path.join(folder(), `${id}.json`);
}
