import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { parents, remove } from '../system/files.ts';
import { LINK, quote } from './import.ts';
import type { Difference, Store } from './store.ts';
import { unpack } from './unpack.ts';

/** Git takes about 100 bytes of memory for each line that it compares. A longer text is compared here. */
const MAX_LINES = 2_000_000;
const CONTEXT = 3;
const CHUNK_BYTES = 64 * 1024;
/** As far as git looks for the NUL that makes a file binary. */
const SNIFFED_BYTES = 8000;

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/** One side of a change, in a passing file. */
interface Text {
  file: string;
  lines: number;
}

/** Hands `write` a whole patch that git can apply, part by part as it comes. */
export async function streamPatch(
  store: Store,
  from: Snapshot,
  to: Snapshot,
  write: (chunks: Chunks) => Promise<void>,
): Promise<void> {
  const large = await largeChanges(store, await store.diff(from, to));
  const folder = large.length > 0 ? fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-diff-')) : undefined;
  try {
    const long: [Difference, Text, Text][] = [];
    for (const [i, change] of large.entries()) {
      const [old, now] = await textsOf(store, change, `${folder}/${i}`);
      if (old && now && old.lines + now.lines > MAX_LINES) long.push([change, old, now]);
    }
    const others = long.map(([change]) => `:(exclude,literal)${change.path}`);
    await store.git(['diff-tree', '-r', '-p', '-M', '--binary', from, to, '--', ...others], { consume: write });
    for (const one of long) await write(inChunks(patchOf(...one)));
  } finally {
    if (folder) remove(folder);
  }
}

/** Those that have the bytes for too many lines. Git compares nothing where a file only moves. */
async function largeChanges(store: Store, changes: Difference[]): Promise<Difference[]> {
  const ids = changes.flatMap(({ before, after }) => [before?.id, after?.id]).filter((id) => id !== undefined);
  const listed = await store.git(['cat-file', '--batch-check=%(objectsize)'], { input: `${ids.join('\n')}\n` });
  const sizes = String(listed).split('\n');
  const bytes = new Map(ids.map((id, i) => [id, Number(sizes[i])]));
  const added = new Set(changes.map(({ before, after }) => !before && after?.id));
  const deleted = new Set(changes.map(({ before, after }) => !after && before?.id));
  // Git cannot be told to leave out a file and not the folder that takes its place.
  const folders = new Set(changes.flatMap((change) => parents(change.path)));
  return changes.filter(({ path: file, before, after }) => {
    const [old, now] = [before?.id ?? '', after?.id ?? ''];
    const isSame = old === now || (!now && added.has(old)) || (!old && deleted.has(now));
    if (isSame || folders.has(file) || before?.mode === LINK || after?.mode === LINK) return false;
    return (bytes.get(old) ?? 0) + (bytes.get(now) ?? 0) > MAX_LINES;
  });
}

/** Both sides, of which a missing one is empty. None if either is binary. */
async function textsOf(store: Store, { before, after }: Difference, stem: string): Promise<Text[]> {
  const texts: Text[] = [];
  for (const [side, blob] of [before, after].entries()) {
    const file = `${stem}.${side}`;
    fs.writeFileSync(file, '');
    if (blob) await unpack(store, [{ blob, open: () => fs.openSync(file, 'w') }]);
    const [start = ''] = chunksOf(file);
    if (start.slice(0, SNIFFED_BYTES).includes('\0')) return [];
    let lines = 0;
    for (const _ of linesOf(file)) lines++;
    texts.push({ file, lines });
  }
  return texts;
}

/** One hunk, from the first line that differs to the last. */
function* patchOf({ path: name, before, after }: Difference, old: Text, now: Text): Iterable<string> {
  const [a, b] = [`a/${name}`, `b/${name}`].map((one) =>
    Buffer.from(/["\\\s]/.test(one) ? quote(one) : one).toString('latin1'),
  );
  yield `diff --git ${a} ${b}\n`;
  if (!before || !after) yield `${before ? 'deleted' : 'new'} file mode ${(before ?? after)?.mode}\n`;
  else if (before.mode !== after.mode) yield `old mode ${before.mode}\nnew mode ${after.mode}\n`;
  yield `--- ${before ? a : '/dev/null'}\n+++ ${after ? b : '/dev/null'}\n`;

  const shorter = Math.min(old.lines, now.lines);
  const [head = shorter] = mismatches(linesOf(old.file), linesOf(now.file));
  let tail = shorter - head;
  const ends = [linesOf(old.file, old.lines - tail), linesOf(now.file, now.lines - tail)] as const;
  for (const at of mismatches(...ends)) tail = shorter - head - at - 1;

  const start = Math.max(0, head - CONTEXT);
  const trailing = Math.min(tail, CONTEXT);
  const range = ({ lines }: Text): string => `${lines > 0 ? start + 1 : 0},${lines - tail + trailing - start}`;
  yield `@@ -${range(old)} +${range(now)} @@\n`;
  yield* marked(' ', linesOf(old.file, start, head));
  yield* marked('-', linesOf(old.file, head, old.lines - tail));
  yield* marked('+', linesOf(now.file, head, now.lines - tail));
  yield* marked(' ', linesOf(old.file, old.lines - tail, old.lines - tail + trailing));
}

/** Where two texts differ, as far as both go. */
function* mismatches(one: Generator<string>, other: Generator<string>): Iterable<number> {
  try {
    let at = 0;
    for (const line of one) {
      const { value, done } = other.next();
      if (done) return;
      if (line !== value) yield at;
      at++;
    }
  } finally {
    other.return(undefined);
  }
}

function* marked(sign: string, lines: Iterable<string>): Iterable<string> {
  for (const line of lines) yield line.endsWith('\n') ? sign + line : `${sign}${line}\n\\ No newline at end of file\n`;
}

/** Each with its end. */
function* linesOf(file: string, from = 0, to = Infinity): Generator<string> {
  let [rest, n] = ['', 0];
  for (const chunk of from < to ? chunksOf(file) : []) {
    let start = 0;
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', start)) {
      if (n >= from) yield rest + chunk.slice(start, end + 1);
      if (++n >= to) return;
      rest = '';
      start = end + 1;
    }
    rest += chunk.slice(start);
  }
  if (rest && n >= from) yield rest;
}

/** Latin-1 keeps every byte. */
function* chunksOf(file: string): Iterable<string> {
  const handle = fs.openSync(file, 'r');
  try {
    const buffer = Buffer.alloc(CHUNK_BYTES);
    for (let read = fs.readSync(handle, buffer); read > 0; read = fs.readSync(handle, buffer)) {
      yield buffer.toString('latin1', 0, read);
    }
  } finally {
    fs.closeSync(handle);
  }
}

function* inChunks(parts: Iterable<string>): Iterable<Buffer> {
  let text = '';
  for (const part of parts) {
    text += part;
    if (text.length < CHUNK_BYTES) continue;
    yield Buffer.from(text, 'latin1');
    text = '';
  }
  yield Buffer.from(text, 'latin1');
}
