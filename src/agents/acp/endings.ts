import type { Ending } from '../../core/turn.ts';
import { complaintOf, objectOf, textOf } from '../json.ts';
import { failed, noAnswer, refusal, statusIn, unavailable, usageLimit } from '../wording.ts';
import type { AcpLaunch } from './launch.ts';

const AUTH_REQUIRED = -32000;
const QUOTA_EXCEEDED = -32003;
const OVERLOADED = -32004;

/** Most agents pass a server's refusal on as an internal error, with nothing but its words. */
const STATUS = /(?:^|\b(?:error|status|code|HTTP)[ :="]{1,3})([45]\d\d)\b/i;
const BAD_LOGIN =
  /authenticat\w+[ _](error|failed|required)|failed to authenticate|unauthori[sz]ed|(invalid|incorrect) (x-)?api[ _-]?key|api[ _]key (is )?(not valid|invalid|missing|expired)|not (logged|signed) in/i;
const USED_UP =
  /(usage|session|weekly|monthly|daily) (limit|quota)|hit your .{0,20}limit|exhausted your|quota (was |has been )?exceeded|exceeded your .{0,30}(quota|allowance)/i;
/** OpenCode drops the status, and leaves only what the vendor wrote. */
const BUSY =
  /\boverloaded\b|rate[ _-]?limit|\bserver([ _]| had an )error|internal error (has occurred|encountered)|(currently|temporarily) unavailable|went wrong on our|(try again|retry) (later|shortly|in \d)|can retry your request/i;
const UNREACHABLE =
  /fetch failed|(unable to|cannot|could not) connect|connection (error|refused|reset|was closed)|socket hang up|stream disconnected|upstream connect error|request timed out|ECONN(REFUSED|RESET)|ENOTFOUND|ETIMEDOUT/i;

/** The words of an error response. Agents put the telling ones in its message or anywhere in its data. */
export function wordsOf(error: unknown): string {
  const { message, data } = objectOf(error);
  const details = textOf(data) || textOf(objectOf(data).details) || textOf(objectOf(data).message);
  const said = textOf(message).replace(/^Internal error(: |$)/, '');
  return complaintOf([said, said.includes(details) ? '' : details].filter(Boolean).join(': ') || message);
}

/** What an error response means. */
export function endingOfError(error: unknown, launch: AcpLaunch): Ending {
  const { title, logIn } = launch;
  const { code } = objectOf(error);
  const said = wordsOf(error);
  if (code === QUOTA_EXCEEDED) return usageLimit(title);
  // Gemini CLI gives the HTTP status as the code.
  const status = code === OVERLOADED ? 503 : typeof code === 'number' && code >= 400 && code < 600 ? code : undefined;
  const ending = endingOfComplaint(said, launch, status);
  const lacksLogin = code === AUTH_REQUIRED && (ending.kind !== 'unavailable' || ending.cause === 'login');
  return lacksLogin ? unavailable('login', `${title} is not logged in`, said, logIn) : ending;
}

export function endingOfComplaint(said: string, { title, logIn }: AcpLaunch, given?: number): Ending {
  const stated = given ?? (Number(STATUS.exec(said)?.[1]) || undefined);
  const worded = statusIn(said) ?? (BAD_LOGIN.test(said) ? 401 : BUSY.test(said) ? 503 : undefined);
  // An empty account and a bad key come under a 400 or a 429 too.
  const status = worded === 402 || stated === 400 ? (worded ?? stated) : (stated ?? worded);
  const refused = status === undefined ? undefined : refusal(title, status, said, logIn);
  if (USED_UP.test(said) && refused?.cause !== 'credit') return usageLimit(title);
  return refused ?? (UNREACHABLE.test(said) ? noAnswer(title, said) : failed(`${title} failed`, said));
}

/** A turn that the agent ended for another reason than being done. */
export function endingOfStop(reason: unknown, title: string): Ending {
  if (reason === 'max_tokens') return failed(`${title} reached its limit on tokens`, '', 'cap');
  if (reason === 'max_turn_requests') return failed(`${title} ran out of turns`, '', 'cap');
  if (reason === 'refusal') return failed(`${title}'s model refused to go on`, '');
  return failed(`${title} gave up its turn`, textOf(reason));
}
