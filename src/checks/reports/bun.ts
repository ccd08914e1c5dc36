import type { TestStatus } from '../../core/results.ts';
import type { Env } from '../../system/process.ts';
import { detached } from './cases.ts';
import { PrintedRuns } from './printed.ts';

const STARTS = /^bun test v\d/;
const ENDS = /^Ran \d+ tests? across \d+ files?\.|^error: regex ".*" matched 0 tests/;
const NO_FILES = /^No tests found!|^The following filters did not match any test files/;
const FILE = /^(?:::group::)?(\S.*\.[cm]?[jt]sx?):(?: \(run #\d+\))?$/;
/** A test's own output may end without a line break. */
const RESULT = /(?:\((pass|fail|skip|todo)\)|^([✓✗»✎])) (.*)$/;
const RECAP = /^\d+ tests? (skipped|todo|failed):$/;
const PASSED = /^ *(\d+) pass$/;
const AFTER_NAME = /( \(attempt \d+\))?( \[[\d.]+m?s\])?$/;
const SOURCE_LINE = /^ *\d+ \| |^ *\^$|^::error /;
const UNHANDLED = '# Unhandled error between tests';
const RULE = /^-{20,}$/;
const SIGNS: Record<string, TestStatus> = { '✓': 'pass', '✗': 'fail', '»': 'skip', '✎': 'todo' };
const MAX_EXPLANATION = 200;

/** Where a variable says that a coding agent started it, bun names only the failures. A terminal would show them all. */
export function namingPasses(env: Env): Env {
  return env.CLAUDECODE && !env.AGENT ? { AGENT: '0' } : {};
}

/** Reads the output of `bun test`. A failure's explanation comes before its name. */
export class BunOutput extends PrintedRuns {
  protected readonly format = 'bun';
  private started = 0;
  private ended = 0;
  /** The passes that bun counted, less those that it named. */
  private unnamed = 0;
  private file?: string;
  private lines: string[] = [];
  private isRecap = false;
  /** How many rules are yet to come, before and after an error between tests. */
  private rules = 0;

  protected read(text: string): void {
    const file = FILE.exec(text)?.[1];
    const passed = PASSED.exec(text)?.[1];
    if (STARTS.test(text)) this.started++;
    else if (ENDS.test(text) || NO_FILES.test(text)) this.end();
    else if (passed) this.unnamed += Number(passed);
    else if (RECAP.test(text)) this.isRecap = true;
    else if (file) [this.file, this.lines] = [detached(file), []];
    else if (this.file && !this.isRecap && !SOURCE_LINE.test(text)) this.readInFile(text);
  }

  protected state(): 'unread' | 'cut' | 'whole' {
    if (this.started === 0) return 'unread';
    if (this.ended < this.started) return 'cut';
    return this.unnamed > 0 ? 'unread' : 'whole';
  }

  private readInFile(text: string): void {
    const [, word, sign = '', title] = RESULT.exec(text) ?? [];
    const last = this.cases.at(-1);
    if (title !== undefined) this.result((word as TestStatus) ?? SIGNS[sign], title.replace(AFTER_NAME, ''));
    else if (text === UNHANDLED) [this.rules, this.lines] = [2, []];
    else if (this.rules > 0 && RULE.test(text)) this.rule();
    else if (text.startsWith('  ^ this test') && last) this.explain(last, text.slice(4));
    else if (this.lines.push(detached(text)) > MAX_EXPLANATION) this.lines.splice(MAX_EXPLANATION / 2, 1);
  }

  private rule(): void {
    if (--this.rules === 0) this.result('error', '');
  }

  private result(given: TestStatus, title: string): void {
    // A hook that throws is shown as a test without a name.
    const status = given === 'fail' && title.endsWith('(unnamed)') ? 'error' : given;
    const message = status === 'fail' || status === 'error' ? this.lines.join('\n') : undefined;
    this.record({ file: this.file, names: [title], status, message });
    if (status === 'pass') this.unnamed--;
    this.lines = [];
  }

  private end(): void {
    this.ended++;
    [this.file, this.isRecap] = [undefined, false];
  }
}
