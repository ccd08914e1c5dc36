import assert from 'node:assert/strict';
import { endingOfError } from '../../../src/agents/acp/endings.ts';
import { Updates } from '../../../src/agents/acp/updates.ts';
import { claude } from '../../../src/agents/claude.ts';
import { codex } from '../../../src/agents/codex.ts';
import { commandTurn } from '../../../src/agents/command.ts';
import { gemini } from '../../../src/agents/gemini.ts';
import { parseObject } from '../../../src/agents/json.ts';
import { parseJsonc } from '../../../src/agents/jsonc.ts';
import { opencode } from '../../../src/agents/opencode.ts';
import { closingObject } from '../../../src/agents/reply.ts';
import { streamTurn } from '../../../src/agents/stream.ts';
import { readProposals } from '../../../src/core/loop/actions.ts';
import { readReview } from '../../../src/core/verdict/review.ts';
import { claimOf } from '../../../src/run/audit/claims.ts';
import { assertCount, assertStorable, assertTexts, jsonLines, LIMITS, lines, printing, streamed } from './support.ts';

const REPLY = { hypothesis: 'A "quote" é', lesson: 'Braces } too', actions: [{ name: 'send', inputs: { to: 'a' } }] };
const MESSAGE = `Done, see {a.js}.\n\`\`\`json\n${JSON.stringify(REPLY)}\n\`\`\``;
const usage = { input_tokens: 10, output_tokens: 5 };

const said = (...content) => ({ type: 'assistant', message: { id: 'm1', usage, content } });
const CLAUDE = [
  jsonLines(
    { type: 'system', subtype: 'init', apiKeySource: 'none' },
    said({ type: 'tool_use', name: 'Bash', input: { command: 'npm test' } }, { type: 'text', text: 'Testing' }),
    {
      type: 'result',
      subtype: 'success',
      result: MESSAGE,
      usage,
      total_cost_usd: 0.5,
      permission_denials: [{ tool_name: 'Edit' }],
    },
  ),
  jsonLines({ type: 'result', subtype: 'success', structured_output: REPLY, modelUsage: { a: { inputTokens: 3 } } }),
  jsonLines(
    { type: 'system', subtype: 'api_retry', error_status: 500, attempt: 1, error: 'server_error' },
    { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 2_000_000_000 } },
    { ...said(), error: 'rate_limit' },
    { type: 'result', subtype: 'success', is_error: true, api_error_status: 429, errors: ['Limit'] },
  ),
];

const codexFails = (message) => jsonLines({ type: 'turn.failed', error: { message } });
const CODEX = [
  jsonLines(
    { type: 'item.started', item: { type: 'command_execution', command: "/bin/bash -lc 'npm test'" } },
    { type: 'item.started', item: { type: 'file_change', changes: [{ path: '/project/a.js' }] } },
    { type: 'item.completed', item: { type: 'agent_message', text: MESSAGE } },
    { type: 'turn.completed', usage },
  ),
  jsonLines({ type: 'error', message: 'Reconnecting... 1/5 (unexpected status 401 Unauthorized: no)' }),
  codexFails("You've hit your usage limit. Try again at Jan 2nd, 2033 3:04 PM."),
  codexFails('{"error":{"code":"model_not_found"}}'),
];

const GEMINI = [
  jsonLines(
    { type: 'tool_use', tool_id: 't1', tool_name: 'run_shell_command', parameters: { command: 'npm test' } },
    { type: 'tool_result', tool_id: 't1', error: { type: 'policy_violation' } },
    { type: 'message', role: 'assistant', content: MESSAGE },
    { type: 'result', status: 'success', stats: { ...usage, total_tokens: 20 } },
  ),
  jsonLines(
    { type: 'error', message: 'Slow' },
    { type: 'result', error: { message: '[API Error: reset after 2h0m1.5s]' } },
  ),
];

const tokens = { input: 10, output: 5, cache: { read: 3 } };
const OPENCODE = [
  jsonLines(
    { type: 'step_start' },
    { type: 'tool_use', part: { tool: 'bash', state: { status: 'error', error: 'No', input: { command: 'ls' } } } },
    { type: 'text', part: { text: MESSAGE } },
    { type: 'step_finish', part: { reason: 'stop', cost: 0.5, tokens } },
  ),
  jsonLines({ type: 'error', error: { name: 'APIError', data: { message: 'Your current quota', statusCode: 429 } } }),
  jsonLines({ type: 'pawl_retry', attempt: 3, message: 'Busy', next: 1, action: { reason: 'none' } }),
];

const ACP = [
  jsonLines(
    { sessionUpdate: 'tool_call', toolCallId: 't1', kind: 'execute', title: 'Test', rawInput: { command: 'npm test' } },
    { sessionUpdate: 'agent_message_chunk', content: { text: MESSAGE }, _meta: { usage: { totalTokens: 15 } } },
    { sessionUpdate: 'usage_update', cost: { amount: 0.5, currency: 'USD' } },
    { code: -32603, message: 'Internal error: ', data: { details: '429 You have hit your daily limit' } },
  ),
];

function turns(samples, take) {
  return streamed({
    samples,
    async read(text, dir, size?) {
      const activity = [];
      const request = { ...LIMITS, site: printing(text, dir, size), onActivity: (line) => activity.push(line) };
      const { ending, reply, answer, usage } = await take(request);
      assertStorable([ending, JSON.stringify(answer)]);
      return { ending, reply, usage, activity };
    },
    holds({ ending, reply, usage, activity }) {
      assert.ok(['done', 'failed', 'unavailable'].includes(ending.kind));
      assertTexts(Object.values(reply));
      assert.ok(Object.values(reply).every((text) => text.length <= 1000));
      assertStorable(usage);
      assert.ok(usage.tokens >= 0 && usage.cost >= 0);
      for (const line of activity) assert.match(line, /^\P{Cc}{1,120}$/u);
    },
    passes: ({ ending }) => ending.kind === 'done',
  });
}

/** The program's start is left out, since nothing is started. */
const eventsOf = (adapter) => (request) => streamTurn({ ...adapter, launch: () => ({ args: [] }) }, {}, request);

const SENDING = { attempts: [], contract: { actions: [{ name: 'send', inputs: ['to'] }] } };
const probe = { run: 'grep -q é a.md', fail: { matches: '^FAIL' }, exit: [0, 1] };

export const AGENTS = {
  "Claude Code's events": turns(CLAUDE, eventsOf(claude)),
  "Codex's events": turns(CODEX, eventsOf(codex)),
  "Gemini CLI's events": turns(GEMINI, eventsOf(gemini)),
  "OpenCode's events": turns(OPENCODE, eventsOf(opencode)),
  "an ACP agent's updates and errors": {
    samples: ACP,
    async read(text) {
      const progress = { message: '', usage: { tokens: 0, cost: null } };
      const updates = new Updates(progress, { id: 'a', counted: { tokens: 1, cost: 0.25 } });
      const messages = text.split('\n').flatMap((line) => parseObject(line) ?? []);
      for (const message of messages) updates.read(message);
      return { ...progress, ending: endingOfError(messages.at(-1), { title: 'It', logIn: 'Log in' }) };
    },
    holds({ usage, ending }) {
      assertStorable([usage, ending]);
      assert.ok(usage.tokens >= 0 && usage.cost >= 0);
      assert.ok(['failed', 'unavailable'].includes(ending.kind));
    },
  },
  "a command agent's output": {
    ...turns([lines('Working', JSON.stringify(REPLY))], (request) => commandTurn('agent', request)),
    passes: undefined,
  },
  "a maker's actions": {
    samples: [MESSAGE],
    read: async (text) => readProposals(SENDING, closingObject(text)?.actions, 'snapshot'),
    holds({ proposals, refused }) {
      assertTexts([...refused, ...proposals.map(({ inputs }) => inputs.to)]);
      for (const { name, inputs } of proposals) assert.deepEqual([name, ...Object.keys(inputs)], ['send', 'to']);
    },
  },
  "a checker's reply": {
    samples: [
      JSON.stringify({ findings: [{ text: 'Fine {really}', blocking: false }], verdict: 'pass' }, null, 2),
      'I object.\n{"verdict":"fail","findings":[{"text":"It says \\"no\\"","blocking":true}]}',
    ],
    read: async (text) => readReview(closingObject(text)),
    holds(review, text) {
      if (review.passed) assert.match(text, /"pass"/i);
      for (const finding of review.findings ?? []) assert.ok(finding.text.length <= 1000);
    },
    passes: (review) => review.passed === true,
  },
  "an audit's claim": {
    samples: [JSON.stringify({ text: 'The “README” is right.', where: './README.md, line 3', probe })],
    read: async (text) => claimOf(closingObject(text)),
    holds(claim) {
      if (!claim) return;
      assert.match(claim.id, /^[\da-f]{10}$/);
      assertTexts([claim.text, claim.where, claim.probe?.run ?? '']);
      assertCount(claim.probe?.exit?.length ?? 0);
    },
  },
  'settings with comments': {
    samples: [lines('{ // the model', '  "model": "a//b", /* no "more" */', '  "list": [1, "\\"", ],', '}')],
    read: async (text) => parseJsonc(text),
    holds: (settings) => assert.ok(settings === undefined || settings.constructor !== Array),
  },
};
