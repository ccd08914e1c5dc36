import fs from 'node:fs';
import { tried } from '../../system/errors.ts';
import type { Site } from '../../system/site.ts';
import { withoutColours } from '../command.ts';
import { walk } from './files.ts';
import { logFolder } from './install.ts';

/** What is read of one log at one look. */
const MAX_BYTES = 1024 ** 2;
/** A result in a hook's log, or among Go's events. */
const LOGGED = /^\{"test":|^\{.{0,80}"Action":"(?:pass|fail|skip)","Package":"[^"]*","Test":/gm;
/** A result as cargo, TAP, bun or deno print it. Vitest prints how many a file has. */
const PRINTED =
  /^(?:.* \.\.\. (?:ok|FAILED|ignored)\b|(?:not )?ok \d|\((?:pass|fail|skip)\) | [✓❯↓] .*\((\d+) tests?\b)/;

/** Counts the tests that a command has finished so far. It is a rough count for whoever waits, and decides nothing. */
export class TestCount {
  private printed = 0;
  private logged = 0;
  private readonly offsets = new Map<string, number>();

  constructor(private readonly site: Site) {}

  line(text: string): void {
    const found = text.length < 500 && PRINTED.exec(withoutColours(text));
    if (found) this.printed += Number(found[1] ?? 1);
  }

  /** The logs are read only when somebody asks. */
  now(): number {
    for (const file of tried(() => walk(logFolder(this.site), 1)) ?? [])
      this.logged += tried(() => this.newLines(file))?.match(LOGGED)?.length ?? 0;
    return this.logged || this.printed;
  }

  private newLines(file: string): string {
    const offset = this.offsets.get(file) ?? 0;
    const length = Math.min(MAX_BYTES, fs.statSync(file).size - offset);
    if (length <= 0) return '';
    // The tests can write to this folder, and a pipe in place of a log must not hold the run up.
    const handle = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK | fs.constants.O_NOFOLLOW);
    try {
      const buffer = Buffer.alloc(length);
      const text = buffer.toString('latin1', 0, fs.readSync(handle, buffer, 0, length, offset));
      const whole = text.lastIndexOf('\n') + 1 || (length === MAX_BYTES ? length : 0);
      this.offsets.set(file, offset + whole);
      return text.slice(0, whole);
    } finally {
      fs.closeSync(handle);
    }
  }
}
