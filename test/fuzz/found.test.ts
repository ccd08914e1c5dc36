// Texts that once broke a parser. A short fuzz run may not meet them again.
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { unpack } from '../../src/bundles/unpack.ts';
import { temporary } from '../support/folder.ts';
import { bundleOf } from './parsers/records.ts';
import { PARSERS } from './parsers.ts';
import { assertSound } from './sound.ts';

const DEEP = `${'['.repeat(10_000)}${']'.repeat(10_000)}`;

/** Each is the parser's first sample, with one part in place of another. */
test.each([
  ["jest's JSON", '"/project/a.js"', '5'],
  ["jest's JSON", '"adds","status":"passed"', '"adds","status":"toString"'],
  ["jest's JSON", '["sums"]', 'null'],
  ["mocha's JSON", '"adds"', '[]'],
  ["a hook's log", '"sums"', '0'],
  ["a hook's log", '{"end":true}', '{"crash":{"toString":0}}'],
  ['diagnostics in JSON', '[{"status":"rejected"}]', '"no"'],
  ["a command agent's output", '"send"', DEEP],
  ["OpenCode's events", '"input":10,"output":5', '"input":1e308,"output":1e308'],
  ["a maker's actions", '"send"', '{"toString":0}'],
  ['a loop file', 'not: ', `${'{"a":'.repeat(8000)}0${'}'.repeat(8000)}`],
  ['a loop file', 'guards', `${'- '.repeat(20_000)}0\nguards`],
  ['a package.json', '"pnpm@9"', '{"toString":0}'],
  ["a bundle's manifest", '"format":1', '"format":{"toString":0}'],
  ['flags', '1h30m', `${'9'.repeat(400)}h`],
  ['a shell script', 'hook', '\0'],
  ["discovery's output", '"é"', DEEP],
  ['a journal that another program chained', '{', '{{'],
])('%s survives a change to %s', async (name, part, other) => {
  const parser = PARSERS[name];
  const [sample] = parser.samples;
  expect(sample).toContain(part);
  await assertSound(parser, sample.replace(part, other), temporary());
});

test('a bundle is read to its end when that comes long after its last file', async () => {
  const files = { 'manifest.json': PARSERS["a bundle's manifest"].samples[0] };
  // Empty gzip members take time to read, and unpack to nothing.
  const late = Buffer.concat([bundleOf(files), ...Array(100_000).fill(gzipSync(''))]);
  const dir = temporary({ 'run.pawl': late });
  expect(await unpack(path.join(dir, 'run.pawl'), temporary())).toMatchObject({ format: 1 });
});
