import { printable } from './terminal.ts';

/** One line in which nothing is markup, a link, a mention or a reference. */
export function inMarkdown(text: string): string {
  return printable(text)
    .replace(/\s+/g, ' ')
    .replace(/[\\`*_[\]<>|~&$]|^[-+=#]|(?<=^\d+)[.)]/g, '\\$&')
    .replace(/[@#](?=\w)|:(?=\/\/)|(?<=www)\./g, '$&\u2060');
}

/** A block that nothing inside can close. */
export function fencedMarkdown(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${printable(text).trimEnd()}\n${fence}`;
}
