import { expect } from 'vitest';
import { write } from '../support/folder.ts';
import { long, needs } from '../support/needs.ts';
import { BROKEN, RIGHT, SAMPLE, save } from '../support/sample.ts';
import { machine } from './host.ts';

// The real programs, with the plugin installed and their own sandboxes and permissions. Only the model is scripted.

const START = 'pawl start "Make the tests pass" --check "npm test"';
const DONE = { say: 'I am done.' };
const HELD = 'has not met its goal';
const IN_WORKSPACE = `cd "$(pawl begin | awk '/^Workspace/ { print $2 }')"`;

/** Codex would hand a slow command back to the model after ten seconds. */
const slow = (cmd) => ({ tool: 'exec_command', input: { cmd, login: false, yield_time_ms: 30_000 } });
const status = async ({ sh }) => JSON.parse(await sh('pawl status --json'));
const lastOf = (request) =>
  JSON.stringify(
    JSON.parse(request)
      .messages.filter(({ role }) => role !== 'system')
      .at(-1),
  );

needs('claude')('Claude Code: a whole run, which holds its own session and no other', async () => {
  const m = await machine();
  const script = await m.model('claude');
  await m.install('claude');
  const claude = (flags) => m.sh(`claude -p go --permission-mode acceptEdits --allowedTools 'Bash(pawl *)' ${flags}`);
  const session = '11111111-1111-4111-8111-111111111111';

  let seen = script({ run: START }, DONE, { run: 'pawl begin' }, DONE);
  await claude(`--session-id ${session}`);
  expect(lastOf(seen[2])).toContain(HELD);
  const [, granted] = lastOf(seen[3]).match(/\/add-dir ([^\s\\]+)/);
  // It is let go after three stops with no step between.
  expect(seen).toHaveLength(7);

  const file_path = `${granted}/src/text.js`;
  const edit = [
    { tool: 'Read', input: { file_path } },
    { tool: 'Write', input: { file_path, content: RIGHT } },
  ];
  // Another chat in the same folder is not held, and without the grant its edit is refused.
  seen = script(...edit, DONE);
  await claude('');
  expect(seen).toHaveLength(3);
  expect(m.read(file_path)).toBe(BROKEN);

  const pass = { answer: { verdict: 'pass', findings: [] } };
  seen = script({ run: 'pawl begin' }, ...edit, DONE, { run: 'pawl evaluate' }, pass, DONE);
  await claude(`--resume ${session} --add-dir ${granted}`);
  expect(lastOf(seen[4])).toContain('Finish attempt 1');
  // One request is the default checker's.
  expect(seen).toHaveLength(7);
  expect((await status(m)).outcome).toBe('success');
  expect(m.read('src/text.js')).toBe(BROKEN);
});

needs('claude')('Claude Code: the checker is a second session, and the chat cannot answer the gate', async () => {
  const m = await machine();
  const script = await m.model('claude');
  await m.install('claude');
  m.env.PAWL_SANDBOX = 'off';
  await m.sh(`${START} --checker claude && ${IN_WORKSPACE} && ${save({ 'src/text.js': RIGHT, 'src/auth.js': '//' })}`);
  const pass = { answer: { verdict: 'pass', findings: [] } };
  const seen = script({ run: 'pawl evaluate' }, pass, { run: 'pawl approve --all --yes' }, DONE);
  await m.sh(`claude -p go --allowedTools 'Bash(pawl *)'`);
  expect(lastOf(seen.at(-1))).toContain('Only a human may approve');
  expect(await status(m)).toMatchObject({ outcome: 'blocked', risk: 'T3', gates: [{}] });
});

needs('claude', 'tmux')('Claude Code: /add-dir, typed as start prints it, lets an edit through', async () => {
  const m = await machine();
  const script = await m.model('claude');
  const [line, workspace] = (await m.sh(`CLAUDECODE=1 ${START}`)).match(/\/add-dir (.*)/);
  const known = { hasCompletedOnboarding: true, projects: { [m.dir]: { hasTrustDialogAccepted: true } } };
  write(m.home, { '.claude.json': JSON.stringify({ ...known, customApiKeyResponses: { approved: ['dummy'] } }) });
  script({ tool: 'Write', input: { file_path: `${workspace}/mark`, content: 'made' } }, DONE);

  const tmux = (command) => m.sh(`tmux -S ${m.top}/tmux ${command}`);
  const shows = (text) => expect.poll(() => tmux('capture-pane -p'), { timeout: 60_000 }).toContain(text);
  await tmux('new -d -x 200 -y 50 claude --permission-mode acceptEdits');
  try {
    await shows('accept edits on');
    // Its dialogs ignore keys for a moment after they open.
    for (const [keys, next] of [
      [`-l '${line}'`, '/add-dir'],
      ['Enter', 'Yes, add it'],
      ['Down', '❯ Yes, add it'],
      ['Enter', 'Yes, for this session'],
      ['Enter', 'as a working directory'],
      ['go', '❯'],
      ['Enter', DONE.say],
    ]) {
      await tmux(`run 'sleep 1' \\; send-keys ${keys}`);
      await shows(next);
    }
  } finally {
    await tmux('kill-server');
  }
  expect(m.read(`${workspace}/mark`)).toBe('made');
});

/** Codex, started by the line that Pawl prints when the default sandbox refuses it. */
async function codexWithGrant(files = SAMPLE) {
  const m = await machine({ files });
  const script = await m.model('codex');
  await m.install('codex');
  const seen = script(slow(START), DONE);
  await m.sh('codex exec go');
  const [, line] = lastOf(seen[1]).match(/start the chat with: ([^\\]+)/);
  // A person trusts the hook once, in /hooks.
  const codex = (rest = 'go') => m.sh(`${line.replace('codex', 'codex exec')} --dangerously-bypass-hook-trust ${rest}`);
  return { ...m, script, codex };
}

needs('codex')('Codex: a whole run, which holds its own session and no other', async () => {
  const m = await codexWithGrant();
  let seen = m.script(slow(START), DONE, slow('pawl begin'), {
    status: 400,
    error: { message: 'The chat breaks off' },
  });
  const [, session] = (await m.codex('--json go || true')).match(/"thread_id":"(.*?)"/);
  expect(lastOf(seen[2])).toContain(HELD);

  seen = m.script(DONE);
  await m.codex();
  expect(seen).toHaveLength(1);

  const edit = slow(`${IN_WORKSPACE} && ${save({ 'src/text.js': RIGHT })}`);
  seen = m.script(edit, DONE, slow('pawl evaluate'), slow('pawl apply'), DONE);
  await m.codex(`resume ${session} go`);
  expect(lastOf(seen[2])).toContain('Finish attempt 1');
  expect(seen).toHaveLength(5);
  expect((await status(m)).outcome).toBe('success');
  expect(m.read('src/text.js')).toBe(RIGHT);
});

needs('codex')("Codex: a Node check's output is not lost, and a checker waits for the user's terminal", async () => {
  const m = await codexWithGrant({
    'check.js': "console.log(require('node:fs').existsSync('mark') ? 'fine' : 'MISSING')",
    'loop.yaml':
      'goal: Leave a mark\nchecker: codex\nchecks: { mark: { run: node check.js, fail: { matches: MISSING } } }',
  });
  const seen = m.script(slow('pawl start loop.yaml'), slow(`${IN_WORKSPACE} && touch mark && pawl evaluate`), DONE);
  await m.codex();
  expect(lastOf(seen[1])).toContain('0 of 1 checks pass');
  const [resume] = lastOf(seen[2]).match(/pawl resume --run [\d-]+/);

  m.script({ answer: { verdict: 'pass', findings: [] } });
  await m.sh(`PAWL_SANDBOX=off ${resume}`);
  expect((await status(m)).outcome).toBe('success');
});

needs('codex')('Codex: a second evaluate, in another sandbox, does not become a second writer', async () => {
  const m = await codexWithGrant({
    'check.sh': 'test -f mark && touch "$1/began" && until test -f "$1/go"; do sleep 1; done',
  });
  const seen = m.script(
    slow(`pawl start "Leave a mark" --check "sh check.sh ${m.dir}" && ${IN_WORKSPACE} && touch mark`),
    { tool: 'exec_command', input: { cmd: 'pawl evaluate', login: false, yield_time_ms: 250 } },
    slow('until test -f began; do sleep 1; done; timeout 10 pawl evaluate; touch go'),
    slow(`until pawl status | grep -q success; do sleep 1; done`),
    DONE,
  );
  await m.codex();
  expect(lastOf(seen[3])).toContain('already being worked on');
  expect(await status(m)).toMatchObject({ outcome: 'success', attempts: [{ n: 1 }] });
});

long(needs('codex'))(
  "Codex: where its sandbox cuts off the default checker, the chat hands in a sub-agent's review",
  async () => {
    const m = await codexWithGrant({ 'loop.yaml': 'goal: Leave a mark\nrisk: T2\nchecks: { mark: test -f mark }' });
    const asked = `pawl evaluate | awk '/--reply/ { print $3 }'`;
    const seen = m.script(
      slow(`pawl start loop.yaml && ${IN_WORKSPACE} && touch mark`),
      slow(`id=$(${asked}) && pawl review && echo '{"verdict":"pass"}' | pawl review "$id" --reply -`),
      DONE,
    );
    await m.codex();
    expect(lastOf(seen[2])).toContain('You are the checker');
    expect(await status(m)).toMatchObject({ outcome: 'success', review: { by: 'sub-agent' } });
  },
);
