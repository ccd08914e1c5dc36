import os from 'node:os';
import { MARK, masked, type Scanner } from './secrets/scanner.ts';
import { loginsIn } from './secrets/shapes.ts';
import { isStandIn, isWord } from './secrets/values.ts';

export const ANY_HOME = /(?<![\w.~-])(?:\/home|\/Users|\/mnt\/[a-z]\/Users|[A-Z]:\\Users)[/\\][\p{L}\p{N}._-]+/gu;
/** Neither git's own user, nor an image such as logo@2x.png. */
const EMAIL =
  /(?<![\w.+-])(?!git@)[\w.+-]{1,64}@(?!\d(\.\d+)?x\.)[a-z\d-]{1,63}(\.[a-z\d-]{1,63}){0,4}\.[a-z]{2,12}\b/gi;
const ASSIGNED = /(?:secret|passw(?:or)?d|token|(?:api|secret|access)[_-]?key)["']?\s{0,3}[:=]\s{0,3}/.source;
const HEADER = /Bearer |Authorization: Basic /.source;
const QUOTED = /[^\s"'`]{8,2000}(?=["'])/.source;
/** Without quotes, what has no digit, or is a member, a call or an expression, is code. */
const BARE = /(?=[\w+/=!#%@~-]{0,200}\d)[\w+/=!#%@~-]{8,2000}(?=[\s"'`,;)\]}]|\.?$|\.\s)/.source;
/** What no scanner knows, but which is named as a secret where it stands. The label is kept. */
const LABELLED = new RegExp(
  `(${ASSIGNED}["'])(${QUOTED})|(${ASSIGNED})(${BARE})|(${HEADER})([\\w.~+/=-]{8,2000})`,
  'gi',
);

/** Prose or a log, without secrets, email addresses and the user's home path. */
export function redact(text: string, scanner: Scanner): string {
  const passwords = loginsIn(text)
    .filter(({ password }) => !isStandIn(password))
    .map(({ at, password }) => ({ from: at, to: at + password.length }));
  const unlabelled = masked(text, [...scanner.find(text), ...passwords]).replace(LABELLED, (whole, ...groups) => {
    const [label, value] = groups.filter(Boolean);
    return isStandIn(value) || isWord(value) || /^[a-z]+\.?$/.test(value) ? whole : label + MARK;
  });
  return withoutPath(unlabelled.replace(EMAIL, MARK), os.homedir(), '~');
}

/** Code, or the name of a file or a test, with a mark for each key and the user's home path. Nothing is guessed. */
export function redactCode(text: string, scanner: Scanner): string {
  const keys = scanner.find(text).filter(({ isKey }) => isKey);
  return withoutPath(masked(text, keys), os.homedir(), MARK);
}

/** A folder such as /root or /app says nothing about the user, and code has it for reasons of its own. */
export function withoutPath(text: string, folder: string, mark: string): string {
  return folder.lastIndexOf('/') > 0 ? replaceWhole(text, folder, mark) : text;
}

/** Replaces a path or an address, but not where it is part of a longer one. */
export function replaceWhole(text: string, part: string, mark: string): string {
  const literal = part.replace(/[^\w/]/g, '\\$&');
  const end = part.endsWith('/') ? '' : '(?![\\w-]|\\.\\w)';
  return text.replace(new RegExp(`(?<!\\w[.-]?|\\.)${literal}${end}`, 'g'), mark);
}
