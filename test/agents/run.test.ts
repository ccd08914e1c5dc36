import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { describe, expect } from 'vitest';
import { write } from '../support/folder.ts';
import { scriptedModel, TOKENS_PER_STEP } from '../support/model.ts';
import { needs } from '../support/needs.ts';
import { CHECKOUT, project, verdicts } from '../support/project.ts';
import { MARK } from '../support/sample.ts';
import { BAD_LOGIN, standIn } from '../support/stand-in.ts';
import { until } from '../system/alive.ts';
import { stage, USERS } from '../system/sandbox/stage.ts';

const DONE = { say: 'Done.' };
const REFUSAL = { status: 401, error: { type: 'authentication_error', message: 'Bad key' } };
const PASS = { answer: { verdict: 'pass', findings: [] } };
const SUBSCRIBER = { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'dummy' };
const MODELS = { gemini: 'gemini-2.5-pro', opencode: 'anthropic/claude-sonnet-4-5' };
const MCP_SERVER = `${CHECKOUT}test/support/mcp-server.js`;
const ONE_LINER = ['run', 'Leave a mark', '--check', 'test -f mark', '--yes'];

const OUTSIDE = { where: 'outside the sandbox', variables: { PAWL_SANDBOX: 'off' } };
const INSIDE = { where: 'in the sandbox' };
const EVERYWHERE = [
  OUTSIDE,
  ...USERS.map((user) => ({ where: `in the sandbox, as ${user}`, user })),
  { where: 'in a sandbox without overlays', kind: 'no overlays' },
];

function testFor(agent, setting) {
  return setting === OUTSIDE ? needs(agent) : needs(agent, 'bwrap');
}

/** A project whose only agent with a login talks to a scripted model. */
async function withModel(agent, setting, steps) {
  const home = {
    '.netrc': 'made-up',
    '.claude/projects/old': '',
    '.codex/sessions/old': '',
    '.config/opencode/.gitignore': '',
  };
  const place = stage({ 'source.txt': 'source' }, { ...setting, home });
  Object.assign(place.env, await scriptedModel(agent, place.home, steps));
  return place;
}

describe.each(['claude', 'codex'])('the real %s', (agent) => {
  for (const setting of EVERYWHERE) {
    testFor(agent, setting)(`is found, edits and is counted, ${setting.where}`, async () => {
      const sight = setting === OUTSIDE ? 'grep made-up ~/.netrc' : '! grep made-up ~/.netrc';
      const { json, has } = await withModel(agent, setting, [
        { run: `touch ~/stray; ${sight} && touch mark` },
        DONE,
        { answer: { verdict: 'pass', findings: [] } },
      ]);
      const run = await json([...ONE_LINER, '--attempts', '1']);
      expect(run, JSON.stringify(run.attempts)).toMatchObject({
        outcome: 'success',
        review: { passed: true },
        spend: { tokens: 3 * TOKENS_PER_STEP, roles: { maker: { tokens: 2 * TOKENS_PER_STEP } } },
      });
      expect(run.spend.cost).toEqual(agent === 'claude' ? expect.toSatisfy((cost) => cost > 0) : null);
      expect(has('mark')).toBe(false);
      if (setting !== OUTSIDE) expect(has('../home/stray')).toBe(false);
    });
  }

  for (const setting of [OUTSIDE, INSIDE]) {
    const test = testFor(agent, setting);

    test(`is stopped by the token budget, ${setting.where}`, async () => {
      const { run } = await withModel(agent, setting, [{ run: 'true' }, { run: 'sleep 1000' }]);
      const result = await run({ maker: agent, checks: { mark: 'test -f mark' }, budget: { tokens: TOKENS_PER_STEP } });
      expect(result).toMatchObject({ outcome: 'exhausted', spend: { attempts: 1, tokens: 2 * TOKENS_PER_STEP } });
    });

    test(`is counted for a turn that fails, ${setting.where}`, async () => {
      const { json } = await withModel(agent, setting, [{ run: 'true' }, REFUSAL]);
      expect(await json(ONE_LINER)).toMatchObject({ outcome: 'blocked', spend: { tokens: TOKENS_PER_STEP } });
    });

    test(`blocks on a bad key, at no attempt, ${setting.where}`, async () => {
      const { json } = await withModel(agent, setting, [REFUSAL]);
      expect(await json(ONE_LINER)).toMatchObject({ code: 3, outcome: 'blocked', attempts: [] });
    });
  }
});

describe.each(['gemini', 'opencode'])('the real %s', (agent) => {
  const cli = { agent, model: MODELS[agent] };
  for (const setting of [OUTSIDE, INSIDE]) {
    testFor(agent, setting)(`edits, and passes its own work as checker, ${setting.where}`, async () => {
      const sight = setting === OUTSIDE ? 'grep made-up ~/.netrc' : '! grep made-up ~/.netrc';
      const { run } = await withModel(agent, setting, [{ run: `${sight} && touch mark` }, DONE, PASS]);
      const result = await run({ checks: { mark: 'test -f mark' }, maker: cli, checker: cli, budget: { attempts: 1 } });
      expect(result, result.reason).toMatchObject({ outcome: 'success', spend: { tokens: 3 * TOKENS_PER_STEP } });
    });
  }
});

describe.each([
  ['gemini', 'GEMINI_API_KEY'],
  ['opencode', 'ANTHROPIC_API_KEY'],
])('with no login that Pawl can see, the real %s', (agent, variable) => {
  needs(agent)('is refused, unless its wrapper brings one', async () => {
    const { env, home, loop, json } = await withModel(agent, OUTSIDE, [DONE]);
    Object.assign(env, { [variable]: undefined, GOOGLE_GEMINI_BASE_URL: undefined });
    write(home, { '.gemini/settings.json': '{}', wrapper: `#!/bin/sh\n${variable}=dummy exec ${agent} "$@"` });
    const preview = (maker) => json(['preview', loop({ ...MARK, maker })]);
    expect((await preview(agent)).error.message).toMatch(/not logged in/);
    expect(await preview({ agent, bin: `${home}/wrapper` })).toMatchObject({ code: 0 });
  });
});

needs('opencode')('a fallback OpenCode without a login takes no turn', async () => {
  const { env, home, run } = await withModel('opencode', OUTSIDE, [DONE]);
  env.ANTHROPIC_API_KEY = undefined;
  const result = await run({ ...MARK, maker: [standIn(home, 'first', [BAD_LOGIN]).agent, 'opencode'] });
  expect(result).toMatchObject({ code: 3, attempts: [], reason: expect.stringMatching(/OpenCode.*not logged in/) });
});

describe.each(['claude', 'codex', 'gemini', 'opencode'])('in the sandbox, the real %s', (agent) => {
  testFor(agent, INSIDE)('reaches the named MCP server, meets its usage limit, and then a bad login', async () => {
    const steps = [{ mcp: ['named', 'ping'] }, { limitMs: 3 * 86_400_000 }, REFUSAL];
    const server = { command: process.execPath, args: [MCP_SERVER] };
    const place = stage({ '.mcp.json': JSON.stringify({ mcpServers: { named: server, other: server } }) }, INSIDE);
    const requests = [];
    Object.assign(place.env, await scriptedModel(agent, place.home, steps, (request) => requests.push(request)));
    const maker = { agent, model: MODELS[agent], env: agent === 'claude' ? SUBSCRIBER : {} };
    const first = await place.run({
      checks: { mark: 'test -f mark' },
      maker,
      checker: { command: 'true' },
      uses: { named: {} },
    });
    expect(first).toMatchObject({ code: 3, attempts: [], reason: expect.stringMatching(/usage limit. It resets at/) });
    const second = await place.json(['resume']);
    expect(second).toMatchObject({ code: 3, attempts: [], reason: expect.stringMatching(/login|logged in/) });
    expect(requests.join()).not.toMatch(/other_+ping|mcp__other/);
    expect(place.sh(`cat ${place.state}/projects/*/runs/*/activity`)).toMatch(/named.+ping/);
  });
});

needs('claude', 'codex')('a night of two usage limits, a fallback and a kill ends in success', async () => {
  const { home, env, start, loop, json } = project({});
  const claude = await scriptedModel('claude', home, [{ run: 'touch half' }, { limitMs: 86_400_000 }]);
  const codex = await scriptedModel('codex', home, [{ limitMs: 1000 }, { run: 'test -f half && touch mark' }, DONE]);
  Object.assign(env, claude, codex);
  const maker = [{ agent: 'claude', env: SUBSCRIBER }, 'codex'];
  const { child, ended } = start(['run', loop({ ...MARK, maker }), '--yes']);
  await until(async () => (await json('status')).waiting);
  child.kill('SIGKILL');
  await ended;
  expect(await json('resume')).toMatchObject({ outcome: 'success', attempts: [{ n: 1, maker: 'codex' }] });
});

describe('the cost of Claude Code', () => {
  for (const setting of [OUTSIDE, INSIDE]) {
    testFor('claude', setting)(`ends the run at its budget, ${setting.where}`, async () => {
      const { json } = await withModel('claude', setting, [{ run: 'true' }]);
      const run = await json([...ONE_LINER, '--cost', '0.001']);
      expect(run).toMatchObject({ outcome: 'exhausted', spend: { attempts: 1 } });
      expect(run.spend.cost).toBeGreaterThanOrEqual(0.001);
    });
  }

  for (const setting of USERS.map((user) => ({ where: `as ${user}`, user }))) {
    testFor('claude', setting)(`is counted after Ctrl-C, ${setting.where}`, async () => {
      const name = randomUUID();
      const { start } = await withModel('claude', setting, [{ run: `sh -c 'sleep 100; :' ${name}` }]);
      const { child, ended } = start([...ONE_LINER, '--json']);
      await until(() => spawnSync('pgrep', ['-f', `^sh -c .* ${name}$`]).status === 0);
      child.kill('SIGINT');
      const { code, stdout } = await ended;
      expect(code).toBe(130);
      expect(JSON.parse(stdout).spend.cost).toBeGreaterThan(0);
    });
  }

  testFor('claude', INSIDE)('is counted after a time-out in the sandbox', async () => {
    const { run } = await withModel('claude', INSIDE, [{ run: 'tail -f /dev/null' }]);
    const budget = { attempts: 1, 'attempt-time': '8s' };
    const result = await run({ maker: 'claude', checks: { mark: 'test -f mark' }, budget });
    expect(verdicts(result)).toEqual(['error']);
    expect(result.spend.cost).toBeGreaterThan(0);
  });
});
