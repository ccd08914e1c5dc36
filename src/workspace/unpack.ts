import fs from 'node:fs';
import { promisify } from 'node:util';
import { DamagedStore } from '../system/git.ts';
import type { Blob, Store } from './store.ts';

/** A disk takes about as long to flush several files as one. macOS lets a process open 256. */
const FLUSHED_TOGETHER = 64;

/** A blob, and how to open the file that gets it. */
export interface Batch {
  blob: Blob;
  open(): number;
}

/** Writes blobs into files through one process, and holds none of them in memory. */
export async function unpack(store: Store, batches: Batch[]): Promise<void> {
  if (batches.length === 0) return;
  const input = batches.map(({ blob }) => `${blob.id}\n`).join('');
  const unflushed: number[] = [];
  const consume = async (chunks: AsyncIterable<Buffer>): Promise<void> => {
    const source = chunks[Symbol.asyncIterator]();
    let rest: Buffer = Buffer.alloc(0);
    // Empty only at the end.
    const take = async (most: number): Promise<Buffer> => {
      if (rest.length === 0) rest = (await source.next()).value ?? rest;
      const part = rest.subarray(0, most);
      rest = rest.subarray(part.length);
      return part;
    };
    const line = async (): Promise<string> => {
      const character = String(await take(1));
      return character === '' || character === '\n' ? '' : character + (await line());
    };
    for (const { blob, open } of batches) {
      const size = await line();
      if (!/^\d+$/.test(size)) throw new DamagedStore(store.dir, `${blob.id} is missing`);
      const handle = open();
      unflushed.push(handle);
      for (let left = Number(size); left > 0; ) {
        const part = await take(left);
        if (part.length === 0) throw new DamagedStore(store.dir, `${blob.id} is cut short`);
        fs.writeFileSync(handle, part);
        left -= part.length;
      }
      await line();
      if (unflushed.length === FLUSHED_TOGETHER) await flush(unflushed);
    }
    await flush(unflushed);
    await take(1);
  };
  try {
    await store.git(['cat-file', '--batch=%(objectsize)'], { input, consume });
  } finally {
    for (const handle of unflushed) fs.closeSync(handle);
  }
}

/** Flushes and closes these files, and empties the list. */
async function flush(handles: number[]): Promise<void> {
  const ends = await Promise.allSettled(handles.map((handle) => promisify(fs.fsync)(handle)));
  for (const end of ends) if (end.status === 'rejected') throw end.reason;
  for (const handle of handles.splice(0)) fs.closeSync(handle);
}
