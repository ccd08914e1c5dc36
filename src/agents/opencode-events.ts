import type { Ending } from '../core/turn.ts';
import type { Progress, Reader } from './adapter.ts';
import { amountOf, complaintOf, type Json, objectOf, sumOf, textOf } from './json.ts';
import { done, failed, refusal, unavailable, usageLimit } from './wording.ts';

const TITLE = 'OpenCode';
export const LOG_IN = "Run `opencode auth login`, or set the provider's API key";

/** A shorter wait is cheaper than a new turn. */
const LONG_WAIT_MS = 120_000;
/** Its own six take over a minute. */
const MAX_REQUESTS = 3;
/** Providers say this under several statuses. Google words a passing rate limit like OpenAI's empty account. */
const NO_CREDIT = /insufficient[_ ](quota|balance|credits)|credit balance is too low|current quota.*openai\.com/i;
const DENIAL = /^(Model tried to call unavailable tool|The user (has specified a rule|rejected permission))/;

/** Reads the events of `opencode run --format json`, and those that Pawl's plugin adds. */
export function opencodeReader(progress: Progress): Reader {
  const denied = new Set<string>();
  /** How the turn ends if nothing follows. After a summary of its context, even a step that stops is not the last. */
  let pending: Ending | undefined;
  let idle = false;

  function count(step: Json): void {
    const { tokens, cost } = progress.usage;
    const cached = sumOf(objectOf(step.tokens).cache, ['read', 'write']);
    progress.usage = {
      tokens: tokens + sumOf(step.tokens, ['input', 'output', 'reasoning']) + cached,
      // It also reports 0 for a model whose price it does not know.
      cost: (cost ?? 0) + sumOf(step, ['cost']) || null,
    };
  }

  function take(event: Json): string | undefined {
    const part = objectOf(event.part);
    if (event.type === 'step_start') {
      progress.session ??= textOf(event.sessionID);
      pending = undefined;
      progress.message = '';
    }
    if (event.type === 'step_finish' || event.type === 'pawl_subagent') count(part);
    if (event.type === 'step_finish' && part.reason === 'stop') pending ??= done(denied);
    if (event.type === 'step_finish' && part.reason === 'length') {
      pending ??= failed(`${TITLE} reached its output limit`, '', 'cap');
    }
    // A second error only says that the request as a whole failed.
    if (event.type === 'error' && (!pending || pending.kind === 'done')) pending = troubleOf(objectOf(event.error));
    if (event.type === 'pawl_idle') idle = true;
    if (event.type === 'pawl_retry') {
      pending = retryEnding(event) ?? pending;
      return `Retrying: ${textOf(event.message)}`;
    }
    if (event.type === 'text') {
      progress.message += textOf(part.text);
      return textOf(part.text);
    }
    if (event.type !== 'tool_use') return undefined;
    const state = objectOf(part.state);
    if (state.status === 'error' && DENIAL.test(textOf(state.error))) denied.add(textOf(part.tool));
    const { command, filePath, pattern } = objectOf(state.input);
    return part.tool === 'bash' ? `$ ${textOf(command)}` : `${textOf(part.tool)} ${textOf(filePath ?? pattern)}`;
  }

  return {
    event(event) {
      const activity = take(event);
      if (idle || pending?.kind === 'unavailable') progress.ending = pending;
      return activity;
    },
    exit() {
      progress.ending = pending;
    },
  };
}

/** It would wait in silence for as long as the server asks, even for days. */
function retryEnding(retry: Json): Ending | undefined {
  const said = complaintOf(retry.message);
  const next = amountOf(retry.next) ?? 0;
  // Only a 429 is retried, of the statuses under which a server speaks of the account.
  const refused = refusal(TITLE, 429, said, LOG_IN);
  if (refused?.cause !== 'server') return refused;
  if (next - Date.now() > LONG_WAIT_MS) return usageLimit(TITLE, next);
  if (textOf(objectOf(retry.action).reason).endsWith('_limit')) return usageLimit(TITLE);
  if (NO_CREDIT.test(said)) return refusal(TITLE, 402, said, LOG_IN);
  if (sumOf(retry, ['attempt']) < MAX_REQUESTS) return undefined;
  return unavailable('server', `${TITLE}'s server keeps failing`, said, 'Wait a few minutes');
}

function troubleOf(error: Json): Ending {
  const data = objectOf(error.data);
  const said = complaintOf(data.message) || textOf(error.name);
  if (error.name === 'ProviderAuthError') return unavailable('login', `${TITLE} is not logged in`, said, LOG_IN);
  if (error.name === 'MessageOutputLengthError') return failed(`${TITLE} reached its output limit`, '', 'cap');
  if (error.name === 'UnknownError' && /^(ProviderModelNotFoundError: )?Model not found/.test(said)) {
    // It does not know the models of a provider for which it has no login.
    return unavailable('model', `${TITLE} cannot use its model`, said, 'Correct the model, or log in to its provider');
  }
  if (error.name !== 'APIError') return failed(`${TITLE} failed`, said);
  // Without a status, a request that is worth repeating got no answer.
  const status = NO_CREDIT.test(said) ? 402 : (amountOf(data.statusCode) ?? (data.isRetryable ? 503 : 0));
  return refusal(TITLE, status, said, LOG_IN) ?? failed(`${TITLE} failed`, said);
}
