import type { TestStatus } from '../../core/results.ts';
import { type Case, detached, MAX_NESTING } from './cases.ts';
import { PrintedRuns } from './printed.ts';

const FILE = /^running \d+ tests? from (\S.*)$/;
const RESULT =
  /^(.*) \.\.\. (ok|FAILED|ignored|cancelled|INCOMPLETE)( \(due to \d+ failed steps?\))?(?: \(\d[^()]*\))?$/;
/** Under `--parallel`, each line names its file and all of its parents. */
const WITH_FILE = /^(\.\.?\/.*?) => (.*)$/;
const UNCAUGHT = /^Uncaught error from (.*) FAILED$/;
const LEFT_EARLY = /^note (.*) called `Deno\.exit\(\d+\)` from outside any test/;
const OUTPUT_STARTS = /^------- ((pre|post)-test )?output -------$/;
const OUTPUT_ENDS = /----- ((pre|post)-test )?output end -----$/;
const EXPLAINED = /^(.*) => (\S.*):\d+:\d+$|^(\S.*) \(uncaught error\)$/;
const ENDS = /^(?:ok|FAILED) \| \d+ passed .*\| \d+ failed/;
const STATUSES: Record<string, TestStatus> = { ok: 'pass', ignored: 'skip' };

/** Reads the output of `deno test`. Its JUnit file leaves out a test file that does not load. */
export class DenoOutput extends PrintedRuns {
  protected readonly format = 'deno';
  private isOpen = false;
  private wasCut = false;
  private hasRun = false;
  private section: 'tests' | 'output' | 'errors' | 'recap' = 'tests';
  private file?: string;
  private parents: string[] = [];
  /** The tests and steps that have steps of their own. */
  private readonly withSteps = new Set<string>();
  /** By name, the failures whose explanations are yet to come. */
  private readonly unexplained = new Map<string, Case[]>();
  private explained?: Case;

  protected read(text: string): void {
    if (this.section === 'output') this.section = OUTPUT_ENDS.test(text) ? 'tests' : 'output';
    else if (ENDS.test(text)) this.end();
    else if (this.isOpen && text.trim() === 'ERRORS') this.section = 'errors';
    else if (this.isOpen && text.trim() === 'FAILURES') this.section = 'recap';
    else if (this.section === 'errors') this.readError(text);
    else if (this.section === 'tests') this.readTest(text);
  }

  protected state(): 'unread' | 'cut' | 'whole' {
    if (!this.hasRun) return 'unread';
    return this.isOpen || this.wasCut ? 'cut' : 'whole';
  }

  private readTest(text: string): void {
    const [, title, word = '', bySteps] = RESULT.exec(text) ?? [];
    const [, own, path] = WITH_FILE.exec(title ?? '') ?? [];
    const [file, broken, left] = [FILE, UNCAUGHT, LEFT_EARLY].map((pattern) => pattern.exec(text)?.[1]);
    if (file || own || broken || left) [this.isOpen, this.hasRun] = [true, true];
    if (text.endsWith('Aborting the test run.')) this.wasCut = true;
    else if (OUTPUT_STARTS.test(text)) this.section = 'output';
    else if (file) this.file = detached(file);
    else if (broken) this.failure(broken, [], 'error');
    else if (left) this.record({ file: left, names: [], status: 'error', message: text });
    else if (own && path) this.result(own, path.split(' ... '), word, bySteps);
    else if (this.file && title) this.result(this.file, this.pathOf(title), word, bySteps);
    else if (this.file && text.endsWith(' ...')) this.parents = this.pathOf(detached(text.slice(0, -4)));
  }

  /** A step stands two spaces further in than its parent. */
  private pathOf(title: string): string[] {
    const name = title.trimStart();
    return [...this.parents.slice(0, Math.min((title.length - name.length) / 2, MAX_NESTING)), name];
  }

  private result(file: string, names: string[], word: string, bySteps?: string): void {
    const status = STATUSES[word] ?? 'fail';
    const isParent = this.withSteps.delete([file, ...names].join('\n'));
    if (names.length > 1) this.withSteps.add(detached([file, ...names.slice(0, -1)].join('\n')));
    if (status === 'fail' && !bySteps) this.failure(file, names, isParent ? 'error' : 'fail');
    else if (!isParent) this.record({ file, names, status });
  }

  private failure(file: string, names: string[], status: TestStatus): void {
    const key = detached(names.length > 0 ? names.join(' ... ') : file);
    if (!this.unexplained.has(key)) this.unexplained.set(key, []);
    this.unexplained.get(key)?.push(this.record({ file, names, status }));
  }

  private readError(text: string): void {
    const [, name, , broken] = EXPLAINED.exec(text) ?? [];
    const next = this.unexplained.get(name ?? broken ?? '')?.shift();
    if (next) this.explained = next;
    else if (this.explained) this.explain(this.explained, text);
  }

  private end(): void {
    [this.isOpen, this.section, this.file, this.explained] = [false, 'tests', undefined, undefined];
    this.unexplained.clear();
  }
}
