import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { MARK, SAMPLE, SUITE } from '../support/sample.ts';

const FIELDS = ['objective', 'done', 'scope', 'risk', 'capabilities', 'roles', 'evidence', 'loop', 'stop'];

test('the preview has its nine fields and the failures, calls no maker, and leaves no run', async () => {
  const p = project({ ...SAMPLE, '.gitignore': '.env\n', '.env': 'A=1' });
  const preview = await p.json('preview', p.loop({ ...SUITE, maker: { command: `touch '${p.top}/called'` } }));
  for (const field of FIELDS) expect(preview[field][0], field).toMatch(/\w/);
  expect(preview.evidence).toEqual(['tests: test by test (node:test)', expect.stringContaining('E1')]);
  expect(preview.baseline.join('\n')).toMatch(/1 of 3 tests[\s\S]*shouts\n.*trims[\s\S]*carry.*\.env/);
  expect(preview.weaknesses.join('\n')).not.toContain('Exit code only');
  expect(p.has('../called')).toBe(false);
  expect((await p.json('status')).error.message).toContain('no run yet');
});

test('each weakness of the loop is named', async () => {
  const p = project({});
  const loop = { ...MARK, not: 'Be rude', maker: { command: 'true' }, budget: { cost: 5, tokens: 100 } };
  const { stdout } = await p.pawl('preview', p.loop(loop));
  const expected = [
    'No sandbox',
    'No hidden tests',
    'Exit code only for "mark"',
    '"not" rule',
    'cost budget',
    'token budget',
  ];
  for (const weakness of expected) expect(stdout).toContain(weakness);
});

test('where a proof is the goal, the baseline says how the tests stand', async () => {
  const p = project(SAMPLE);
  const agent = { command: 'true' };
  const loop = { goal: 'Add a whisper', guards: SUITE.checks, prove: true, maker: agent, checker: agent };
  expect((await p.json('preview', p.loop(loop))).baseline[0]).toContain('1 of 3 tests pass; no proof yet');
});

test('the short preview of a plain loop is a few rows, and neither it nor the full one has a code', async () => {
  const p = project({});
  const loop = p.loop({ ...MARK, maker: { command: 'true' } });
  const [short, full] = [await p.pawl('preview', loop), await p.pawl('preview', loop, '--full')];
  const labels = ({ stdout }) => stdout.match(/^\S.{13}/gm).map((label) => label.trim());
  expect(labels(short)).toEqual(['Goal', 'Done when', 'Now', 'Work', 'Cost', 'Warnings']);
  expect(short.stdout).toMatch(/^Cost +At most 10 attempts, with no cap on time or money\.$/m);
  expect(labels(full).map((label) => label.toLowerCase())).toEqual([...FIELDS, 'baseline', 'weaknesses']);
  expect(short.stdout + full.stdout).not.toMatch(/\b[TAIE][0-3]\b/);
  expect(JSON.stringify(await p.json('preview', loop))).toMatch(/T1.*A0.*I0.*E1.*E2/);
});

test('the short preview has every weakness and failure, and all that a loop opens or does unasked', async () => {
  const p = project({ ...SAMPLE, '.gitignore': '.env\n', '.env': 'A=1' }, { variables: { SHOP_TOKEN: 'made-up' } });
  const loop = p.loop({
    ...SUITE,
    guards: { site: { run: 'true', live: true } },
    carry: ['.env', '$SHOP_TOKEN'],
    scope: { protect: ['!package.json'] },
    actions: { announce: { run: 'true', gate: false } },
    uses: { tracker: { probe: 'false', fallback: 'Read issues.json' } },
    risk: 'T3',
    maker: { command: 'true' },
    checker: { command: 'true' },
  });
  const { weaknesses, baseline } = await p.json('preview', loop);
  const { stdout } = await p.pawl('preview', loop);
  const opened = ['given .env, $SHOP_TOKEN', 'unasked: package.json', 'run unasked: announce', 'credentials: site'];
  const special = weaknesses.map((line) => line.replace(/^(No hidden tests).*/, '$1'));
  for (const line of [...special, ...baseline.slice(1), ...opened, 'probe fails', 'you approve it'])
    expect(stdout).toContain(line);
});

test('an ordinary one-liner takes eight lines of 80 columns', async () => {
  const p = project({
    'package.json': '{ "scripts": { "test": "node --test" } }',
    'a.test.js': "require('node:test')('adds', () => {});",
  });
  const { stdout } = await p.pawl(
    'preview',
    'Fix the crash on empty input',
    '--agent-command',
    'a',
    '--checker-command',
    'b',
  );
  // These tell of the machine that runs the test.
  const lines = stdout.split('\n').filter((line) => line && !/No sandbox|rest on trust|kept awake/.test(line));
  expect(lines.length, stdout).toBeLessThanOrEqual(8);
  expect(lines.filter((line) => line.length >= 80)).toEqual([]);
});
