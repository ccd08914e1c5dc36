import { CODE } from './tokens.ts';

const MAX_TESTS = 100;
const DATA = /\.(json|ya?ml|toml)$/;

/**
 * The test files that are most likely to concern some paths, by their names alone, so that a large repository costs
 * no more reading than a small one. A test that is among the paths comes first.
 */
export function nearestTests(tests: string[], paths: string[]): string[] {
  const wanted = new Set(paths);
  const names = new Set(paths.flatMap((path) => wordsOf(nameOf(path))));
  const folders = new Set(paths.flatMap((path) => wordsOf(path)));
  const among = (words: string[], pool: Set<string>): number =>
    words.filter((word) => pool.has(word)).length / words.length || 0;
  const likeness = (test: string): number =>
    (wanted.has(test) ? 4 : 0) + 2 * among(wordsOf(nameOf(test)), names) + among(wordsOf(test), folders);
  return tests
    .filter((test) => CODE.test(test) || DATA.test(test))
    .map((test) => ({ test, score: likeness(test) }))
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_TESTS)
    .map(({ test }) => test);
}

/** `db/authToken.ts` has the word `auth`, and `authors.yml` has not. */
export function wordsOf(path: string): string[] {
  return path
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/([A-Z])([A-Z][a-z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1).replace(/\.\w+$/, '');
}
