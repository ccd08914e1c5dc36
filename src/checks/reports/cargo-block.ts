import type { TestStatus } from '../../core/results.ts';
import { type Case, detached } from './cases.ts';

export const DOC_TESTS = 'doc-tests';

const TEST = /test (\S+|\S+ - .*?\(line \d+\))( - [a-z ]+)? \.\.\. (ok$|FAILED|ignored)?/;
const SUMMARY = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured/;
const DOC_LINE = / ?(?:- )?\(line (\d+)\)$/;
const STATUSES: Record<string, TestStatus> = { ok: 'pass', FAILED: 'fail', ignored: 'skip' };
const MAX_MESSAGE = 4000;
const BYTES_PER_TEST = 100;

/** What one test binary printed, from `running N tests` to `test result`. */
export class CargoBlock {
  summary?: { passed: number; failed: number };
  /** The tests have run, and what they printed follows. It may look like anything. */
  explaining = false;
  /** Such as " - should panic". It is part of the id, since a test that gains one is no longer the same test. */
  private readonly modes = new Map<string, string>();
  /** A status is absent when a test's own output came between its name and its result. */
  private readonly statuses = new Map<string, TestStatus | undefined>();
  private readonly messages = new Map<string, string>();
  private explained?: string;
  /** The names under the latest `failures:`. */
  private failures?: string[];

  constructor(private readonly planned: number) {}

  get kind(): 'tests' | 'doc-tests' | 'unknown' {
    const [first] = this.statuses.keys();
    if (first === undefined) return 'unknown';
    return DOC_LINE.test(first) ? 'doc-tests' : 'tests';
  }

  /** Returns how many bytes it kept. */
  add(text: string): number {
    if (this.closes(text)) return 0;
    if (text === 'failures:' || text === 'successes:') {
      this.explaining = true;
      this.explained = undefined;
      this.failures = text === 'failures:' ? [] : undefined;
      return 0;
    }
    if (this.explaining) return this.explain(text);
    const [, name, mode, word = ''] = (text.includes(' ... ') && TEST.exec(text)) || [];
    if (name === undefined) return 0;
    this.statuses.set(detached(name), STATUSES[word]);
    if (mode) this.modes.set(detached(name), detached(mode));
    return BYTES_PER_TEST + name.length;
  }

  cases(file: string): Case[] {
    const cases = this.statuses.size > 0 ? this.named(file) : this.unnamed(file);
    if (this.summary) return cases;
    const message = `${file} stopped before all of its ${this.planned} tests had reported.`;
    return [...cases, { file, names: [], status: 'error', message }];
  }

  private closes(text: string): boolean {
    const counts = SUMMARY.exec(text)?.slice(1).map(Number);
    if (counts?.reduce((sum, count) => sum + count) !== this.planned) return false;
    const [passed = 0, failed = 0] = counts;
    this.summary = { passed, failed };
    this.explaining = false;
    return true;
  }

  private explain(text: string): number {
    const name = /^---- (.*) stdout ----$/.exec(text)?.[1];
    if (name !== undefined) {
      this.explained = detached(name);
      return 0;
    }
    if (this.explained === undefined) {
      if (!text.startsWith('    ')) return 0;
      this.failures?.push(detached(text.trim()));
      return BYTES_PER_TEST + text.length;
    }
    const before = this.messages.get(this.explained) ?? '';
    if (before.length > MAX_MESSAGE || text.startsWith('note: run with `RUST_BACKTRACE')) return 0;
    // The thread's number differs from run to run.
    this.messages.set(this.explained, before + detached(`${text.replace(/^(thread '.*') \(\d+\)/, '$1')}\n`));
    return BYTES_PER_TEST + text.length;
  }

  /** Doc-tests lose their line numbers. Those of one item are told apart by their order in the file. */
  private named(file: string): Case[] {
    const statuses = new Map(this.statuses);
    for (const name of this.failures ?? []) statuses.set(name, 'fail');
    const lineOf = (name: string): number => Number(DOC_LINE.exec(name)?.[1] ?? 0);
    return [...statuses]
      .filter(([, status]) => status !== undefined || this.summary)
      .sort(([a], [b]) => lineOf(a) - lineOf(b))
      .map(([name, status = 'pass']) => ({
        file,
        names: [name.replace(DOC_LINE, '') + (this.modes.get(name) ?? '')],
        status,
        message: this.messages.get(name),
      }));
  }

  /** Counts cannot show which test broke, so a binary that names no tests is one test. */
  private unnamed(file: string): Case[] {
    if (!this.summary || this.planned === 0) return [];
    const { passed, failed } = this.summary;
    const status = failed > 0 ? 'fail' : passed > 0 ? 'pass' : 'skip';
    return [{ file, names: ['all tests'], status, message: [...this.messages.values()].join('\n') }];
  }
}
