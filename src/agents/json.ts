import { tried } from '../system/errors.ts';
/** An object from outside: any field may be missing, or of another type. */
export type Json = Record<string, unknown>;

/** `JSON.parse` takes any depth, but writing or comparing the value would overflow the stack. */
export const MAX_DEPTH = 100;
const MAX_COMPLAINT = 8000;

export function parseObject(text: string): Json | undefined {
  const object = text.trimStart().startsWith('{') ? tried(() => JSON.parse(text)) : undefined;
  return isTooDeep(object) ? undefined : object;
}

export function isTooDeep(value: unknown, room = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return room === 0 || Object.values(value).some((inner) => isTooDeep(inner, room - 1));
}

export function objectOf(value: unknown): Json {
  return typeof value === 'object' && value !== null ? (value as Json) : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/** The start of a server's complaint. Patterns search it, and it may quote a whole page. */
export function complaintOf(value: unknown): string {
  return textOf(value).slice(0, MAX_COMPLAINT);
}

/** Bounded, so that no sum of amounts is infinite. */
export function amountOf(value: unknown): number | undefined {
  return typeof value === 'number' && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? value : undefined;
}

/** Adds up the named fields of an object. */
export function sumOf(value: unknown, fields: string[]): number {
  return fields.reduce((sum, field) => sum + (amountOf(objectOf(value)[field]) ?? 0), 0);
}
