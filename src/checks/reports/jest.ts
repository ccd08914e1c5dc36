import type { TestStatus } from '../../core/results.ts';
import type { Case } from './cases.ts';
import { checked, readJson } from './json.ts';

interface JestFile {
  name: string;
  status: string;
  message?: string;
  assertionResults: { ancestorTitles: string[]; title: string; status: string; failureMessages?: string[] | null }[];
}

const STATUSES = new Map<string, TestStatus>([
  ['passed', 'pass'],
  ['failed', 'fail'],
  ['todo', 'todo'],
]);

/** Reads the JSON report of jest, which is also that of vitest. */
export function parseJest(text: string): Case[] {
  return checked(
    readJson(text, 'testResults', (report: { testResults: JestFile[] }) => report.testResults.flatMap(casesOf)),
  );
}

function casesOf({ name: file, status, message, assertionResults }: JestFile): Case[] {
  const cases: Case[] = assertionResults.map((test) => ({
    file,
    names: [...test.ancestorTitles, test.title].map(String),
    status: STATUSES.get(test.status) ?? 'skip',
    message: test.failureMessages?.join('\n'),
  }));
  const unexplained = status === 'failed' && !cases.some((one) => one.status === 'fail');
  return unexplained ? [...cases, { file, names: [], status: 'error', message }] : cases;
}
