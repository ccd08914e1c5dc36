import type { FailRule } from '../core/contract.ts';
import { clip } from '../core/words.ts';
import type { LoopFlags } from '../loop-file/flags.ts';
import { compiles } from '../loop-file/schema.ts';
import { PawlError } from '../system/errors.ts';
import { shellWord } from '../system/quote.ts';

/** All that `pawl new` is told. The interview fills in what the flags leave open, in the flags' own spelling. */
export interface Answers extends LoopFlags {
  name?: string;
  template?: string;
  set?: string[];
  goal?: string;
  trigger?: string;
  ops?: string;
  discover?: string;
  maxItems?: string;
  deliver?: string;
  find?: string;
  action?: string;
  fail?: string;
  live?: boolean;
  state?: string;
  gate?: string[];
  convention?: string[];
  use?: string[];
  pattern?: string;
  rubric?: string;
  byHand?: string;
}

export const FAILS = {
  exit: 'a non-zero exit code, or a failing test',
  'any-output': 'any output at all',
  matches: 'a line that matches a regular expression',
  missing: 'no line that matches a regular expression',
  equals: 'an exact output, such as 0',
};

/** The entry of a table that a flag names. */
export function entryOf<T>(table: Record<string, T>, key: string, flag: string): T {
  const entry = Object.entries(table).find(([name]) => name === key.trim().toLowerCase());
  if (entry) return entry[1];
  throw new PawlError(`${flag} cannot be "${clip(key, 60)}".`, `Choose from: ${Object.keys(table).join(', ')}.`);
}

/** The text before the first separator, and the text after it. */
export function halves(text: string, separator: string): [string, string] {
  const [key = '', ...rest] = text.split(separator);
  return [key.trim(), rest.join(separator)];
}

/** What people type where an empty answer is meant. */
export function isNothing(answer: string): boolean {
  return /^\s*(no|none|nothing( else)?|n\/a|-)?[\s.]*$/i.test(answer);
}

/** A name becomes a folder, a skill and a word in a launch line, so it keeps to what all three allow. */
export function nameOf(name = ''): string {
  if (name.length <= 64 && /^[a-z\d]+(-[a-z\d]+)*$/.test(name)) return name;
  const words = name.toLowerCase().match(/[a-z\d]+/g) ?? ['dead-links'];
  throw new PawlError(
    name ? `"${clip(name, 80)}" cannot be a loop's name.` : 'The loop has no name.',
    `Use up to 64 lower-case letters, digits and hyphens: pawl new ${words.slice(0, 4).join('-').slice(0, 64)}`,
  );
}

export function failRuleOf(written = 'exit'): FailRule | undefined {
  const [kind, text] = halves(written, ':');
  const rules = {
    exit: undefined,
    'any-output': { 'any-output': true },
    matches: { matches: text },
    missing: { missing: text },
    equals: { equals: text },
  } satisfies Record<keyof typeof FAILS, FailRule | undefined>;
  const rule = entryOf(rules, kind, '--fail');
  if (!rule || 'any-output' in rule) return rule;
  if (!text) throw new PawlError(`--fail ${kind} has no text.`, `Add it: --fail '${kind}:MISMATCH'`);
  if ('equals' in rule || compiles(text)) return rule;
  throw new PawlError(`"${clip(text, 60)}" is no regular expression.`, 'Put a \\ before each bracket that is text.');
}

/** The command line that gives the same answers. */
export function commandLine({ name = '', ...answers }: Answers): string {
  const flags = Object.entries(answers).flatMap(([key, values]) => {
    const flag = `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    return [values || []].flat().map((value) => (value === true ? flag : `${flag} ${shellWord(value)}`));
  });
  return ['pawl new', name, ...flags].join(' ');
}
