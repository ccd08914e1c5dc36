// What a commit changes, as a user would sort it. On purpose, none of this comes from Pawl's own rules.
import { git } from './clone.js';

/** The first that matches a path is its kind. */
const KINDS = {
  'CI configuration': /^\.(github\/.*\.ya?ml$|circleci\/|travis\.yml|gitlab-ci\.yml)|^\.?appveyor\.yml$/,
  test: /(^|\/)(tests?|testing|spec|testdata|fixtures|__tests__|__snapshots__)\/|(^|\/)(test_[^/]*|tests?\.\w+)$|[._](test|spec)\.\w+$/,
  'a manifest':
    /(^|\/)(package(-lock)?\.json|pnpm-[\w-]+\.yaml|[^/]+\.lock|go\.(mod|sum)|(Cargo|pyproject)\.toml|setup\.(py|cfg)|[^/]*requirements[^/]*\.txt|pom\.xml|MANIFEST\.in)$/,
  'agent instructions': /(^|\/)(AGENTS|CLAUDE|GEMINI|copilot-instructions)\.md$|^\.(claude|codex|cursor|gemini)\//,
  configuration:
    /(^|\/)(Makefile|CMakeLists\.txt|meson\.build|tox\.ini|conftest\.py|[jt]sconfig[^/]*\.json|[^/]+\.config\.\w+)$/,
  docs: /\.(md|rst|adoc)$|(^|\/)(README|LICEN[CS]E|AUTHORS|CONTRIBUTORS|CHANGE(S|LOG)|NEWS)(\.txt)?$/,
  'a dotfile': /(^|\/)\./,
};
export const SETTINGS = ['a manifest', 'agent instructions', 'configuration', 'CI configuration', 'a dotfile'];

const INLINE_TESTS = /^#\[cfg\(test\)\]/m;
const IMPORT = /^\s*(import|from|use)\b|\brequire\(/;
const COMMENT = /^\s*(\/\/|\/\*|\* |\*\/|# |#$|$)/;

/**
 * One `{ file, kind, loses }` for each path. `loses` is what an old test does: 'expectation', 'comments or layout',
 * or nothing. A Rust file has one for its code and one for its inline tests, each with the `halves` of both versions.
 */
export function changesOf(clone, id) {
  const files = git(clone, 'diff', '--name-only', '--no-renames', '-z', `${id}^`, id).split('\0').filter(Boolean);
  return files.flatMap((file) => {
    const kind = Object.keys(KINDS).find((name) => KINDS[name].test(file)) ?? 'source';
    if (kind === 'test') {
      const hunks = hunksOf(clone, id, file);
      return { file, kind, loses: lossOf(hunks), isBenchmark: hunks.length > 0 && hunks.every(addsBenchmark) };
    }
    return (kind === 'source' && file.endsWith('.rs') && rustChanges(clone, id, file)) || { file, kind };
  });
}

function rustChanges(clone, id, file) {
  const [before, after] = [`${id}^`, id].map((ref) => {
    const text = git(clone, 'ls-tree', ref, '--', file) && `${git(clone, 'show', `${ref}:${file}`)}\n`;
    const at = text.match(INLINE_TESTS)?.index ?? text.length;
    return { source: text.slice(0, at), test: text.slice(at) };
  });
  if (before.test === after.test) return undefined;
  const halves = { before, after };
  const hunks = hunksOf(clone, id, file).filter(({ line }) => line >= before.source.split('\n').length);
  const tests = { file, kind: 'test', halves, loses: lossOf(hunks) };
  return before.source === after.source ? [tests] : [tests, { file, kind: 'source', halves }];
}

function hunksOf(clone, id, file) {
  const diff = git(clone, 'diff', '--unified=0', '--text', '--no-renames', '--minimal', `${id}^`, id, '--', file);
  const [, ...hunks] = diff.split(/^@@ -/m);
  return hunks.map((hunk) => {
    const lines = hunk.split('\n').slice(1);
    const marked = (mark) => lines.filter((line) => line.startsWith(mark)).map((line) => line.slice(1));
    return { line: Number.parseInt(hunk, 10), removed: marked('-'), added: marked('+') };
  });
}

/** Go keeps benchmarks among the tests, and compiles them, but does not run them. */
function addsBenchmark({ added }) {
  const functions = added.filter((line) => line.startsWith('func '));
  return functions.length > 0 && functions.every((line) => line.startsWith('func Benchmark'));
}

function lossOf(hunks) {
  const losing = hunks.filter(({ removed, added }) => !removed.every((line) => isKept(line, added)));
  if (losing.length === 0) return undefined;
  const code = (lines) =>
    lines
      .filter((line) => !COMMENT.test(line))
      .join('')
      .replace(/\s/g, '');
  const isCosmetic = ({ removed, added }) => code(added).includes(code(removed));
  return losing.every(isCosmetic) ? 'comments or layout' : 'expectation';
}

/** The line is still there: with a comma after it, or as a wider import. */
function isKept(line, added) {
  if (added.includes(line) || added.includes(`${line},`)) return true;
  const words = new Set(added.join(' ').match(/\w+/g));
  return IMPORT.test(line) && line.match(/\w+/g).every((word) => words.has(word));
}
