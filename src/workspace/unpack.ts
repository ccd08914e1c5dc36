import fs from 'node:fs';
import { DamagedStore } from '../system/git.ts';
import type { Blob, Store } from './store.ts';

/** A blob, and how to open the file that gets it. */
export interface Parcel {
  blob: Blob;
  open(): number;
}

/** Writes blobs into files through one process, and holds none of them in memory. */
export async function unpack(store: Store, parcels: Parcel[]): Promise<void> {
  if (parcels.length === 0) return;
  const input = parcels.map(({ blob }) => `${blob.id}\n`).join('');
  const consume = async (chunks: AsyncIterable<Buffer>): Promise<void> => {
    const output = new Reader(chunks);
    for (const { blob, open } of parcels) {
      const size = await output.line();
      if (!/^\d+$/.test(size)) throw new DamagedStore(store.dir, `${blob.id} is missing`);
      const handle = open();
      try {
        for (let left = Number(size); left > 0; ) {
          const part = await output.take(left);
          if (part.length === 0) throw new DamagedStore(store.dir, `${blob.id} is cut short`);
          fs.writeFileSync(handle, part);
          left -= part.length;
        }
        fs.fsyncSync(handle);
      } finally {
        fs.closeSync(handle);
      }
      await output.line();
    }
    await output.take(1);
  };
  await store.git(['cat-file', '--batch=%(objectsize)'], { input, consume });
}

class Reader {
  private readonly chunks: AsyncIterator<Buffer>;
  private rest: Buffer = Buffer.alloc(0);

  constructor(chunks: AsyncIterable<Buffer>) {
    this.chunks = chunks[Symbol.asyncIterator]();
  }

  /** Empty only at the end. */
  async take(most: number): Promise<Buffer> {
    if (this.rest.length === 0) this.rest = (await this.chunks.next()).value ?? this.rest;
    const part = this.rest.subarray(0, most);
    this.rest = this.rest.subarray(part.length);
    return part;
  }

  async line(): Promise<string> {
    let line = '';
    for (;;) {
      const character = String(await this.take(1));
      if (character === '' || character === '\n') return line;
      line += character;
    }
  }
}
