import path from 'node:path';
import { clip } from '../core/words.ts';
import { PawlError } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import { quoted } from '../system/quote.ts';
import { type Asserted, assertionsIn } from './asserted.ts';

/** A text without these is one command, or a chain of `&&`, and its exit code says all. */
const HAS_SEVERAL = /[;|\n]|(?<![&<>])&(?!&)/;
/** A reader that stops early would kill the writer, and hide its status. Past this, the writer counts as endless. */
const MAX_UNREAD_BYTES = 256 * 1024 ** 2;

export interface Failure {
  command: string;
  code: number;
}

export interface StrictShell {
  text: string;
  /** Once it has run: the commands whose failure the shell's own exit code does not show. */
  failures(): Failure[];
}

/**
 * Rewrites shell text so that each command which must succeed notes its failure in `folder`. It runs as it did, to its
 * end. `set -e` and `pipefail` would change what negations and conditions mean, and miss `a && b` on an earlier line.
 */
export async function strictShell(given: string, folder: string, judgesOutput: boolean): Promise<StrictShell> {
  const plain = { text: given, failures: () => [] };
  if (!HAS_SEVERAL.test(given.trim())) return plain;
  const { parse } = await import('unbash');
  const script = parse(given);
  const [error] = script.errors ?? [];
  if (error) {
    throw new PawlError(
      `This is no valid shell text (${error.message}, in line ${given.slice(0, error.pos).split('\n').length}): ${clip(given, 200)}`,
      'Correct it, or move it into a script and run that.',
    );
  }
  const { commands, readers } = assertionsIn(script, given, judgesOutput);
  if (commands.length === 0) return plain;

  const notes = path.join(folder, 'pawl-failures');
  const wraps = [
    ...commands.map((command, i) => wrapOf(command, i)),
    ...readers.map(({ pos, end }) => ({ pos, end, before: '( trap pawl_drain EXIT; ( ', after: ' ) )' })),
  ];
  // On one line, so that the shell's own messages keep their line numbers.
  const prelude = [
    `pawl_note() { set -- "$?" "$1"; [ "$1" = 0 ] || echo "$2 $1" >> ${quoted(notes)}; return "$1"; };`,
    `pawl_drain() { { command -p head -c ${MAX_UNREAD_BYTES} <&9 >/dev/null 2>&1 & } 9<&0; };`,
  ];
  const failures = (): Failure[] =>
    Array.from(readText(notes)?.matchAll(/^(\d+) (\d+)$/gm) ?? []).flatMap(([, i, status]) => {
      const [command, code] = [commands[Number(i)], Number(status)];
      return command && !command.tolerated.includes(code)
        ? { command: given.slice(command.pos, command.end), code }
        : [];
    });
  return { text: `${prelude.join(' ')} ${wrapped(given, wraps)}`, failures };
}

interface Wrap {
  pos: number;
  end: number;
  before: string;
  after: string;
}

/** A stage runs in a subshell anyway, and a trap there leaves its status as it was. */
function wrapOf({ pos, end, kind }: Asserted, i: number): Wrap {
  if (kind === 'statement') return { pos, end, before: '', after: `; pawl_note ${i}` };
  return { pos, end, before: `( trap 'pawl_note ${i}' EXIT; ( `, after: ' ) )' };
}

/** Of two wraps that share an edge, the longer goes outside. */
function wrapped(text: string, wraps: Wrap[]): string {
  const outerFirst = wraps.toSorted((a, b) => b.end - b.pos - (a.end - a.pos));
  const insertions = [
    ...outerFirst.toReversed().map(({ end, after }) => ({ at: end, added: after })),
    ...outerFirst.map(({ pos, before }) => ({ at: pos, added: before })),
  ].sort((a, b) => a.at - b.at);
  const pieces = insertions.map(({ at, added }, i) => text.slice(insertions[i - 1]?.at ?? 0, at) + added);
  return pieces.join('') + text.slice(insertions.at(-1)?.at);
}
