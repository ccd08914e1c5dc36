import { isDeepStrictEqual } from 'node:util';
// What counts as a login's refresh, in any agent's file of credentials.

import { tried } from '../errors.ts';

type Fields = Record<string, unknown>;

/** A refresh changes these fields and no other, so no other can be set by whoever holds a copy, least of all an address. */
const REFRESHED = /^(?!.*(ur[il]|endpoint)$).*(token|refresh|access|expir|scope)/i;
/** Gemini CLI's is not among them, since Google's refresh token can be used again. */
const EXPIRY = /^(expiresAt|expires)$/;
/** Agents refresh a token this long before it expires. */
const EARLY_MS = 5 * 60_000;

/**
 * The user's login, with the refresh that `lent` has had since both were `base`. A copy that has lost a token has had
 * none. Where the user's own session has stored other tokens meanwhile, or logged out, that holds.
 */
export function withRefresh(base: string, lent: string, users: string): string {
  const [before, after, own] = [base, lent, users].map(parse);
  if (!before) return users === base && shapeOf(lent) === shapeOf(base) ? lent : users;
  if (!after || !own) return users;
  const merged = merge(before, after, own);
  return JSON.stringify(merged) === JSON.stringify(own) ? users : JSON.stringify(merged, null, indentOf(lent));
}

/** Whether an agent that starts with this login will refresh it at once. */
export function isDue(text: string): boolean {
  const expiries = (fields: Fields): unknown[] =>
    Object.entries(fields).flatMap(([key, value]) => {
      if (isFields(value)) return key === 'mcpOAuth' ? [] : expiries(value);
      if (key === 'access_token') return Number(parse(claimsOf(String(value)))?.exp) * 1000;
      return EXPIRY.test(key) ? value : [];
    });
  return expiries(parse(text) ?? {}).some((at) => typeof at === 'number' && at > 0 && at < Date.now() + EARLY_MS);
}

/** Each entry stands alone: one may have been refused and emptied while another was refreshed. */
function merge(before: Fields, after: Fields, own: Fields): Fields {
  const merged = { ...own };
  if (!hasTokens(before, after)) return merged;
  for (const [key, value] of Object.entries(after)) {
    const [old, users] = [before[key], own[key]];
    if (isFields(value)) {
      if (old && !isFields(users)) continue;
      const inner = merge(isFields(old) ? old : {}, value, isFields(users) ? users : {});
      if (Object.keys(inner).length > 0) merged[key] = inner;
    } else if (
      REFRESHED.test(key) &&
      value &&
      !isDeepStrictEqual(value, old) &&
      (!users || isDeepStrictEqual(users, old))
    ) {
      // A session whose refresh was refused empties its tokens, and these are the ones that took their place.
      merged[key] = value;
    }
  }
  return merged;
}

function hasTokens(before: Fields, after: Fields): boolean {
  const isToken = (key: string): boolean => /token$|^(refresh|access)$/i.test(key) && typeof before[key] === 'string';
  return Object.keys(before).every((key) => !isToken(key) || !before[key] || /^\S+$/.test(textOf(after[key])));
}

/** An encrypted file can only be judged by its form. */
function shapeOf(text: string): string {
  return text.replace(/[\da-f]+/g, '0');
}

function claimsOf(token: string): string {
  return Buffer.from(token.split('.')[1] ?? '', 'base64url').toString();
}

function indentOf(text: string): number {
  return text.startsWith('{\n') ? 2 : 0;
}

function parse(text: string): Fields | undefined {
  const value: unknown = tried(() => JSON.parse(text));
  return isFields(value) ? value : undefined;
}

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}
