import { stripVTControlCharacters } from 'node:util';
import type { Ending } from '../core/turn.ts';
import type { Progress, Reader, Resumed } from './adapter.ts';
import { SANDBOX_CURE } from './codex-sandbox.ts';
import { complaintOf, type Json, listOf, objectOf, parseObject, sumOf, textOf } from './json.ts';
import { ShellWatch } from './shell-watch.ts';
import { done, failed, noAnswer, refusal, unavailable, usageLimit } from './wording.ts';

const TITLE = 'Codex';
const LOG_IN = 'Run `codex login` or set a valid CODEX_API_KEY';
const MAX_WAITS = 5;
const MINUTE_MS = 60_000;

// Codex's errors have no code. The patterns are anchored, since a server's text may follow and quote anything.
const STATUS = /^(?:unexpected status|exceeded retry limit, last status:) (\d{3})\b/;
const LIKE_STATUS: [RegExp, number][] = [
  [/^Your access token could not be refreshed/, 401],
  [
    /^(Quota exceeded|You hit your spend cap|Your workspace is out of credits|To use Codex with your ChatGPT plan)/,
    402,
  ],
  [/^\{"detail":"The '[^']*' model is not supported/, 404],
  [/^rate limit/i, 429],
  [/^(We.re currently experiencing|Selected model is at capacity)/, 503],
];
const NO_ANSWER = /^(Connection failed|stream disconnected|error sending request|request timed out)/;
const RETRIED_LOGIN = /^Reconnecting\.\.\. \d+\/\d+ \((unexpected status 401\b.*)\)$/s;
const RESET = /try again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)\.?$/i;

/** Its events have tokens only when a turn completes. With this filter, its log has those of each request. */
export const TOKEN_LOG = 'codex_otel.trace_safe[{input_token_count}]=info';
const LOGGED_TOKENS = /^\S+ +INFO codex_otel\.trace_safe: .{0,200}? input_token_count=(\d+) output_token_count=(\d+) /;

/** Reads the events of `codex exec --json`. */
export function codexReader(progress: Progress, resume?: Resumed): Reader {
  const denied = new Set<string>();
  const shell = new ShellWatch();
  let waits = 0;
  let logged = 0;
  let thread = '';

  /** An `error` event is a retry or a warning. Most are not final. */
  const onError = (said: string): string => {
    // Codex is told to give up on the network. Should a version ignore that, it would wait for ever.
    if (said.startsWith('Reconnecting... waiting for network') && ++waits >= MAX_WAITS) {
      progress.ending = unavailable('server', 'Codex cannot reach its server', '', 'Check the network');
    }
    const refused = RETRIED_LOGIN.exec(said)?.[1];
    if (refused) progress.ending = troubleOf(refused);
    return withoutKey(said);
  };

  const onCompleted = (item: Json): string | undefined => {
    if (item.status === 'declined') denied.add(textOf(item.type));
    else if (item.type === 'command_execution') shell.note(item.status === 'failed', textOf(item.aggregated_output));
    if (item.type !== 'agent_message') return undefined;
    progress.message = textOf(item.text);
    return progress.message;
  };

  return {
    event(event) {
      if (event.type === 'error') return onError(complaintOf(event.message));
      waits = 0;
      if (event.type === 'thread.started') thread = textOf(event.thread_id);
      if (event.item && objectOf(event.item).type !== 'error') progress.session ??= thread;
      if (event.type === 'item.started') return activityOf(objectOf(event.item));
      if (event.type === 'item.completed') return onCompleted(objectOf(event.item));
      if (event.type === 'turn.completed') {
        // Cached tokens are inside the input, and reasoning is inside the output. The total is the session's.
        const total = sumOf(event.usage, ['input_tokens', 'output_tokens']);
        progress.usage.tokens = Math.max(logged, total - (resume?.counted.tokens ?? 0));
        progress.ending = shell.outage(TITLE, SANDBOX_CURE) ?? done(denied);
      }
      if (event.type === 'turn.failed') progress.ending = troubleOf(complaintOf(objectOf(event.error).message));
      return undefined;
    },

    log(line) {
      const [, input, output] = LOGGED_TOKENS.exec(stripVTControlCharacters(line.slice(0, 1000))) ?? [];
      if (!input) return undefined;
      logged += Number(input) + Number(output);
      // The last line may come after the total that includes it.
      progress.usage.tokens = Math.max(logged, progress.usage.tokens);
      return '';
    },
  };
}

function activityOf(item: Json): string | undefined {
  if (item.type === 'command_execution') return `$ ${withoutShell(textOf(item.command))}`;
  if (item.type === 'mcp_tool_call') return `${textOf(item.server)} ${textOf(item.tool)}`;
  if (item.type !== 'file_change') return undefined;
  const files = listOf(item.changes).map((change) => textOf(objectOf(change).path));
  return `Edit ${files.join(', ')}`;
}

/** Codex reports `npm test` as `/bin/bash -lc 'npm test'`. */
function withoutShell(command: string): string {
  return /^\S+ -l?c (['"]?)(.*)\1$/s.exec(command)?.[2] ?? command;
}

function troubleOf(said: string): Ending {
  const variable = /^Missing environment variable: `(\w+)`/.exec(said)?.[1];
  if (variable) {
    const remedy = `Set ${variable} (if it is set, the loop needs \`carry: [$${variable}]\` and a new run)`;
    return unavailable('login', `Codex's provider needs the variable ${variable}`, '', remedy);
  }
  if (/^You.ve hit your usage limit/.test(said)) return usageLimit(TITLE, resetOf(said));
  if (NO_ANSWER.test(said)) return noAnswer(TITLE, said);
  return refusal(TITLE, statusOf(said), withoutKey(said), LOG_IN) ?? failed('Codex failed', said);
}

function statusOf(said: string): number {
  // The body of a 400 is passed on as it is.
  const body = parseObject(said)?.error;
  if (body) return objectOf(body).code === 'model_not_found' ? 404 : 400;
  return Number(STATUS.exec(said)?.[1] ?? LIKE_STATUS.find(([sign]) => sign.test(said))?.[1] ?? 0);
}

/** A server that refuses a key tends to quote it. */
function withoutKey(said: string): string {
  return said.replace(/(unexpected status 401\b[\w ]*):.*/s, '$1');
}

/** Codex states a local time without its seconds, and without its date when that is near. */
function resetOf(said: string): number | undefined {
  const [, day, year, time] = RESET.exec(said) ?? [];
  if (!time) return undefined;
  const now = new Date();
  const reset = new Date(`${day ? day + year : now.toDateString()} ${time}`);
  if (!day && reset.getTime() + MINUTE_MS <= now.getTime()) reset.setDate(reset.getDate() + 1);
  return reset.getTime() + MINUTE_MS;
}
