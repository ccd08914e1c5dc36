import type { Ending, Usage } from '../core/turn.ts';
import type { Progress, Reader, Resumed } from './adapter.ts';
import { amountOf, type Json, listOf, objectOf, sumOf, textOf } from './json.ts';
import { ShellWatch } from './shell-watch.ts';
import { done, extraUsage, failed, noAnswer, refusal, spendCap, unavailable, usageLimit } from './wording.ts';

const MESSAGE_TOKENS = ['input_tokens', 'cache_read_input_tokens', 'cache_creation_input_tokens', 'output_tokens'];
const MODEL_TOKENS = ['inputTokens', 'cacheReadInputTokens', 'cacheCreationInputTokens', 'outputTokens'];
const TITLE = 'Claude Code';
const LOG_IN = 'Run `claude auth login` or set a valid ANTHROPIC_API_KEY';
const MEND_SHELL = 'Turn off "sandbox" in Claude Code\'s settings, or give it a shell that works';

/** The status that each code of an assistant event stands for. A lack of credit, for one, comes as a 400. */
const LIKE_STATUS = new Map([
  ['authentication_failed', 401],
  ['oauth_org_not_allowed', 403],
  ['account_on_hold', 403],
  ['verification_required', 403],
  ['billing_error', 402],
  ['model_not_found', 404],
  ['rate_limit', 429],
  ['server_error', 500],
]);

/** Reads the events of `claude --output-format stream-json`. */
export function claudeReader(progress: Progress, resume?: Resumed): Reader {
  // A message comes as one event for each of its blocks, and each repeats the usage.
  const counted = new Map<unknown, number>();
  const commands = new Set<unknown>();
  const shell = new ShellWatch();
  let error = '';
  let limit: Json = {};
  let renewable = false;
  /** The models' usage in this call, by each result so far. */
  const parts: unknown[] = [];

  const onAssistant = (event: Json): string | undefined => {
    const message = objectOf(event.message);
    const tokens = sumOf(message.usage, MESSAGE_TOKENS);
    progress.usage.tokens += tokens - (counted.get(message.id) ?? 0);
    counted.set(message.id, tokens);
    // A background task can wake it after a result, and then another result follows.
    progress.ending = undefined;
    if (!event.parent_tool_use_id) error = textOf(event.error);
    // It also words a refused request as a message.
    if (!event.error) progress.session ??= textOf(event.session_id);
    const blocks = listOf(message.content).map(objectOf);
    for (const block of blocks) if (block.name === 'Bash') commands.add(block.id);
    return blocks.map(activityOf).findLast(Boolean);
  };

  const onToolResults = (event: Json): void => {
    for (const block of listOf(objectOf(event.message).content).map(objectOf)) {
      if (commands.delete(block.tool_use_id))
        shell.note(block.is_error === true, textOf(block.content).replace(/^Exit code \d+\n/, ''));
    }
  };

  const onLimit = (event: Json): void => {
    limit = objectOf(event.rate_limit_info);
    // The first is a plan's overflow, and the second is usage that no plan covers.
    const isBilled = limit.isUsingOverage === true || (limit.overageInUse === true && limit.status !== 'rejected');
    if (isBilled) progress.ending ??= extraUsage(TITLE, resetOf(limit));
  };

  const onRetry = (event: Json): string | undefined => {
    // A token that has only expired is renewed for the first retry.
    const refused = event.error_status === 401 && !(renewable && event.attempt === 1);
    if (!refused) return `Retrying a request (${textOf(event.error) || 'no answer'})`;
    progress.ending = refusal(TITLE, 401, '', LOG_IN);
    return undefined;
  };

  /** The totals are the session's. A version that does not tell this call's part has it worked out. */
  const resumedUsage = (result: Json, counted: Usage): Usage => {
    if (!result.model_usage_since_last_result) return beyond(counted, totalOf(result));
    parts.push(...Object.values(objectOf(result.model_usage_since_last_result)));
    return { tokens: sumOver(parts, MODEL_TOKENS), cost: sumOver(parts, ['costUSD']) };
  };

  const onResult = (event: Json): void => {
    const { tokens, cost } = resume ? resumedUsage(event, resume.counted) : totalOf(event);
    progress.usage = { tokens: tokens || progress.usage.tokens, cost };
    progress.message = textOf(event.result) || progress.message;
    progress.answer = event.structured_output ? objectOf(event.structured_output) : undefined;
    const finished = event.subtype === 'success' && !event.is_error;
    progress.ending = finished ? (shell.outage(TITLE, MEND_SHELL) ?? doneWith(event)) : troubleOf(event, error, limit);
  };

  return {
    event(event) {
      if (event.type === 'assistant') return onAssistant(event);
      if (event.type === 'system' && event.subtype === 'api_retry') return onRetry(event);
      if (event.type === 'system' && event.subtype === 'init') {
        renewable = event.apiKeySource === 'none' || event.apiKeySource === 'apiKeyHelper';
      }
      if (event.type === 'user') onToolResults(event);
      if (event.type === 'rate_limit_event') onLimit(event);
      if (event.type === 'result') onResult(event);
      return undefined;
    },
  };
}

function activityOf(block: Json): string {
  if (block.type === 'text') return textOf(block.text);
  if (block.type !== 'tool_use') return '';
  const input = objectOf(block.input);
  if (block.name === 'Bash') return `$ ${textOf(input.command).trim()}`;
  const subject = input.file_path ?? input.notebook_path ?? input.pattern ?? input.description;
  return `${textOf(block.name)} ${textOf(subject)}`;
}

/** `usage` leaves out side requests, and the last request before the cost cap. `modelUsage` has them. */
function totalOf(result: Json): Usage {
  const tokens = sumOver(Object.values(objectOf(result.modelUsage)), MODEL_TOKENS);
  return { tokens: tokens || sumOf(result.usage, MESSAGE_TOKENS), cost: amountOf(result.total_cost_usd) ?? null };
}

/** A total that has not grown was begun anew, and is this call's alone. */
function beyond(counted: Usage, total: Usage): Usage {
  if (total.tokens <= counted.tokens) return total;
  return { tokens: total.tokens - counted.tokens, cost: total.cost && Math.max(0, total.cost - (counted.cost ?? 0)) };
}

function sumOver(models: unknown[], fields: string[]): number {
  return models.reduce<number>((sum, model) => sum + sumOf(model, fields), 0);
}

function doneWith(result: Json): Ending {
  const tools = listOf(result.permission_denials).map((denial) => textOf(objectOf(denial).tool_name));
  return done(new Set(tools.filter(Boolean)));
}

/** A healthy turn states resets too, which may be those of another limit. */
function resetOf(limit: Json): number | undefined {
  const seconds = limit.status === 'rejected' ? amountOf(limit.resetsAt) : undefined;
  return seconds ? seconds * 1000 : undefined;
}

/** `error` is the code on the last assistant event. The result's text only tells apart what shares a status. */
function troubleOf(result: Json, error: string, limit: Json): Ending {
  if (result.subtype === 'error_max_budget_usd') return failed('Claude Code reached its cost cap', '', 'cap');
  if (result.subtype === 'error_max_turns') return failed('Claude Code reached its cap on turns', '', 'cap');
  if (result.api_error === 'no_credential') return unavailable('login', 'Claude Code is not logged in', '', LOG_IN);

  const said = textOf(result.result) || textOf(listOf(result.errors)[0]) || textOf(result.subtype);
  const status = LIKE_STATUS.get(error) ?? amountOf(result.api_error_status) ?? 0;
  if (result.api_error === 'usage_limit_reached' || (status === 429 && limit.status === 'rejected')) {
    const until = resetOf(limit);
    const isCapped = limit.rateLimitType === 'overage' && !(until && limit.overageDisabledReason === 'out_of_credits');
    return isCapped ? spendCap(TITLE, said) : usageLimit(TITLE, until);
  }
  const unanswered = result.terminal_reason === 'api_error' && !result.api_error_status;
  if (unanswered && (error === 'unknown' || error === 'server_error')) return noAnswer(TITLE, said);
  return refusal(TITLE, status, said, LOG_IN) ?? failed('Claude Code failed', said);
}
