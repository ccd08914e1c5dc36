import { stripVTControlCharacters } from 'node:util';
import type { Part } from '../core/results.ts';
import { clip, duration } from '../core/words.ts';
import { PawlError } from '../system/errors.ts';
import type { Env, Exit, Job } from '../system/process.ts';
import type { Site } from '../system/site.ts';

export interface Limits {
  timeoutMs?: number;
  signal: AbortSignal;
  env?: Env;
  onChunk?: Job['onChunk'];
  /** Is handed a way to ask how many tests have finished, for each run of the command. */
  onCount?(finished: () => number): void;
  /** The tests to run, where the runner can select. */
  part?: Part;
}

/** The metric or the verifier could not measure. That is neither a pass nor a score. */
export class NoResult extends PawlError {
  readonly lacks = 'result';

  constructor(
    message: string,
    readonly output: string,
    cure?: string,
  ) {
    const lastWords = clip(output.slice(-400), 400);
    const printed = lastWords && `It printed: ${lastWords}\n`;
    super(message, printed + (cure || 'Mend it until it measures your project as it is now.'));
  }
}

export function cutShort({ cut }: Exit, timeoutMs = 0): string | undefined {
  if (cut === 'time') return `it was stopped at the check-time limit of ${duration(timeoutMs)}`;
  return cut === 'output' ? 'it was stopped after printing more than 1 GB' : undefined;
}

export function withoutColours(text: string): string {
  // Rust's test harness resets its colours with a sequence that Node does not strip.
  return text.includes('\u001b') ? stripVTControlCharacters(text.replaceAll('\u001b(B', '')) : text;
}

/** The end of some output, fit to be shown. */
export function lastLines(output: string, most: number, width = 200): string[] {
  const lines = withoutColours(output.slice(-16_384)).split(/[\r\n]/);
  return lines
    .filter((line) => line.trim() && !/^\s+at /.test(line))
    .slice(-most)
    .map((line) => clip(line, width));
}

/** Without colours, and without the copy's own path, which differs from copy to copy and would mislead a maker. */
export function plainOutput(output: string, { root }: Site): string {
  return withoutColours(output).replaceAll(`file://${root}/`, '').replaceAll(`${root}/`, '');
}
