import fs from 'node:fs';
import os from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { writeExactly } from '../../src/system/exact-folder.ts';

function folder() {
  const top = fs.mkdtempSync(`${os.tmpdir()}/pawl-test-`);
  onTestFinished(() => fs.rmSync(top, { recursive: true }));
  fs.writeFileSync(`${top}/neighbour`, '');
  return top;
}

test('writes what differs, removes the rest, and leaves what is right', () => {
  const dir = `${folder()}/dir`;
  writeExactly(dir, { 'a/same': '1', 'a/changed': '1', 'b/gone': '1' });
  fs.utimesSync(`${dir}/a/same`, 0, 0);
  writeExactly(dir, { 'a/same': '1', 'a/changed': '2', 'empty/': '' });
  expect(fs.readdirSync(dir, { recursive: true }).sort()).toEqual(['a', 'a/changed', 'a/same', 'empty']);
  expect([fs.readFileSync(`${dir}/a/changed`, 'utf8'), fs.statSync(`${dir}/a/same`).mtimeMs]).toEqual(['2', 0]);
});

test.runIf(process.platform === 'linux')('removes a file whose name is no UTF-8', () => {
  const dir = folder();
  fs.writeFileSync(Buffer.from([...Buffer.from(`${dir}/`), 0xff]), '');
  writeExactly(dir, { kept: '' });
  expect(fs.readdirSync(dir)).toEqual(['kept']);
});

test.each(['../x', 'a/../../x', '..', './x', '/x', 'a//x'])('refuses the path %s, and removes nothing', (file) => {
  const top = folder();
  expect(() => writeExactly(`${top}/dir`, { [file]: '' })).toThrow('no plain path');
  expect(fs.readdirSync(top)).toEqual(['neighbour']);
});
