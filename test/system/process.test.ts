import { expect, test } from 'vitest';
import { Excerpt, Lines } from '../../src/system/output.ts';
import { shell } from '../../src/system/process.ts';
import { site } from '../support/folder.ts';
import { needs } from '../support/needs.ts';
import { isAlive, until } from './alive.ts';

const run = (command, job = {}) => site().run({ argv: shell(command), ...job });

test('gives exit codes as a shell does', async () => {
  expect(await run('cat; exit 3', { input: 'é' })).toMatchObject({ code: 3, output: 'é', cut: undefined });
  expect((await run('kill -TERM $$')).code).toBe(143);
  expect((await site().run({ argv: ['no-such-program'] })).code).toBe(127);
});

test('lets a command ignore its input', async () => {
  expect((await run('true', { input: 'x'.repeat(5_000_000) })).code).toBe(0);
});

test('ends a hung command that ignores polite signals', async () => {
  expect(await run("trap '' INT TERM; sleep 600", { timeoutMs: 300 })).toMatchObject({ cut: 'time' });
});

test('ends a command on an abort', async () => {
  const stopper = new AbortController();
  const exit = await run('echo up; exec sleep 600', { signal: stopper.signal, onLine: () => stopper.abort() });
  expect(exit.cut).toBe('abort');
});

test('ends a command that prints for ever, and keeps an excerpt', async () => {
  const { cut, output } = await run('echo start; exec cat /dev/zero');
  expect(cut).toBe('output');
  expect(output.slice(0, 5)).toBe('start');
  expect(output.length).toBeLessThan(1_100_000);
});

test('ends what a command left in the background', async () => {
  const { output } = await run('sleep 600 & echo $!');
  expect(await until(() => !isAlive(output))).toBe(true);
});

needs('setsid')('ends a stray that left the process group', async () => {
  const { output } = await run("setsid sh -c 'echo $$ > pid; exec sleep 600' & until [ -s pid ]; do :; done; cat pid");
  expect(await until(() => !isAlive(output))).toBe(true);
});

needs('setsid')('ends a stray that is in the middle of an exec', async () => {
  for (let i = 0; i < 20; i++) {
    const stray = `setsid sh -c 'echo $$ > pid; exec ${'env '.repeat(200)}sleep 600'`;
    const { output } = await run(`rm -f pid; ${stray} & until [ -s pid ]; do :; done; cat pid`);
    expect(await until(() => !isAlive(output))).toBe(true);
  }
});

test('keeps the start and the end of a long stream', () => {
  const excerpt = new Excerpt();
  for (const text of ['first', ...Array(30).fill('x'.repeat(99_999)), 'last']) excerpt.add(Buffer.from(text));
  expect(excerpt.text().replace(/x+/g, 'x')).toMatch(/^firstx\n\[\d+ bytes left out\]\nxlast$/);
});

test('cuts lines across chunks, split characters and CRLF', () => {
  const seen = [];
  const lines = new Lines((line) => seen.push(line));
  for (const byte of Buffer.from('é😀\r\n\nlast')) lines.add(Buffer.of(byte));
  lines.end();
  expect(seen).toEqual(['é😀', '', 'last']);
});
