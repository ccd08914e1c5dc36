import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isTooDeep, MAX_DEPTH } from '../../agents/json.ts';
import type { Contract } from '../../core/contract.ts';
import { isFinished } from '../../core/list/fold.ts';
import type { Item } from '../../core/list/item.ts';
import type { List, ListItem } from '../../core/state.ts';
import { clip, grouped } from '../../core/words.ts';
import { MAX_ITEM_BYTES, MAX_ITEMS, MAX_LIST_BYTES } from '../../loop-file/limits.ts';
import type { Project } from '../../storage/home.ts';
import { journalFile } from '../../storage/journal.ts';
import { readRun, runFolder, runsOf } from '../../storage/runs.ts';
import { PawlError, tried } from '../../system/errors.ts';
import { runProcess, shell } from '../../system/process.ts';
import type { Hooks } from '../context.ts';
import { needsIn } from './readers/needs.ts';

const DISCOVER_MS = 10 * 60_000;
const SHAPE = 'It must print only objects such as {"id": "a"}: in one JSON array, or one a line as `jq -c` does.';

/** Runs the loop's `discover` command. A failure is an error, and never an empty list. */
export async function discoverItems(root: string, dir: string, command: string, hooks: Hooks): Promise<Item[]> {
  hooks.onActivity('discovering items');
  const chunks: Buffer[] = [];
  let bytes = 0;
  const full = new AbortController();
  const onChunk = (chunk: Buffer, stream: string): void => {
    if (stream === 'stderr') return;
    bytes += chunk.length;
    if (bytes > MAX_LIST_BYTES) full.abort();
    else chunks.push(chunk);
  };
  const signal = AbortSignal.any([hooks.signal, full.signal]);
  const job = { cwd: path.join(root, dir), env: process.env, timeoutMs: DISCOVER_MS, signal, onChunk };
  const { code, cut, output } = await runProcess({ argv: shell(command), ...job });
  hooks.signal.throwIfAborted();
  if (full.signal.aborted)
    throw new PawlError('"discover" printed more than the limit of 32 MB.', 'Have it print less.');
  if (code !== 0 || cut) {
    const what = cut ? 'did not end within 10m' : `exited with ${code}`;
    throw new PawlError(
      `"discover" ${what}: ${clip(output.slice(-400), 400)}`,
      'Mend it. With nothing to do, it exits with 0.',
    );
  }
  return itemsIn(new TextDecoder().decode(Buffer.concat(chunks)));
}

export function itemsIn(text: string): Item[] {
  const ids = new Set<string>();
  const items = Array.from(valuesIn(text), (value, i) => {
    if (i === MAX_ITEMS) {
      throw new PawlError(
        `"discover" printed more than the limit of ${grouped(MAX_ITEMS)} items.`,
        'Have it print fewer.',
      );
    }
    if (isTooDeep(value))
      throw new PawlError(`Item ${i + 1} is nested deeper than the limit of ${MAX_DEPTH} levels.`, 'Print it flatter.');
    const json = JSON.stringify(value);
    const { id: lower, ID, Id } = Object(value);
    const given = lower ?? ID ?? Id;
    if (typeof given === 'number' && Math.abs(given) > Number.MAX_SAFE_INTEGER)
      throw new PawlError(`The id of item ${i + 1} is too large a number to keep exactly.`, 'Print it as a string.');
    const id = typeof given === 'string' || typeof given === 'number' ? String(given) : '';
    if (!id.trim()) throw new PawlError(`Item ${i + 1} of "discover" has no "id": ${clip(json, 200)}`, SHAPE);
    if (ids.has(id)) throw new PawlError(`"discover" printed the id ${clip(id, 80)} twice.`, 'Give each item its own.');
    if (Buffer.byteLength(json) > MAX_ITEM_BYTES) {
      throw new PawlError(`Item ${clip(id, 80)} is larger than the limit of 120 KB.`, 'Print a pointer to its text.');
    }
    ids.add(id);
    return { id, json, needs: needsIn(Object(value)) };
  });
  // A dependency that the command does not print is not open.
  return items.map(({ needs, ...item }) => {
    const open = [...new Set(needs)].filter((id) => id !== item.id && ids.has(id));
    return open.length > 0 ? { ...item, needs: open } : item;
  });
}

/** One at a time, so that the first fault ends the reading. */
function* valuesIn(text: string): Iterable<unknown> {
  const whole = parsed(text);
  if (whole !== undefined) return yield* [whole].flat();
  for (const [line] of text.matchAll(/\S[^\n]*/g)) yield* [parsed(line.trim()) ?? line].flat();
}

function parsed(text: string): unknown {
  return tried(() => JSON.parse(text));
}

/** Leaves out what an earlier run of the same loop file has done, unless the item changed, and what waits there. */
export function sorted(
  found: Item[],
  project: Project,
  contract: Pick<Contract, 'file' | 'discover'>,
): Omit<List, 'runs'> {
  const done = new Map<string, string>();
  const waiting = new Map<string, string>();
  const lastTried = new Map<string, number>();
  // A plan's boxes are its own memory, and a later task needs the files of the earlier ones.
  const earlier = contract.file && found.some(({ task }) => !task) ? runsOf(project, contract.file) : [];
  for (const [n, { state, running }] of earlier.entries()) {
    for (const item of state.list?.items.filter(({ run }) => run) ?? []) {
      if (isFinished(item) && item.join) done.set(item.id, item.json);
      else if ((running && !item.result) || isOwed(item, project)) waiting.set(item.id, state.run);
      else if (item.result) lastTried.set(item.id, n + 1);
    }
  }
  const fresh = found.filter(({ id, json }) => !isDeepStrictEqual(parsed(done.get(id) ?? ''), parsed(json)));
  const held = fresh.flatMap(({ id }) => (waiting.has(id) ? { id, run: waiting.get(id) ?? '' } : []));
  const open = fresh.filter(({ id }) => !waiting.has(id));
  const items = firstOf(open, contract.discover?.maxItems ?? Infinity, lastTried);
  return { items, skipped: found.length - fresh.length, held, left: open.length - items.length };
}

/** Neither items that fail every time nor a plan's headings may fill `max-items`, or the rest would never get a turn. */
function firstOf(open: Item[], most: number, lastTried: Map<string, number>): Item[] {
  if (open.length <= most) return open;
  const queue = open.toSorted((a, b) => (lastTried.get(a.id) ?? 0) - (lastTried.get(b.id) ?? 0));
  const last = queue.filter(({ task }) => !task?.hasParts)[most - 1];
  const taken = new Set(last ? queue.slice(0, queue.indexOf(last) + 1) : queue);
  return open.filter((item) => taken.has(item));
}

/** A new run would ask a human again, or repeat an action that this one may have carried out. */
function isOwed({ run = '', result, isReopened }: ListItem, project: Project): boolean {
  if (result) return result.gates.length > 0;
  if (!fs.existsSync(journalFile(runFolder(project, run)))) return false;
  const { answers, attempts } = readRun(project, run).state;
  return isReopened || answers.length > 0 || attempts?.some(({ proposals }) => proposals?.length) === true;
}
