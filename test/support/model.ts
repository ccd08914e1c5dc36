import { text } from 'node:stream/consumers';
import { LLMock } from '@copilotkit/aimock';
import { onTestFinished } from 'vitest';
import { claude } from './dialects/claude.ts';
import { codex } from './dialects/codex.ts';
import { gemini } from './dialects/gemini.ts';
import { opencode } from './dialects/opencode.ts';
import { reveal } from './hidden.ts';

/**
 * What differs between the programs: `point(url, home)` configures one and returns its variables, `run`, `answer` and
 * `mcp(server, tool)` give the step that does that, and `limit(until)` gives `{ headers, body }` of a usage limit.
 * Where a fixture cannot express a call, `mcp` gives `{ events }`, which are sent as they are.
 */
const DIALECTS = { claude, codex, gemini, opencode };
const USAGE = { input_tokens: 100, output_tokens: 20 };

/** What the scripted model charges for each step. */
export const TOKENS_PER_STEP = USAGE.input_tokens + USAGE.output_tokens;

/**
 * Starts a scripted model on loopback for a real agent CLI, until the test ends. Returns the variables that point the
 * agent at it; its configuration goes into `home`. The other agents stay hidden.
 *
 * Each request takes the next step, across turns, and the last step repeats. A step is `{ run: 'a shell command' }`,
 * `{ say: 'the text that ends a turn' }`, `{ answer: {...} }` to end the turn of a checker or a council member that was
 * given a schema, `{ mcp: [server, tool] }`, `{ tool, input }`, `{ status: 401, error: { type, message } }`, or
 * `{ limitMs }` for a usage limit that resets so long after it is hit. `onRequest` gets each request as JSON text.
 * `front` may give the agent another address that leads to the server.
 */
export async function scriptedModel(agent, home, steps, onRequest = (_request) => {}, front = async (url) => url) {
  const dialect = DIALECTS[agent];
  const mock = new LLMock({ host: '127.0.0.1', port: 0 });
  let taken = 0;
  const due = () => steps[Math.min(taken, steps.length - 1)];
  mock.addFixture({
    match: { predicate: () => true },
    response: (request) => {
      onRequest(JSON.stringify(request));
      const step = due();
      taken++;
      return responseOf(dialect, step);
    },
  });
  // A fixture cannot set the headers and fields in which a reset is stated, nor a tool's namespace.
  const handleRequest = async (request, response) => {
    const { limitMs, mcp } = due();
    const events = mcp && dialect.mcp(...mcp).events;
    if ((limitMs === undefined && !events) || request.method !== 'POST') return false;
    taken++;
    onRequest(await text(request));
    if (events) {
      const stream = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
      response.writeHead(200, { 'content-type': 'text/event-stream' }).end(stream.join(''));
    } else {
      const { headers, body } = dialect.limit(Date.now() + limitMs);
      response.writeHead(429, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    }
    return true;
  };
  for (const prefix of ['/v1', '/v1beta']) mock.mount(prefix, { handleRequest });
  await mock.start();
  onTestFinished(() => mock.stop());
  reveal(agent);
  return dialect.point(await front(mock.url), home);
}

function responseOf(dialect, step) {
  if (step.error) return step;
  if (step.say !== undefined) return { content: step.say, usage: USAGE };
  if (step.tool) return { toolCalls: [{ name: step.tool, arguments: JSON.stringify(step.input) }], usage: USAGE };
  if (step.answer) return responseOf(dialect, dialect.answer?.(step.answer) ?? { say: JSON.stringify(step.answer) });
  return responseOf(dialect, step.mcp ? dialect.mcp(...step.mcp) : dialect.run(step.run));
}
