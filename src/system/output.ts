import { StringDecoder } from 'node:string_decoder';

const HEAD_BYTES = 256 * 1024;
const TAIL_BYTES = 768 * 1024;
const MAX_LINE = 8 * 1024 * 1024;

/** The start and the end of a stream, in constant memory however long it runs. */
export class Excerpt {
  bytes = 0;
  private readonly head = Buffer.allocUnsafe(HEAD_BYTES);
  private readonly ring = Buffer.allocUnsafe(TAIL_BYTES);

  add(chunk: Buffer): void {
    for (let done = 0; done < chunk.length; ) {
      const copied =
        this.bytes < HEAD_BYTES
          ? chunk.copy(this.head, this.bytes, done)
          : chunk.copy(this.ring, (this.bytes - HEAD_BYTES) % TAIL_BYTES, done);
      done += copied;
      this.bytes += copied;
    }
  }

  text(): string {
    const head = this.head.subarray(0, Math.min(this.bytes, HEAD_BYTES));
    const rest = this.bytes - head.length;
    if (rest <= TAIL_BYTES) return Buffer.concat([head, this.ring.subarray(0, rest)]).toString();
    const seam = rest % TAIL_BYTES;
    const tail = Buffer.concat([this.ring.subarray(seam), this.ring.subarray(0, seam)]);
    return `${head}\n[${rest - TAIL_BYTES} bytes left out]\n${tail}`;
  }
}

/** Cuts a stream into lines. Unlike `readline`, it stops collecting a line that never ends. */
export class Lines {
  private readonly decoder = new StringDecoder();
  private open = '';

  constructor(private readonly onLine: (line: string) => void) {}

  add(chunk: Buffer): void {
    const pieces = this.decoder.write(chunk).split('\n');
    pieces.forEach((piece, i) => {
      if (this.open.length < MAX_LINE) this.open += piece;
      if (i < pieces.length - 1) this.flush();
    });
  }

  end(): void {
    this.open += this.decoder.end();
    if (this.open) this.flush();
  }

  private flush(): void {
    this.onLine(this.open.endsWith('\r') ? this.open.slice(0, -1) : this.open);
    this.open = '';
  }
}
