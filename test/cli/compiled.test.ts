import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { compiledFile } from '../../src/cli/compiled.ts';
import { temporary } from '../support/folder.ts';

const DIST = path.resolve(import.meta.dirname, '../../dist');
const help = (dist) => execFileSync(process.execPath, [`${dist}/cli.js`, '--help'], { encoding: 'utf8' });

test('the command works with compiled code that is damaged or missing, as under another Node', () => {
  const dist = temporary();
  fs.cpSync(DIST, dist, { recursive: true });
  const compiled = compiledFile(dist, 'main.js');
  fs.mkdirSync(path.dirname(compiled), { recursive: true });
  fs.writeFileSync(compiled, 'no code');
  expect(help(dist)).toContain('Usage: pawl');
  fs.rmSync(path.dirname(compiled), { recursive: true });
  expect(help(dist)).toBe(help(DIST));
});
