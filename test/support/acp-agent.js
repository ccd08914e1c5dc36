// A stand-in that speaks the Agent Client Protocol. Its argument is JSON: for each method, the steps that answer it.
// A step is { update }, { ask }, { run }, { print, times }, { exit }, { result } or { error }. It notes what it hears.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import readline from 'node:readline';

const sessionId = 'session:1';
const script = {
  initialize: [{ result: { protocolVersion: 1, agentCapabilities: { loadSession: true } } }],
  'session/new': [{ result: { sessionId } }],
  ...JSON.parse(process.argv[2]),
};
const waiting = new Map();
let prompt;

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

async function play(id, steps = [{ error: { code: -32601, message: 'Method not found' } }]) {
  for (const { update, ask, run, print, times = 1, exit, ...response } of steps) {
    if (update) send({ method: 'session/update', params: { sessionId, update } });
    else if (ask) await answerTo(ask);
    else if (run) execSync(run);
    else if (print) process.stdout.write(`${print}\n`.repeat(times));
    else if (exit) process.stderr.write('It broke\n', () => process.exit(exit));
    else send({ id, ...response });
  }
}

function answerTo({ method, params }) {
  const id = `asked-${waiting.size}`;
  send({ id, method, params: { sessionId, ...params } });
  return new Promise((resolve) => waiting.set(id, resolve));
}

for await (const line of readline.createInterface(process.stdin)) {
  if (process.env.HEARD) fs.appendFileSync(process.env.HEARD, `${line}\n`);
  const { id, method } = JSON.parse(line);
  const isAgain = prompt !== undefined;
  if (method === 'session/prompt') prompt = id;
  if (!method) waiting.get(id)?.();
  else if (method === 'session/cancel') play(prompt, script[method] ?? []);
  else play(id, (isAgain && script[`${method} again`]) || script[method]);
}
