import type { TestStatus } from '../../core/results.ts';
import type { Case } from './cases.ts';
import { checked, readJson } from './json.ts';

interface MochaTest {
  title: string;
  fullTitle: string;
  file?: string;
  err?: { message?: string; stack?: string };
}

type MochaReport = Record<'tests' | 'pending' | 'failures', MochaTest[]>;

/** Reads mocha's JSON report. A failure that is not among its tests is a hook's. */
export function parseMocha(text: string): Case[] {
  return checked(readJson(text, 'failures', casesOf));
}

function casesOf({ tests, pending, failures }: MochaReport): Case[] {
  const [known, skipped, failed] = [keys(tests), keys(pending), keys(failures)];
  const statusOf = (test: MochaTest): TestStatus => {
    if (failed.has(key(test))) return 'fail';
    return skipped.has(key(test)) ? 'skip' : 'pass';
  };
  const hooks = failures.filter((failure) => !known.has(key(failure)));
  return [...tests.map((test) => caseOf(test, statusOf(test))), ...hooks.map((hook) => caseOf(hook, 'error'))];
}

function caseOf({ title, fullTitle, file, err }: MochaTest, status: TestStatus): Case {
  const suite = fullTitle.slice(0, fullTitle.length - title.length);
  return { file, names: [suite, title], status, message: err?.stack ?? err?.message };
}

function keys(tests: MochaTest[]): Set<string> {
  return new Set(tests.map(key));
}

/** Each list repeats a test's whole entry, which tells two tests of one name apart. */
function key(test: MochaTest): string {
  return JSON.stringify(test);
}
