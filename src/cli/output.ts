import { clip } from '../core/words.ts';
import { DamagedStore, explained, messageOf, PawlError } from '../system/errors.ts';
import { EXIT } from '../system/exit.ts';
import { quoted } from '../system/quote.ts';
import type { MarkedRow } from '../text/rows.ts';
import { colours, layOut, printable, printableJson } from '../text/terminal.ts';

export interface CommonFlags {
  json?: boolean;
  yes?: boolean;
  run?: string;
  detach?: boolean;
  /** The whole preview, in place of the short one. */
  full?: boolean;
  /** Another command has called this one, and prints the one JSON document itself. */
  isInner?: boolean;
}

/** A command's result: one JSON document, or rows for a person. */
export function answer(flags: CommonFlags, document: object, rows: MarkedRow[]): void {
  if (flags.json && flags.isInner) return;
  process.stdout.write(flags.json ? printableJson(document) : layOut(rows, process.stdout));
}

/** A result of any size, at the pace of its reader. It stops where the reader has gone. */
export async function print(parts: AsyncIterable<string | Buffer> | Iterable<string | Buffer>): Promise<void> {
  for await (const part of parts) {
    const error = await new Promise((resolve) => process.stdout.write(part, resolve));
    if (error) return;
  }
}

/** Where all but the result goes. */
export function progressStream(flags: CommonFlags): NodeJS.WriteStream {
  return flags.json ? process.stderr : process.stdout;
}

function damaged({ dir, message }: DamagedStore): PawlError {
  return new PawlError(
    `The snapshots in ${dir} are damaged: ${clip(message.split('\n')[0] ?? '', 200)}`,
    `Restore that folder. Or set it aside, with the work of the runs so far, and start a new run: mv ${quoted(dir)} ${quoted(`${dir}.damaged`)}`,
  );
}

export function fail(thrown: unknown, json: boolean): void {
  const error = thrown instanceof DamagedStore ? damaged(thrown) : explained(thrown);
  const report = (code: number, message: string, hint: string): void => {
    const { red } = colours(process.stderr);
    process.stderr.write(`${red('pawl:')} ${printable(message)}\n${printable(hint)}\n`);
    if (json) answer({ json }, { error: { message, hint } }, []);
    process.exitCode = code;
  };

  if (error instanceof PawlError) report(EXIT.refused, error.message, error.hint);
  else if (error instanceof Error && error.name === 'AbortError')
    report(EXIT.interrupted, 'Stopped.', 'Nothing was changed.');
  else {
    const trace = process.env.PAWL_DEBUG && error instanceof Error ? error.stack : undefined;
    const hint = 'What was recorded is safe, and pawl resume goes on. For a bug report, repeat it with PAWL_DEBUG=1.';
    report(EXIT.fault, `This is a fault in Pawl: ${messageOf(error)}`, trace ?? hint);
  }
}
