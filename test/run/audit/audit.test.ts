import { expect, test } from 'vitest';
import { long, needs } from '../../support/needs.ts';
import { verdicts } from '../../support/project.ts';
import { say, turns } from '../../support/sample.ts';
import { audited, claim, FILES, PORT, RETRIES, verdictsOf } from './sample.ts';

test("probes decide, the maker's verdict and edits count for nothing, and two dry rounds end it", async () => {
  const { run, everything } = audited();
  const before = everything();
  const claims = [
    PORT,
    { ...RETRIES, verdict: 'confirmed' },
    claim('It is elegant'),
    { where: 'x' },
    7,
    claim('x'.repeat(4001)),
    claim('Bad', 'true', { matches: '(' }),
  ];
  const maker = { command: `echo retries=5 > config.ini; ${say({ claims })}` };
  const result = await run({ goal: 'Check it', audit: { subject: '**/*.md' }, maker });
  expect(verdictsOf(result)).toEqual(['confirmed', 'refuted', 'hypothesis']);
  expect(result).toMatchObject({
    outcome: 'success',
    reason: expect.stringContaining('Two rounds with nothing new'),
    health: { recheckable: 2 / 3 },
  });
  expect(result.attempts[0].summary).toContain('4 malformed and skipped; a claim is too long: its text may have 4,000');
  expect(verdicts(result)).toEqual(['promoted', 'repeat', 'repeat']);
  expect(result.uncovered).toContain('No claim from docs/other.md.');
  expect(everything()).toBe(before);
});

test('a probe that has looked is told from one that could not', async () => {
  const cases = [
    ['grep TODO config.ini', { 'any-output': true }, 'confirmed'],
    ['grep retries=5 config.ini', { missing: '5' }, 'refuted'],
    ['printf "no end"', { missing: '^no end$' }, 'confirmed'],
    ['test -f absent', { matches: 'never' }, 'refuted'],
    ['echo "not ok" >&2; cat config.ini; exit 101', { matches: '^not ok' }, 'refuted'],
    ['cat absent', { missing: 'port' }, 'cannot-establish'],
    ['cat saved.ini', { missing: '^port=1$' }, 'confirmed'],
    ['cat absent | sort', { matches: 'port' }, 'cannot-establish'],
    ['no-such-program | wc -l', { missing: '^ *0$' }, 'cannot-establish'],
    ['grep --no-such-flag', undefined, 'cannot-establish'],
    ['sh -c "test -c /dev/stdin"', undefined, 'confirmed'],
    ['node absent.js', undefined, 'cannot-establish'],
  ];
  const { audit } = audited({ ...FILES, 'saved.ini': '\ufeffport=1\r\n' });
  const claims = cases.map(([run, fail]) => claim(run, run, fail));
  const result = await audit(claims, {}, { budget: { attempts: 1 } });
  expect(result.claims.map(({ text, verdict }) => [text, verdict])).toEqual(cases.map(([run, , is]) => [run, is]));
});

test('a maker that proposes nothing has a dry round, and one whose claims cannot be read has not', async () => {
  const maker = turns(
    say({ claims: [PORT] }),
    `echo '{"claims": ['`,
    'true',
    say({ blocked: 'No login' }),
    'echo None',
  );
  const { run, json } = audited();
  expect((await run({ goal: 'Check it', audit: { subject: 'README.md' }, maker })).reason).toContain('No login');
  const result = await json('resume', '--yes');
  expect([result.outcome, ...verdicts(result)]).toEqual(['success', 'promoted', 'error', 'repeat', 'error', 'repeat']);
});

long()('a probe that hangs, writes, floods or never matches is contained, and spoils no other', async () => {
  const claims = [
    claim('Writes', 'echo port=1 > config.ini'),
    PORT,
    claim('Adds', 'touch new'),
    claim('Hangs', 'sleep 100'),
    claim('Floods', 'cat /dev/zero'),
    claim('Backtracks', `echo ${'a'.repeat(50)}b`, { matches: '^(a+)+$' }),
    claim('Copies', 'd=$(mktemp -d) && cp config.ini "$d" && rm -r "$d" && mkdir __pycache__ && touch __pycache__/a'),
  ];
  const result = await audited().audit(claims, {}, { budget: { 'check-time': '3s', attempts: 1 } });
  expect(verdictsOf(result).map((verdict) => verdict.slice(0, 3))).toEqual([
    'can',
    'con',
    'can',
    'can',
    'can',
    'can',
    'con',
  ]);
  expect(result.reason).toContain('The cap of 1 attempt ended it');
});

test('an empty probe keeps its verdict and is weak, and one that reads outside is pinned or says not', async () => {
  const { top, audit, write } = audited();
  write({ '../lib/VERSION': '1\n', '../else/file': '' });
  const claims = [
    PORT,
    claim('True', 'true'),
    claim('Echo', 'echo 5', { missing: '5' }),
    claim('Lib', `cat ${top}/lib/VERSION`),
    claim('Else', `cat ${top}/else/file`),
  ];
  const result = await audit(claims, { pins: { lib: `cat ${top}/lib/VERSION` } });
  expect(verdictsOf(result)).toEqual(Array(5).fill('confirmed'));
  expect(result.claims.map(({ weak }) => weak)).toEqual([false, true, true, false, true]);
  expect(result.claims.map(({ pinned }) => pinned)).toEqual([true, true, true, true, false]);
});

test('a refuted claim gets no kinder probe, a hypothesis may get its first, and each lens has its turn', async () => {
  const { run, pawl } = audited();
  const again = [{ ...claim('it retries  5 times.', 'true'), where: './README.md:9' }, PORT];
  const none = say({ claims: [] });
  const maker = turns(say({ claims: [RETRIES, claim(PORT.text)] }), say({ claims: again }), 'exit 1', none, none);
  const lenses = ['premise', 'Staleness', 'Who would be misled?', 'omissions'];
  const result = await run({ goal: 'Check it', audit: { subject: 'README.md', lenses }, maker });
  expect([result.outcome, verdictsOf(result)]).toEqual(['success', ['refuted', 'confirmed']]);
  expect(verdicts(result)).toEqual(['promoted', 'repeat', 'error', 'repeat', 'repeat']);
  expect((await pawl('show', '4', '--brief')).stdout).toMatch(/Who would be misled.*refuted: README.md:1: It retries/s);
});

test("a user's list maps results, and what it has no word for goes to a human", async () => {
  const { audit, json } = audited();
  const list = [{ holds: 'passes' }, 'Refuted', { partial: { exit: 3 } }];
  const result = await audit([PORT, RETRIES, claim('Half', 'exit 3'), claim('Vague')], { verdicts: list });
  expect([result.code, verdictsOf(result)]).toEqual([3, ['holds', 'refuted', 'partial', 'does-not-fit']]);
  await json('audit', 'keep', ...result.claims.slice(0, 3).map(({ id }) => id));
  expect((await json('audit', 'bin', result.claims[3].id)).health.kept).toBe(0.75);
  expect(await json('resume')).toMatchObject({ outcome: 'success', spend: { attempts: 3 } });
});

test.each([
  [{ subject: ['README.md', 'none/**'] }, {}, '"none/**" matches no file'],
  [{ verdicts: ['true-ish'] }, {}, 'does not say which result'],
  [{ verdicts: ['confirmed', { holds: 'passes' }] }, {}, 'both "confirmed" and "holds"'],
  [{}, { checks: { a: 'true' } }, 'no use for "checks"'],
])('%j with %j is refused', async (keys, more, message) => {
  expect(await audited().audit([PORT], keys, more)).toMatchObject({
    code: 2,
    error: { message: expect.stringContaining(message) },
  });
});

test('with no sandbox, no terminal and no --yes, no probe runs', async () => {
  const { json, loop } = audited();
  const { code, error } = await json(
    'run',
    loop({ goal: 'Check it', audit: { subject: 'README.md' }, maker: { command: 'true' } }),
  );
  expect([code, error.message]).toEqual([2, expect.stringContaining('No sandbox')]);
});

needs('bwrap')('in the sandbox a probe has no network, no credentials and no way out', async () => {
  const { audit, write, has } = audited(FILES, { variables: { PAWL_SANDBOX: 'require', MY_TOKEN: 'secret' } });
  write({ '../home/.netrc': 'secret' });
  const claims = [
    claim('No network', 'cat /proc/net/dev', { matches: '^ *(?!lo:)(eth|en|wl)\\w*:' }),
    claim('No secret', 'cat ~/.netrc; echo "$MY_TOKEN"', { matches: 'secret' }),
    claim('Escapes', 'touch ~/escaped'),
  ];
  expect(verdictsOf(await audit(claims)).slice(0, 2)).toEqual(['confirmed', 'confirmed']);
  expect(has('../home/escaped')).toBe(false);
});
