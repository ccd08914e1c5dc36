import fs from 'node:fs';
import { expect, test } from 'vitest';
import { site } from '../support/folder.ts';
import { long } from '../support/needs.ts';
import { interruptAt, turnAt } from './turn.ts';

const run = (command, request = {}) => turnAt(site(), { command }, request);

test('gets the brief and its variables, and replies on its last line of standard output', async () => {
  const place = site();
  const command = `cat > brief; echo "{\\"approach\\":\\"$PAWL_ROLE\\"}"; echo; echo noise >&2`;
  const turn = await turnAt(place, { command }, { env: { PAWL_ROLE: 'maker' } });
  expect(fs.readFileSync(`${place.dir}/brief`, 'utf8')).toBe('Mend the parser');
  expect(turn).toMatchObject({ ending: { kind: 'done' }, reply: { approach: 'maker' } });
  expect(turn.usage).toEqual({ tokens: 0, cost: null });
});

test('an object before the last line is no reply', async () => {
  expect((await run(`echo '{"blocked":"no"}'; echo bye`)).reply).toEqual({});
});

test('its reply may be fenced, and spread over lines', async () => {
  const turn = await run('cat', { brief: 'No fault {found}.\n```json\n{\n  "verdict": "pass"\n}\n```\n\n' });
  expect(turn.answer).toEqual({ verdict: 'pass' });
});

test.each([
  ['echo "Error: 429 Too Many Requests" >&2; echo "See the docs"; exit 1', 'unavailable', 'server'],
  ['echo "API Error: 529 overloaded_error"; exit 1', 'unavailable', 'server'],
  ['echo "429 insufficient_quota"; exit 1', 'unavailable', 'credit'],
  ['echo "429 Too Many Requests"', 'done', undefined],
  ['echo "429 Too Many Requests"; seq 3; exit 1', 'failed', 'crash'],
  ['echo "except api.RateLimitError:"; echo "AttributeError: no such name"; exit 1', 'failed', 'crash'],
  ['echo "a.js:429: 503 tests failed"; exit 1', 'failed', 'crash'],
])('%s ends as %s', async (command, kind, cause) => {
  const { ending } = await run(command);
  expect([ending.kind, ending.cause]).toEqual([kind, cause]);
});

test('its answer is the whole object, however long', async () => {
  const answer = { amend: 'The test is wrong', actions: [{ name: 'send', inputs: { body: 'x'.repeat(1e6) } }] };
  const turn = await run('cat', { brief: JSON.stringify(answer) });
  expect(turn.answer).toEqual(answer);
  expect(turn.reply).toEqual({ amend: 'The test is wrong' });
});

test('may ignore a long brief', async () => {
  expect((await run('true', { brief: 'x'.repeat(1e6) })).ending).toEqual({ kind: 'done' });
});

test('shows its latest line, plain and with relative paths', async () => {
  const turn = await run(`seq 5000; printf '\\033[31mwrote %s/a.js\\033[0m\\n' "$PWD"`);
  expect(turn.activity.at(-1)).toBe('wrote a.js');
});

test.each([
  ['echo first; echo "out of ideas"; exit 3', 'The command exited with code 3: "out of ideas"'],
  ['kill -KILL $$', 'The command exited with code 137'],
  ['echo "Not logged in"; exit 127', 'The command exited with code 127: "Not logged in"'],
])('%s fails', async (command, why) => {
  expect((await run(command)).ending).toEqual({ kind: 'failed', cause: 'crash', why });
});

test('a time-out fails, even when the command then exits with 0', async () => {
  const { ending } = await run('trap "exit 0" INT; sleep 100', { timeoutMs: 300 });
  expect(ending).toEqual({ kind: 'failed', cause: 'time', why: 'The command ran out of time' });
});

long()('endless output fails, with a short reason', async () => {
  const { ending } = await run('yes "$(printf %060000d 0)"');
  expect(ending.why).toMatch(/^The command printed too much: "0{1,240}…?"$/);
});

test.each(['no-such-agent --fast', './no-such-agent'])('%s is unavailable', async (command) => {
  const { ending } = await run(command);
  expect(ending).toMatchObject({ kind: 'unavailable', cause: 'program' });
  expect(ending.why).toContain('no-such-agent was not found');
});

test('an abort interrupts it', async () => {
  expect((await run('echo ready; sleep 100', interruptAt(/ready/))).ending).toEqual({ kind: 'interrupted' });
});
