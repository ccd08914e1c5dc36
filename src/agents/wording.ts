import { stripVTControlCharacters } from 'node:util';
import type { Ending, Lack, Unavailable } from '../core/turn.ts';
import type { Exit } from '../system/process.ts';

type Failed = Extract<Ending, { kind: 'failed' }>;

const MAX_ACTIVITY = 120;
const MAX_QUOTE = 240;
const MAX_SCANNED = 4000;
/** Servers say these under a 400 or a 429 too, which would pass for a crash or for a rate limit. */
const SPEND_CAP = /spend(ing)?[ _](cap|limit)|specified (workspace )?API usage limits|billing[ _]hard[ _]limit/i;
const CLOSED_ACCOUNT =
  /(organization|account|workspace) (has been|is|was) (disabled|suspended|deactivated|not active)|account_deactivated|disabled organization/i;
/** How programs word a server's passing refusal, with the status that it stands for. A bare number could be anything. */
const REFUSALS: [RegExp, number][] = [
  [/insufficient_quota|credit balance is too low/i, 402],
  [/too many requests|rate[ _-]?limit(ed\b|[ _]?(error|exceeded|reached))|RESOURCE_EXHAUSTED/i, 429],
  [/\b(error|status|code|HTTP)[ :="]{1,3}429\b/i, 429],
  [/\b(error|status|code|HTTP)[ :="]{1,3}(50[234]|529)\b/i, 503],
  [/service ?unavailable|bad gateway|gateway time-?out|overloaded_error|(model|server|API) is overloaded/i, 503],
  [/APIConnectionError|EAI_AGAIN|temporary failure in name resolution/i, 503],
];

/** What an agent is doing, fit for one line of a terminal. */
export function activityLine(text: string, root: string): string {
  return shorten(plainLine(text).replaceAll(`${root}/`, ''), MAX_ACTIVITY);
}

/** Why a program that Pawl had to cut, or that exited by itself, has failed. */
export function failedExit(title: string, exit: Exit, lastOutput: string): Ending {
  if (exit.cut === 'time') return failed(`${title} ran out of time`, lastOutput, 'time');
  if (exit.cut === 'silence') return failed(`${title} was silent for too long`, lastOutput, 'silence');
  if (exit.cut === 'output') return failed(`${title} printed too much`, lastOutput);
  if (exit.code === 0) return failed(`${title} exited before its turn was over`, lastOutput);
  return failed(`${title} exited with code ${exit.code}`, lastOutput);
}

/** `denied` are the tools that it was refused on the way. */
export function done(denied: Set<string>): Ending {
  return denied.size > 0 ? { kind: 'done', denied: [...denied] } : { kind: 'done' };
}

export function failed(what: string, said: string, cause: Failed['cause'] = 'crash'): Ending {
  return { kind: 'failed', cause, why: quoting(what, said) };
}

/** `said` is the program's own text, which is quoted. */
export function unavailable(cause: Lack, what: string, said: string, remedy: string): Unavailable {
  return { kind: 'unavailable', cause, why: quoting(what, said), remedy, hint: `${remedy}, then run \`pawl resume\`.` };
}

/** `until` is the stated reset, in milliseconds since 1970. */
export function usageLimit(title: string, until?: number): Unavailable {
  const limit = unavailable('limit', `${title} has reached its usage limit`, '', 'Wait until it resets');
  return Number.isNaN(new Date(until ?? Number.NaN).getTime()) ? limit : { ...limit, until };
}

/** The plan is used up, and the program would go on for money. */
export function extraUsage(title: string, until?: number): Unavailable {
  const limit = usageLimit(title, until);
  return { ...limit, why: `${limit.why}, and only a cost budget allows paid extra usage`, billable: true };
}

export function noAnswer(title: string, said: string): Unavailable {
  return unavailable('server', `${title} got no answer from its server`, said, 'Check the network');
}

export function spendCap(title: string, said: string): Unavailable {
  return unavailable('credit', `${title} has reached its account's spend cap`, said, 'Have the cap raised');
}

export function refusedAccount(title: string, said: string, remedy: string): Unavailable {
  return unavailable('login', `${title}'s account was refused`, said, remedy);
}

/** What an HTTP status from a model's server means, if it is no fault of the work. */
export function refusal(title: string, status: number, said: string, logIn: string): Unavailable | undefined {
  if ([400, 402, 403, 429].includes(status)) {
    if (SPEND_CAP.test(said)) return spendCap(title, said);
    if (CLOSED_ACCOUNT.test(said)) return refusedAccount(title, said, `Use another account. ${logIn}`);
  }
  if (status === 401 || status === 403) return unavailable('login', `${title}'s login was refused`, said, logIn);
  if (status === 402) return unavailable('credit', `${title} has no credit`, said, 'Add credit to the account');
  if (status === 404) return unavailable('model', `${title} cannot use its model`, said, 'Correct the model');
  if (status === 429) return unavailable('server', `${title} is rate-limited`, said, 'Wait a few minutes');
  if (status !== 408 && status < 500) return undefined;
  return unavailable('server', `${title}'s server is in trouble`, said, 'Wait a few minutes');
}

/** The HTTP status that a program's complaint stands for. */
export function statusIn(said: string): number | undefined {
  return REFUSALS.find(([sign]) => sign.test(said))?.[1];
}

export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  // Half of a surrogate pair is not valid text.
  return `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

function quoting(what: string, said: string): string {
  const quote = shorten(plainLine(said), MAX_QUOTE);
  return quote ? `${what}: "${quote}"` : what;
}

/** The first line, without anything that a terminal would obey. */
function plainLine(text: string): string {
  const [line = ''] = stripVTControlCharacters(text.slice(0, MAX_SCANNED)).trim().split('\n');
  return line.replace(/\p{Cc}+/gu, ' ').trim();
}
