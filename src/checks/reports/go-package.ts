import { type Case, MAX_NESTING } from './cases.ts';

type Ending = 'pass' | 'fail' | 'skip';

const MAX_OUTPUT = 8000;
const FRAMING = /^\s*(=== (RUN|PAUSE|CONT|NAME)|--- (PASS|FAIL|SKIP):) /;

/** One run of one Go package's tests. */
export class GoPackage {
  private readonly results = new Map<string, { status: Ending; message?: string }>();
  /** Of the tests that have not ended. The package's own is under the empty name. */
  private readonly outputs = new Map<string, string>();
  private readonly active = new Set<string>();
  /** Names that begin another test's, and were not at work when that started. Its name has a slash of its own. */
  private readonly strangers = new Map<string, string[]>();
  private ending?: Ending;
  private buildError?: string;
  /** The test binary printed its last word, which it does only after all its tests. */
  private complete = false;
  /** `go` ran a test binary. Under -cover, a package without test files passes too. */
  private ranBinary = false;

  constructor(private readonly name: string) {}

  /** Returns how many characters it kept. */
  print(test: string | undefined, output: string): number {
    if (test === undefined && (output === 'PASS\n' || output === 'FAIL\n')) this.complete = true;
    if (test === undefined && /^(ok {2}|FAIL)\t/.test(output)) {
      this.ranBinary = true;
      return 0;
    }
    const before = this.outputs.get(test ?? '') ?? '';
    if (before.length >= MAX_OUTPUT || FRAMING.test(output)) return 0;
    this.outputs.set(test ?? '', before + output);
    return output.length;
  }

  step(test: string, action: 'run' | 'pause' | 'cont'): void {
    const idle = action === 'run' ? parentsOf(test).filter((name) => !this.active.has(name)) : [];
    if (idle.length > 0) this.strangers.set(test, idle);
    if (action === 'pause') this.active.delete(test);
    else this.active.add(test);
  }

  /** Returns how many characters it let go. Under -count, one failure decides. */
  endTest(test: string, status: Ending): number {
    const output = this.outputs.get(test) ?? '';
    this.outputs.delete(test);
    this.active.delete(test);
    if (this.results.get(test)?.status === 'fail') return output.length;
    this.results.set(test, { status, message: status === 'fail' ? output : undefined });
    return status === 'fail' ? 0 : output.length;
  }

  end(ending: Ending, buildError?: string): void {
    this.ending = ending;
    this.buildError = buildError;
  }

  cases(): Case[] {
    const tests = [...this.results];
    const failed = tests.filter(([, { status }]) => status === 'fail');
    const above = ([test]: [string, unknown]): string[] =>
      parentsOf(test).filter((name) => !this.strangers.get(test)?.includes(name));
    const parents = new Set(tests.flatMap(above));
    const explained = new Set(failed.flatMap(above));
    const cases = tests.flatMap(([test, result]): Case[] => {
      const own = { file: this.name, names: test.split('/'), ...result };
      if (!parents.has(test)) return [own];
      return result.status === 'fail' && !explained.has(test) ? [{ ...own, status: 'error' }] : [];
    });
    const problem = this.problem(failed.length > 0);
    if (!problem) return cases;
    const message = [problem, ...this.outputs.values()].join('\n');
    return [...cases, { file: this.name, names: [], status: 'error', message }];
  }

  private problem(hasFailures: boolean): string | undefined {
    if (this.buildError) return `The package does not build.\n${this.buildError}`;
    if (this.ending === 'skip' || (this.ending === 'pass' && !this.ranBinary)) return undefined;
    if (!this.ending || !this.complete) return 'The package stopped before all of its tests had reported.';
    return this.ending === 'fail' && !hasFailures ? 'The package failed outside of its tests.' : undefined;
  }
}

function parentsOf(test: string): string[] {
  // A name may hold data with any number of slashes, and those beyond the limit part no subtests.
  const names = test.split('/', MAX_NESTING + 1).slice(0, -1);
  return names.map((_, i) => names.slice(0, i + 1).join('/'));
}
