import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Lines } from '../../../src/system/output.ts';

/** A message with these words passes on a crash, and names no cause. */
export const ENGINE_WORDS = /Cannot (read prop|convert|destructure)|is not (a function|iterable)|call stack/;
export const LIMITS = { signal: new AbortController().signal };

export const lines = (...texts) => `${texts.join('\n')}\n`;
export const jsonLines = (...values) => lines(...values.map((value) => JSON.stringify(value)));

export function saved(dir, name, text) {
  const file = path.join(dir, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return file;
}

/** Hands over a text as a pipe would, in chunks of `size` bytes. */
export function stream(text, onLine, size = 65_536) {
  const bytes = Buffer.from(text);
  const cutter = new Lines(onLine);
  for (let at = 0; at < bytes.length; at += size) cutter.add(bytes.subarray(at, at + size));
  cutter.end();
}

/** A site where every command prints `text`. */
export function printing(text, dir, size?) {
  async function run({ onLine }) {
    stream(text, (line) => onLine?.(line, 'stdout'), size);
    return { code: 0, output: String(Buffer.from(text)), ms: 1 };
  }
  return { dir, root: '/project', cwd: '', scratch: dir, env: {}, run };
}

/** A parser of a stream, whose `read` takes a chunk size. It must not matter where the chunks end. */
export function streamed(parser) {
  async function holds(result, text, dir) {
    await parser.holds(result, text, dir);
    assert.deepEqual(await parser.read(text, dir, 1 + (text.length % 7) + (text.length >> 9)), result);
  }
  return { ...parser, holds };
}

export function assertCount(value) {
  assert.ok(Number.isSafeInteger(value) && value >= 0, `${value} is no count`);
}

export function assertTexts(values) {
  for (const value of values) assert.equal(typeof value, 'string');
}

/** What goes into a journal comes back the same: it has no NaN or Infinity, and is not too deep to write. */
export function assertStorable(value) {
  JSON.stringify(value, (key, part) => {
    assert.ok(typeof part !== 'number' || Number.isFinite(part), `"${key}" is ${typeof part === 'number' && part}`);
    return part;
  });
}
