import { closest } from 'fastest-levenshtein';
import type * as z from 'zod';
import { clip } from '../core/words.ts';
import { PawlError } from '../system/errors.ts';

export const MAX_DEPTH = 8;
export const TOO_DEEP = {
  message: `this is nested more than ${MAX_DEPTH} deep.`,
  hint: 'No key of a loop takes that.',
};
/** Keys under these are names that the user chose. */
const NAMED =
  /^(checks|guards|holdouts|actions|uses|audit\.pins|audit\.verdicts\.\d+|(maker|checker|council|candidates)(\.\d+)?\.env)$/;
/** Values of these are Pawl's own words, so their case does not matter. */
const WORDS =
  /^(keep|(maker|checker|council|candidates)(\.\d+)?(\.agent)?|metric\.direction|budget\..+|(checks|guards|holdouts)\..+\.report)$/;

type Issue = z.core.$ZodIssue;
/** Says where a value stands, such as "loop.yaml, line 6: ". */
export type Locate = (path: string[]) => string;

/** Keys match in any letter case, with `_` or `-`. */
export function normalKey(key: string, path: string[]): string {
  return NAMED.test(path.join('.')) ? key : key.toLowerCase().replaceAll('_', '-');
}

/** Checks a value against a schema, and explains the first fault. */
export function validate<T>(
  schema: z.ZodType<T>,
  value: unknown,
  locate: Locate,
  nameOf: (path: string[]) => string = keyName,
): T {
  const normal = normalise(value, [], locate);
  const parsed = schema.safeParse(normal);
  if (parsed.success) return parsed.data;
  const issue = plainest(parsed.error.issues);
  const path = issue.path.map(String);

  if (issue.code === 'unrecognized_keys') {
    const [key = ''] = issue.keys;
    const known = issue.message.split(' ');
    throw new PawlError(
      `${locate([...path, key])}unknown key "${clip(key, 60)}". The nearest key is "${closest(key.slice(0, 60), known)}".`,
      `The keys here are: ${known.join(', ')}.`,
    );
  }
  const found = path.reduce((parent: unknown, key) => Object(parent)[key], normal);
  const name = nameOf(path);
  if (found === undefined) throw new PawlError(`${locate(path)}${name} is missing.`, `Add it: ${issue.message}.`);
  const shown = clip(JSON.stringify(found), 60);
  throw new PawlError(`${locate(path)}${name} must be ${issue.message}.`, `It is ${shown}. ${cure(found, issue)}`);
}

function keyName(path: string[]): string {
  return path.length > 0 ? `"${path.join('.')}"` : 'a loop';
}

/** Quotes decide a value's type in YAML: `true` and `[ -f x ]` are no commands, and `"3"` is no number. */
function cure(found: unknown, issue: Issue): string {
  const wanted = typesWanted(issue);
  if (wanted.includes('string')) return 'If that is meant as text, put it in quotes.';
  const isNumeral = typeof found === 'string' && /\d/.test(found) && wanted.includes('number');
  return isNumeral ? 'Write the bare number, with no quotes or signs.' : 'Change it, and run again.';
}

/** The types that would do in the place of one that does not. */
function typesWanted(issue: Issue): string[] {
  if (issue.code === 'invalid_type') return [issue.expected];
  const forms = issue.code === 'invalid_union' ? issue.errors.flat() : [];
  return forms.filter(({ path }) => path.length === 0).flatMap(typesWanted);
}

function normalise(value: unknown, path: string[], locate: Locate): unknown {
  if (path.length > MAX_DEPTH) throw new PawlError(locate(path) + TOO_DEEP.message, TOO_DEEP.hint);
  if (typeof value === 'string' && path.join() === 'risk') return value.trim().toUpperCase();
  if (typeof value === 'string') return WORDS.test(path.join('.')) ? value.trim().toLowerCase() : value;
  if (Array.isArray(value)) return value.map((item, i) => normalise(item, [...path, String(i)], locate));
  // A key with nothing after it, as when its entries are commented out, is as good as absent.
  if (typeof value !== 'object' || value === null) return value ?? undefined;

  const entries = new Map<string, unknown>();
  for (const [written, child] of Object.entries(value)) {
    const key = normalKey(written, path);
    // The schema would drop this name, and the check with it.
    if (key === '__proto__') throw new PawlError(`${locate([...path, key])}"${key}" cannot be a key.`, 'Rename it.');
    if (entries.has(key)) throw new PawlError(`${locate([...path, key])}"${key}" is given twice.`, 'Keep one of them.');
    entries.set(key, normalise(child, [...path, key], locate));
  }
  return Object.fromEntries(entries);
}

/** A misspelt key also makes the right one missing, and the misspelling is the cause. */
function plainest(issues: Issue[]): Issue {
  const opened = issues.map(open);
  return opened.find((issue) => issue.code === 'unrecognized_keys') ?? (opened[0] as Issue);
}

/** Of the forms that a value may take, the one that the user meant explains the fault best. */
function open(issue: Issue): Issue {
  if (issue.code !== 'invalid_union') return issue;
  const isUnknownKey = (inner: Issue): boolean => inner.code === 'unrecognized_keys' && inner.path.length === 0;
  const fitting = issue.errors.filter((form) => form.every((inner) => inner.path.length > 0 || isUnknownKey(inner)));
  const inside = (inner: Issue): Issue => ({ ...inner, path: [...issue.path, ...inner.path] });

  // A list that is only too long has the right form.
  const [long] = issue.errors.find((form) => form.every(({ code }) => code === 'too_big')) ?? [];
  if (long) return inside(long);
  const meant = fitting.filter((form) => !form.some(isUnknownKey));
  if (meant.length === 1) return inside(plainest(meant[0] ?? []));
  const unknown = fitting
    .flat()
    .flatMap((inner) => (inner.code === 'unrecognized_keys' && isUnknownKey(inner) ? [inner] : []));
  const known = [...new Set(unknown.flatMap((inner) => inner.message.split(' ')))];
  const key = unknown.flatMap((inner) => inner.keys).find((name) => !known.includes(name));
  if (meant.length > 0 || key === undefined) return issue;
  return inside({ code: 'unrecognized_keys', keys: [key], path: [], message: known.join(' ') });
}
