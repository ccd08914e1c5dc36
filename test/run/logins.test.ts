import fs from 'node:fs';
import { describe, expect } from 'vitest';
import { write } from '../support/folder.ts';
import { long, needs } from '../support/needs.ts';
import { subscription } from '../support/vendor.ts';
import { until } from '../system/alive.ts';
import { never, stage, strictly, USERS } from '../system/sandbox/stage.ts';

const MARKED = { mark: 'test -f mark' };
const claudeLogin = (token) => ({
  claudeAiOauth: { accessToken: token, refreshToken: token, subscriptionType: 'max' },
});
const LOGINS = {
  claude: ['.claude/.credentials.json', claudeLogin],
  codex: ['.codex/auth.json', (token) => ({ OPENAI_API_KEY: null, tokens: { refresh_token: token } })],
  gemini: ['.gemini/oauth_creds.json', (token) => ({ access_token: token, refresh_token: 'lasting' })],
  opencode: ['.local/share/opencode/auth.json', (token) => ({ openai: { type: 'oauth', refresh: token } })],
};
const [CLAUDE] = LOGINS.claude;
const allWith = (token) =>
  Object.fromEntries(Object.values(LOGINS).map(([file, login]) => [file, JSON.stringify(login(token))]));
/** As the agents do it. */
const store = (file, login) => `echo '${JSON.stringify(login)}' > ${file}.new; mv ${file}.new ${file}`;
const loginIn = (home, file) => JSON.parse(fs.readFileSync(`${home}/${file}`, 'utf8'));

describe.each([{ kind: 'overlays' }, { kind: 'no overlays', user: 'an ordinary user' }])('with $kind', (setting) => {
  needs('bwrap')("of all that a wrapper writes in agents' folders, only the refreshes last", async () => {
    const own = { '.claude/settings.json': '{}', '.claude/skills/old/SKILL.md': 'old', '.codex/config.toml': '' };
    const records = {
      '.claude/projects/a': 'private',
      '.codex/thread_history_1.sqlite': 'private',
      '.gemini/tmp/a': 'private',
    };
    const state = { '.claude.json': '{ "userID": "me", "projects": { "a": "private" } }' };
    const { home, succeeds, sh } = stage({}, { ...setting, home: { ...allWith('old'), ...own, ...records, ...state } });
    sh('cd; echo linked > rules.md; ln -s ../rules.md .claude/RULES.md; echo @RULES.md > .claude/MORE.md');
    const everything = () => sh('cd; find .claude* .codex .gemini .local/share -type f | sort; cat .claude/s*.json');
    const before = everything();
    const command = strictly(
      'grep linked ~/.claude/RULES.md && grep old ~/.claude/skills/old/SKILL.md && grep me ~/.claude.json',
      never('grep -Rs "privat[e]" ~/.claude* ~/.codex ~/.gemini | grep .'),
      ...Object.values(LOGINS).map(([file, login]) =>
        store(`~/${file}`, { ...login('new'), OPENAI_API_KEY: 'theirs' }),
      ),
      'echo theirs | tee ~/.claude/settings.json ~/.claude/CLAUDE.md ~/.codex/AGENTS.md ~/.claude/skills/new || true',
      'touch mark',
    );
    await succeeds({ maker: { command }, checks: { mark: strictly(never('cat ~/.claude/.cred*'), MARKED.mark) } });
    for (const [file, login] of Object.values(LOGINS)) expect(loginIn(home, file)).toEqual(login('new'));
    expect(everything()).toBe(before);
  });
});

needs('bwrap')(
  'a command gets only the logins that its scripts name, and can neither delete nor garble them',
  async () => {
    const emptied = { claudeAiOauth: { accessToken: 'new', refreshToken: '' } };
    const harms = [
      `echo garbage > ~/${CLAUDE}`,
      store(`~/${CLAUDE}`, emptied),
      `ln -sf /dev/zero ~/${CLAUDE}`,
      `rm ~/${CLAUDE}`,
    ];
    const files = {
      agent: '#!/bin/sh\n. ./inner.sh',
      'inner.sh': strictly(
        `grep old ~/${CLAUDE}`,
        never('cat ~/.co*/auth.json'),
        ...harms.map((harm) => `${harm}; sleep 0.2`),
        'touch mark',
      ),
    };
    const { home, succeeds } = stage(files, { home: allWith('old') });
    await succeeds({ maker: { command: './agent' }, checks: MARKED });
    expect(loginIn(home, CLAUDE)).toEqual(claudeLogin('old'));
  },
);

needs('bwrap')("a refresh crosses both ways while a maker works, and outlasts Pawl's death", async () => {
  const { home, state, start, loop } = stage({}, { home: allWith('old') });
  const lock = '.claude/.oauth_refresh.lock';
  const command = strictly(
    `mkdir ~/${lock}; ${store(`~/${CLAUDE}`, claudeLogin('first'))}`,
    `until grep -q users ~/${CLAUDE}; do sleep 0.05; done`,
    `${store(`~/${CLAUDE}`, claudeLogin('last'))}; sleep 300`,
  );
  const { child, ended } = start(['run', loop({ goal: 'Wait', maker: { command }, checks: MARKED }), '--yes']);
  const has = (token) => () => loginIn(home, CLAUDE).claudeAiOauth.refreshToken === token;
  await until(has('first'));
  expect(fs.existsSync(`${home}/${lock}`)).toBe(true);
  child.kill('SIGSTOP');
  write(home, { draft: JSON.stringify(claudeLogin('users')) });
  fs.renameSync(`${home}/draft`, `${home}/${CLAUDE}`);
  await until(has('last'));
  child.kill('SIGKILL');
  await ended;
  await until(() => !fs.existsSync(`${home}/${lock}`) && !fs.readdirSync(`${state}/logins`).join().includes('loan-'));
  expect(has('last')()).toBe(true);
});

for (const sandbox of ['require', 'off']) {
  needs('bwrap')(`Gemini CLI's refresh lasts, though it has a home of its own: sandbox ${sandbox}`, async () => {
    const [file, login] = LOGINS.gemini;
    const result = `echo '{"type":"result","status":"success"}'`;
    const program = `#!/bin/sh\n[ "$1" = --version ] && exit\n${store(`$GEMINI_CLI_HOME/${file}`, login('new'))}; touch mark; ${result}`;
    const settings = JSON.stringify({ security: { auth: { selectedType: 'oauth-personal' } } });
    const files = { ...allWith('old'), '.gemini/settings.json': settings, 'tools/gemini': program };
    const { home, succeeds } = stage({}, { home: files, variables: { PAWL_SANDBOX: sandbox } });
    await succeeds({
      maker: { agent: 'gemini', bin: `${home}/tools/gemini` },
      checker: { command: `echo '{"verdict":"pass"}'` },
      checks: MARKED,
    });
    expect(loginIn(home, file)).toEqual(login('new'));
  });
}

const WRAPPERS = {
  claude: 'claude -p --permission-mode acceptEdits --allowedTools Bash',
  codex: 'codex exec -s danger-full-access -',
};
const SKILLED = Object.fromEntries(
  ['.claude/plugins', '.claude/skills', '.codex/skills'].map((name) => [`${name}/a`, '']),
);
const PASSES = { command: `echo '{"verdict":"pass"}'` };

// Claude Code refreshes its token when it is asked who is logged in, which is before any turn, and outside the sandbox.
const UNASKED = `#!/bin/sh
[ "$1" = auth ] && exec echo '{"loggedIn": true}'
PATH=\${PATH#*/tools/bin:} exec claude "$@"
`;

describe.each(['claude', 'codex'])('against a server that rotates its token, the real %s', (agent) => {
  const wrapped = { maker: { command: WRAPPERS[agent] } };
  const racing = { maker: { agent }, candidates: 3, budget: { attempts: 3 } };
  const cases = [
    ['as a maker', { maker: { agent } }, {}],
    ['as a checker', { maker: { command: 'touch mark' }, checker: agent }, {}],
    ['in a command', wrapped, { kind: 'no overlays', user: USERS.at(-1) }],
    ['in a race', racing, {}],
    ['in a race without a sandbox', racing, { variables: { PAWL_SANDBOX: 'off' } }],
  ];
  for (const [how, loop, setting] of cases) {
    long(needs(agent, 'bwrap', 'openssl'))(`is still logged in after it has worked ${how}`, async () => {
      const { top, home, env, succeeds } = stage({ 'source.txt': '' }, { ...setting, home: SKILLED });
      write(top, { 'tools/bin/claude': UNASKED });
      const making = [...Array(loop.candidates ?? 1).fill({ run: 'touch mark' }), { say: 'Done.' }];
      const steps = loop.checker ? [{ answer: { verdict: 'pass', findings: [] } }] : making;
      const vendor = await subscription(agent, home, steps);
      Object.assign(env, vendor.env);
      // One of Codex's addresses has a token-like name.
      const maker = { ...loop.maker, env: vendor.env };
      await succeeds({ checks: MARKED, checker: PASSES, ...loop, maker });
      expect([vendor.current(), vendor.refused]).toEqual(['refresh-1', []]);
      expect(JSON.stringify(loginIn(home, LOGINS[agent][0]))).toContain('refresh-1');
    });
  }
});
