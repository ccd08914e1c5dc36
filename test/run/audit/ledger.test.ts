import { marked } from 'marked';
import { expect, test } from 'vitest';
import { long } from '../../support/needs.ts';
import { audited, claim, PORT, RETRIES, verdictsOf } from './sample.ts';

const flips = (run) => run.claims.filter(({ flipped }) => flipped).map(({ text }) => text);

long()('an upstream that moves flips exactly the rows that depend on it, until that is accepted', async () => {
  const { top, sh, audit, json } = audited();
  const commit = (text) => sh(`cd ${top}/up && echo '${text}' > api && git add -A && git commit -qm next`);
  sh(`git init -q ${top}/up`);
  commit('open close');
  const has = (word) => claim(`Upstream has ${word}`, `git -C ${top}/up show HEAD:api`, { missing: word });
  await audit([PORT, has('open'), has('close'), has('seek')], { pins: { up: `git -C ${top}/up rev-parse HEAD` } });
  expect(await json('audit', 'recheck')).toMatchObject({ code: 0, spend: { attempts: 3 } });

  commit('open seek');
  const later = await json('audit', 'recheck');
  expect([later.code, flips(later)]).toEqual([3, ['Upstream has close', 'Upstream has seek']]);
  expect(verdictsOf(later)).toEqual(['confirmed', 'confirmed', 'refuted', 'confirmed']);
  const { pins, now } = (await json('audit', 'export')).rows[2];
  expect([pins.up, now.pins.up]).toEqual(sh(`git -C ${top}/up rev-parse HEAD~ HEAD`).trim().split('\n'));
  expect(now.output).toBe('open seek\n');

  await json('audit', 'recheck', '--accept');
  expect((await json('audit', 'recheck')).code).toBe(0);
});

long()('a merge sorts rows by origin, and settles conflicts by probing again', async () => {
  const { audit, json, write } = audited();
  const both = claim('There is a config', 'test -f config.ini');
  const first = await audit([
    both,
    PORT,
    RETRIES,
    claim('Mine'),
    claim('Lazy', 'true'),
    claim('Split', 'grep -q port config.ini'),
  ]);
  write({ 'config.ini': 'port=8080\nretries=5\n' });
  const second = await audit([
    both,
    claim(PORT.text),
    RETRIES,
    claim('Yours'),
    claim('Lazy', 'grep -q lazy config.ini'),
    claim('Split', 'grep -q host config.ini'),
  ]);
  const merged = await json('audit', 'merge', first.run, second.run);
  expect(merged.claims.map(({ origin, verdict }) => `${origin} ${verdict}`)).toEqual([
    'both confirmed',
    'conflict confirmed',
    'conflict confirmed',
    'first hypothesis',
    'conflict refuted',
    'conflict does-not-fit',
    'second hypothesis',
  ]);
  expect(flips(await json('audit', 'recheck'))).toEqual([]);
  const ledger = await json('audit', 'export');
  const older = ledger.rows.map((row) => ({ ...row, isDisputed: undefined }));
  write({ '../older.json': JSON.stringify({ ...ledger, rows: older }) });
  expect(flips(await json('audit', 'recheck', '../older.json', '--yes'))).toEqual([]);
  const third = await audit([PORT], { verdicts: [{ holds: 'passes' }, 'refuted', 'cannot-establish', 'hypothesis'] });
  expect((await json('audit', 'merge', first.run, third.run)).error.message).toMatch(
    /first has: confirmed.*second: holds/,
  );
});

test('a stranger rechecks an exported ledger, after a yes', async () => {
  const mine = audited();
  await mine.audit([PORT, RETRIES]);
  const { json, write } = audited();
  write({
    '../ledger.json': `\ufeff${(await mine.pawl('audit', 'export', '--format', 'json')).stdout}`,
    'config.ini': 'port=1\n',
  });
  expect((await json('audit', 'recheck', '../ledger.json')).error.hint).toContain('--yes');
  expect(flips(await json('audit', 'recheck', '../ledger.json', '--yes'))).toEqual([PORT.text]);
  expect((await json('audit', 'recheck', 'README.md')).error.message).toContain('not JSON');
});

test('a formula stays text in CSV, and markup in Markdown', async () => {
  const { audit, pawl } = audited();
  await audit([claim('=1+1 | <img src=x> [a](b)', "printf '@SUM(1)\\n```\\n<script>'")]);
  expect((await pawl('audit', 'export', '--format', 'csv')).stdout).toMatch(/,'=1\+1 .*,"'@SUM/s);
  const html = marked.parse((await pawl('audit', 'export')).stdout);
  expect(html).toContain('<td>=1+1 | &lt;img src=x&gt; [a](b)</td>');
  expect(html).not.toMatch(/<(img|script|a )/);
});
