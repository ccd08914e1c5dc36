import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import { expect, test } from 'vitest';
import { compiledFile, scriptOf } from '../../src/cli/compiled.ts';
import { temporary } from '../support/folder.ts';

const DIST = path.resolve(import.meta.dirname, '../../dist');
const help = (dist) => execFileSync(process.execPath, [`${dist}/cli.js`, '--help'], { encoding: 'utf8' });

function copied() {
  const dist = temporary();
  fs.cpSync(DIST, dist, { recursive: true });
  return dist;
}

test('the command works with compiled code that is damaged or missing, as under another Node', () => {
  const dist = copied();
  const compiled = compiledFile(dist, 'main.js');
  const code = fs.readFileSync(compiled);
  for (const damaged of [code.fill(0, code.length >> 1), 'no code', '']) {
    fs.writeFileSync(compiled, damaged);
    expect(help(dist)).toContain('Usage: pawl');
  }
  fs.rmSync(path.dirname(compiled), { recursive: true });
  expect(help(dist)).toBe(help(DIST));
});

test('compiled code counts only for the very text that it was made from', () => {
  const dist = copied();
  expect(scriptOf(dist, 'main.js').cachedDataRejected).toBe(zlib.crc32 ? false : undefined);
  const main = path.join(dist, 'chunks/main.js');
  fs.writeFileSync(main, 'console.log("patched")'.padEnd(fs.readFileSync(main, 'utf8').length));
  expect(help(dist)).toBe('patched\n');
});
