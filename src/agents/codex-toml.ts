import { tried } from '../system/errors.ts';
import type { Json } from './json.ts';

/** The library is loaded only where Codex's settings are read, which an idle tick never does. */
export function parseToml(text: string): Json | undefined {
  const { parse }: typeof import('smol-toml') = require('smol-toml');
  return tried(() => parse(text, { integersAsBigInt: 'asNeeded' }));
}

export type Toml = string | number | boolean | Toml[] | { [key: string]: Toml };

/** A value as `codex -c` takes it. Only inside such a table can a key hold a dot. */
export function toml(value: Toml): string {
  if (Array.isArray(value)) return `[${value.map(toml).join(',')}]`;
  // TOML reads JSON's escapes, and also wants one for DEL.
  if (typeof value !== 'object') return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
  const pairs = Object.entries(value).map(([key, inner]) => `${toml(key)}=${toml(inner)}`);
  return `{${pairs.join(',')}}`;
}

export function overrides(settings: string[]): string[] {
  return settings.flatMap((setting) => ['-c', setting]);
}

const SETTING_FLAG = /^(-[cp]|--(config|profile|enable|disable)(?==|$))=?(.*)$/s;

/** The flags among these that change Codex's settings, and which its other commands take too. */
export function settingsIn(args: string[]): string[] {
  return args.flatMap((arg, index) => {
    const match = SETTING_FLAG.exec(arg);
    if (!match) return [];
    return match[3] ? [arg] : args.slice(index, index + 2);
  });
}
