import type { Result } from '../results.ts';
import { isFailing } from './scores.ts';

/** A test file whose tests have other names on each run. */
export interface Renaming {
  check: string;
  file?: string;
}

/** The files in which two runs of one snapshot have as many tests, but under other names, such as with a time in them. */
export function renamingsBetween(first: Result[], second: Result[]): Renaming[] {
  return first.flatMap((result, i) => {
    const [one, other] = [idsByFile(result), idsByFile(second[i])];
    return [...one].flatMap(([file, ids]) => {
      const again = new Set(other.get(file));
      return again.size === ids.length && ids.some((id) => !again.has(id)) ? [{ check: result.name, file }] : [];
    });
  });
}

/** Names the tests of such files by their place, and keeps the real name in the message. */
export function withSteadyNames(result: Result, known: Renaming[]): Result {
  const places = new Map(known.filter(({ check }) => check === result.name).map(({ file }) => [file, 0]));
  if (places.size === 0) return result;
  const tests = result.tests?.map((test) => {
    const place = places.get(test.file);
    if (place === undefined || test.status === 'error') return test;
    places.set(test.file, place + 1);
    const message = isFailing(test) ? `${test.id}\n${test.message ?? ''}` : undefined;
    return { ...test, id: `${test.file ?? result.name} > test ${place + 1}`, message };
  });
  return { ...result, tests };
}

function idsByFile(result: Result | undefined): Map<string | undefined, string[]> {
  const files = new Map<string | undefined, string[]>();
  for (const { file, id } of result?.tests?.filter((test) => test.status !== 'error') ?? []) {
    if (!files.has(file)) files.set(file, []);
    files.get(file)?.push(id);
  }
  return files;
}
