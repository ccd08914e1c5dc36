import fs from 'node:fs';
import path from 'node:path';
import { Script } from 'node:vm';

/** Where the build keeps what V8 made of a chunk. V8 itself would take that of a Node with other patches. */
export function compiledFile(dist: string, chunk: string): string {
  return path.join(dist, `node-${process.version}-${process.arch}`, `${chunk}.bin`);
}

/** A chunk as the function that Node would make of it. Without compiled code that fits, V8 compiles its text. */
export function scriptOf(dist: string, chunk: string): Script {
  const [filename, compiled] = [path.join(dist, 'chunks', chunk), compiledFile(dist, chunk)];
  const source = `(function (module, exports, require, __filename) {${fs.readFileSync(filename, 'utf8')}\n})`;
  return new Script(source, { filename, cachedData: fs.existsSync(compiled) ? fs.readFileSync(compiled) : undefined });
}
