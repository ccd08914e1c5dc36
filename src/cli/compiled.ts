import fs from 'node:fs';
import { Script } from 'node:vm';
import zlib from 'node:zlib';

const SUM_BYTES = 4;

/** Before V8 has warmed to it, `path.join` would be a twentieth of a short command. */
export function chunkFile(dist: string, chunk: string): string {
  return `${dist}/chunks/${chunk}`;
}

/** Where the build keeps what V8 made of a chunk. V8 itself would take that of a Node with other patches. */
export function compiledFile(dist: string, chunk: string): string {
  return `${dist}/node-${process.version}-${process.arch}/${chunk}.bin`;
}

/** A chunk as the function that Node would make of it. Without compiled code that fits, V8 compiles its text. */
export function scriptOf(dist: string, chunk: string): Script {
  const [filename, compiled] = [chunkFile(dist, chunk), compiledFile(dist, chunk)];
  const text = fs.readFileSync(filename);
  const saved = fs.existsSync(compiled) ? fs.readFileSync(compiled) : undefined;
  const code = saved?.subarray(SUM_BYTES);
  const fits = code && saved?.subarray(0, SUM_BYTES).equals(sumOf(text, code));
  const source = `(function (module, exports, require, __filename) {${text}\n})`;
  return new Script(source, { filename, cachedData: fits ? code : undefined });
}

/** What the compiled file of a chunk holds. */
export function sealed(dist: string, chunk: string, code: Buffer): Buffer {
  return Buffer.concat([sumOf(fs.readFileSync(chunkFile(dist, chunk)), code), code]);
}

/** V8 crashes on damaged code, and takes that of any text of the same length. Before Node 20.15, no code ever fits. */
function sumOf(text: Buffer, code: Buffer): Buffer {
  return Buffer.from(zlib.crc32 ? Uint32Array.of(zlib.crc32(code, zlib.crc32(text))).buffer : new ArrayBuffer(0));
}
