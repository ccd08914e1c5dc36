import type { Ending } from '../core/turn.ts';
import type { Progress, Reader } from './adapter.ts';
import { type Json, objectOf, sumOf, textOf } from './json.ts';
import { done, failed, noAnswer, refusal, refusedAccount, unavailable, usageLimit } from './wording.ts';

const TITLE = 'Gemini CLI';
export const LOG_IN = 'Run `gemini` and sign in, or set a valid GEMINI_API_KEY';

export const NO_LOGIN = 41;
/** It signs in before its first event, so only its log has this. */
const INELIGIBLE =
  /^(?:Error authenticating|An unexpected critical error occurred): ?(?:\w*Error: )?(.*(?:Code Assist|GOOGLE_CLOUD_PROJECT|[Yy]our (?:current )?account).*)/;
const OTHER_ACCOUNT = 'Run `gemini` and choose an API key or Vertex AI with /auth, or name another agent';
const MAX_MESSAGE = 2 ** 21;
/** It waits out a shorter delay by itself. */
const LONG_WAIT_MS = 300_000;
const UNIT_MS: Record<string, number> = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const DENIALS = ['tool_not_registered', 'policy_violation'];

/** Reads the events of `gemini -o stream-json`. */
export function geminiReader(progress: Progress): Reader {
  const tools = new Map<unknown, string>();
  const denied = new Set<string>();
  let warning = '';
  let session = '';
  /** What the server said, if a request ended the turn. */
  let refused: string | undefined;
  let ineligible: string | undefined;

  function finish(result: Json): void {
    // Cached tokens are inside the input. Only the total has the thoughts.
    const parts = sumOf(result.stats, ['input_tokens', 'output_tokens']);
    progress.usage = { tokens: Math.max(parts, sumOf(result.stats, ['total_tokens'])), cost: null };
    const error = objectOf(result.error);
    const said = textOf(error.message);
    refused = /^\[API Error: (.*)\]/s.exec(said)?.[1];
    if (result.status === 'success') progress.ending = done(denied);
    else if (error.type === 'FatalTurnLimitedError') progress.ending = failed(`${TITLE} ran out of turns`, '', 'cap');
    else progress.ending = failed(`${TITLE} failed`, refused ?? (said || warning));
  }

  return {
    event(event) {
      if (event.type === 'init') session = textOf(event.session_id);
      if (event.type === 'tool_use' || event.role === 'assistant') progress.session ??= session;
      if (event.type === 'message' && event.role === 'assistant') {
        progress.message = (progress.message + textOf(event.content)).slice(-MAX_MESSAGE);
      }
      if (event.type === 'tool_use') {
        progress.message = '';
        tools.set(event.tool_id, textOf(event.tool_name));
        return activityOf(event);
      }
      if (event.type === 'tool_result') {
        const name = tools.get(event.tool_id);
        if (name && DENIALS.includes(textOf(objectOf(event.error).type))) denied.add(name);
        tools.delete(event.tool_id);
        progress.message = '';
      }
      if (event.type === 'error') {
        warning = textOf(event.message);
        return warning;
      }
      if (event.type !== 'result') return undefined;
      finish(event);
      return progress.message;
    },

    log(line) {
      ineligible ??= INELIGIBLE.exec(line.slice(0, 1000))?.[1];
      return undefined;
    },

    exit(code) {
      if (code !== 0 && ineligible) progress.ending = refusedAccount(TITLE, ineligible, OTHER_ACCOUNT);
      else if (code === NO_LOGIN)
        progress.ending = unavailable('login', `${TITLE} is not logged in`, refused ?? '', LOG_IN);
      else if (refused !== undefined) progress.ending = troubleOf(code, refused) ?? progress.ending;
    },
  };
}

function activityOf(event: Json): string {
  const { command, file_path, dir_path, pattern } = objectOf(event.parameters);
  if (event.tool_name === 'run_shell_command') return `$ ${textOf(command)}`;
  return `${textOf(event.tool_name)} ${textOf(file_path ?? pattern ?? dir_path)}`;
}

/** It exits with the HTTP status modulo 256. The server's words only tell apart what shares a status. */
function troubleOf(code: number, said: string): Ending | undefined {
  if (code === 1 && /^(exception )?(TypeError: )?(fetch failed|terminated)|^request to \S+ failed/.test(said)) {
    return noAnswer(TITLE, said);
  }
  const status = code + 256;
  if (status === 400 && /API_KEY_INVALID|API key (not valid|expired)/.test(said)) {
    return refusal(TITLE, 401, said, LOG_IN);
  }
  if ([400, 429].includes(status) && /credits? (balance|are depleted)|limit: 0(?![\d.])/i.test(said)) {
    return refusal(TITLE, 402, said, LOG_IN);
  }
  if (status === 429) {
    const wait = waitOf(said);
    if (wait > LONG_WAIT_MS || (wait > 0 && /quota will reset/.test(said))) return usageLimit(TITLE, Date.now() + wait);
    if (/exhausted your (daily quota|capacity)/.test(said)) return usageLimit(TITLE);
  }
  return refusal(TITLE, status, said, LOG_IN);
}

/** The delay in "reset after 2h0m0s" or "retry in 7.5s". */
function waitOf(said: string): number {
  const delay = /(?:reset after|retry after|retry in) ([\d.hms]{1,40})/.exec(said)?.[1] ?? '';
  const parts = [...delay.matchAll(/(\d+(?:\.\d+)?)(ms|h|m|s)/g)];
  return Math.ceil(parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0));
}
