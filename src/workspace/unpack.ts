import fs from 'node:fs';
import { DamagedStore } from '../system/git.ts';
import type { Blob, Store } from './store.ts';

/** A blob, and how to open the file that gets it. */
export interface Batch {
  blob: Blob;
  open(): number;
}

/** Writes blobs into files through one process, and holds none of them in memory. */
export async function unpack(store: Store, batches: Batch[]): Promise<void> {
  if (batches.length === 0) return;
  const input = batches.map(({ blob }) => `${blob.id}\n`).join('');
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
      try {
        for (let left = Number(size); left > 0; ) {
          const part = await take(left);
          if (part.length === 0) throw new DamagedStore(store.dir, `${blob.id} is cut short`);
          fs.writeFileSync(handle, part);
          left -= part.length;
        }
        fs.fsyncSync(handle);
      } finally {
        fs.closeSync(handle);
      }
      await line();
    }
    await take(1);
  };
  await store.git(['cat-file', '--batch=%(objectsize)'], { input, consume });
}
