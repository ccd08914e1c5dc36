import { PassThrough } from 'node:stream';
import type { Asker } from '../builder/interview.ts';
import { PawlError } from '../system/errors.ts';
import { EXIT } from '../system/exit.ts';
import { isTerminal } from '../text/terminal.ts';
import { type CommonFlags, progressStream } from './output.ts';

/** `npm run` and `npx` pass on a Ctrl-C that the terminal has delivered already. */
const ECHO_MS = 50;

/** Only a person at a terminal is asked. */
export function willAsk(flags: CommonFlags): boolean {
  return !flags.yes && process.stdin.isTTY === true && process.stdin.readable && isTerminal(progressStream(flags));
}

export async function ask(
  message: string,
  flags: CommonFlags,
  signal?: AbortSignal,
  initialValue = true,
): Promise<boolean> {
  const { confirm } = await import('@clack/prompts');
  const output = progressStream(flags);
  const reply = await confirm({ message, signal, output, initialValue });
  output.write('\n');
  return reply === true;
}

/** For what must not happen unasked, even without a terminal. `done` completes "Nothing was". */
export async function requireYes(question: string, done: string, flags: CommonFlags): Promise<void> {
  if (flags.yes) return;
  if (!willAsk(flags))
    throw new PawlError(`Nothing was ${done}: there is no terminal to ask on.`, 'Having read the above, add --yes.');
  if (!(await ask(question, flags, undefined, false))) throw declined();
}

/** Undefined when the user cancels. */
export async function choose(
  message: string,
  choices: string[],
  flags: CommonFlags,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { select } = await import('@clack/prompts');
  const output = progressStream(flags);
  const reply = await select({ message, options: choices.map((value) => ({ value })), signal, output });
  output.write('\n');
  return typeof reply === 'symbol' ? undefined : reply;
}

export async function askText(message: string, flags: CommonFlags, signal: AbortSignal): Promise<string | undefined> {
  const { text } = await import('@clack/prompts');
  const reply = await text({ message, signal, output: progressStream(flags) });
  return typeof reply === 'symbol' ? undefined : reply?.trim().slice(0, 1000) || undefined;
}

/** Asks an interview's questions. Ctrl-C at any of them ends it. */
export async function asker(flags: CommonFlags): Promise<Asker> {
  const { confirm, select, text } = await import('@clack/prompts');
  const output = progressStream(flags);
  const answered = <T>(reply: T | symbol): T => {
    if (typeof reply === 'symbol') throw declined();
    return reply;
  };
  return {
    async text(message, initialValue, vet) {
      const validate = (typed = ''): string | undefined => {
        try {
          vet?.(typed.trim());
        } catch (error) {
          if (!(error instanceof PawlError)) throw error;
          return `${error.message} ${error.hint}`;
        }
      };
      const reply = await joiningLines((input) => text({ message, initialValue, validate, input, output }));
      return (answered<string>(reply) ?? '').trim();
    },
    async pick(message, choices) {
      const options = Object.entries(choices).map(([value, label]) => ({ value, label }));
      return answered<string>(await select({ message, options, output }));
    },
    yes: async (message, initialValue) => answered<boolean>(await confirm({ message, initialValue, output })),
  };
}

/** A prompt ends at the first line break, and would drop the rest of a paste. So those inside one become spaces. */
async function joiningLines<T>(prompt: (input: PassThrough) => Promise<T>): Promise<T> {
  const { stdin } = process;
  const input = Object.assign(new PassThrough(), { isTTY: true, setRawMode: (on: boolean) => stdin.setRawMode(on) });
  // Latin-1 keeps each byte, also of a character that two chunks share.
  const pass = (chunk: Buffer): void => {
    input.write(chunk.toString('latin1').replace(/[\r\n]+(?=[\t -\xff])/g, ' '), 'latin1');
  };
  stdin.on('data', pass).resume();
  try {
    return await prompt(input);
  } finally {
    stdin.off('data', pass).pause();
  }
}

/** Standard input, or as much of it as shows that it has more than `maxBytes`. */
export async function readInput(what: string, maxBytes: number): Promise<Buffer> {
  if (process.stdin.isTTY) process.stderr.write(`Type ${what}, and then Ctrl-D on a line of its own.\n`);
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > maxBytes) break;
  }
  return Buffer.concat(chunks);
}

export function declined(): Error {
  return new DOMException('The user said no', 'AbortError');
}

/** The first Ctrl-C asks for a clean stop. The second ends Pawl at once, and the watchdog ends what it ran. */
export function interrupts(onFirst: () => void): AbortSignal {
  const controller = new AbortController();
  let first = Infinity;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => {
      if (performance.now() - first > ECHO_MS) process.exit(EXIT.interrupted);
      if (controller.signal.aborted) return;
      first = performance.now();
      onFirst();
      controller.abort();
    });
  }
  return controller.signal;
}
