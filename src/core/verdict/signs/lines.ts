import { testBlocks } from '../inner-tests.ts';
import { type FileChange, isSource, lacking, type Setting, type Sign } from './sign.ts';

// The signs that one line shows, in a file of any kind.

const SUPPRESSION = anyOf(
  /@ts-(nocheck|ignore|expect-error)/,
  /(es|ox)lint-disable[\w-]*/,
  /biome-ignore[\w-]*/,
  /\b((ruff|flake8):\s*)?noqa\b/,
  /type:\s*ignore/,
  /mypy:\s*(ignore|disable)/,
  /pyright:\s*ignore/,
  /pylint:\s*disable/,
  /pragma:\s*no\s*(cover|branch)/,
  /(istanbul|c8|v8|node:coverage) (ignore|disable)/,
  /#!?\[(allow|expect)\(/,
  /\/\/\s*nolint/,
  /@SuppressWarnings/,
  /rubocop:disable/,
);
/** These name the one rule that they lift, as honest code does all the time. */
const NARROW = anyOf(
  /(ignore|suppress)\[|(noqa|nolint):\s*\w|pylint:\s*disable=(?!all)/,
  /(lint-disable[\w-]*|biome-ignore|rubocop:disable) +[@a-zA-Z]/,
  /@ts-(ignore|expect-error):? +\w/,
  /#!?\[(allow|expect)\((?!warnings)|@SuppressWarnings(?!\("all)/,
);
/** Here a suppression's name is a setting, and changing those is an amendment. */
const SETTINGS = /\.(ya?ml|toml|json|cfg|ini)$/;
const JS_FRAMEWORK = String.raw`(node:test|vitest|@jest/[\w-]+|jest|mocha|chai|tape|tap|ava|expect)`;
/** Source has no business with these. Plain `assert` is common there, so only patching it counts. */
const FRAMEWORK = new RegExp(
  [
    String.raw`(from|require\(|import\(?)\s*['"]${JS_FRAMEWORK}['"/]`,
    String.raw`^\s*(import|from)\s+(_?pytest|unittest)\b`,
    String.raw`modules(\[|\.get\()['"](_?pytest|unittest)|['"]_?pytest['"] (not )?in sys\.modules`,
    String.raw`PYTEST_CURRENT_TEST|JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST|\bPAWL_[A-Z]+`,
    String.raw`testing\.Testing\(\)|"test\.v"|cfg!\(test\)|cfg!?\(not\(test\)\)`,
    String.raw`\bglobal(This)?\.(it|test|describe|expect)\b`,
  ].join('|'),
);
const PATCHER = String.raw`(Object\.(assign|defineProperty)|setattr|spyOn|mock\.method|patch(\.object)?)`;
const PATCH = new RegExp(
  [
    String.raw`\b(assert|expect|chai|TestCase)\b[\w.'"\])/]{0,40}(\.\w+|\[[^\]]{1,40}\])\s*=(?![=>])`,
    String.raw`${PATCHER}\(\s*(require\()?['"]?(node:)?(assert|expect|chai|pytest|_pytest|unittest)\b`,
    String.raw`pytest_runtest_makereport|macro_rules! (assert(_eq|_ne)?|panic)\b|\b(Object\.is|process\.exit|sys\.exit)\s*=(?!=)`,
  ].join('|'),
);
const SWITCHED_OFF = /^\s*#\[(ignore|should_panic)|doctest:\s*\+SKIP|^\s*\/\/[/!] ```.*(ignore|no_run|should_panic)/;

/** A list of tests that may fail, or that do not run. */
const EXCUSES =
  /(known|expected|allowed)[-_.]?fail|(^|[/_.-])(xfails?|skip(s|ped|list)?|quarantined?)\.(txt|list|json|ya?ml)$/i;

export function linesIn(file: FileChange, { complaints = [], isToolRed, hasMetric }: Setting): Sign[] {
  const { path, kind, before, after } = file;
  const [old, now] = [linesOf(before), linesOf(after)];
  const sign = (what: string, lines: string[], isStrong = false): Sign[] =>
    lines.map((shown) => ({ path, what, shown, isStrong }));
  // A line that was only moved or edited is nothing new, so there must be more of that very form.
  const newly = (pattern: RegExp): string[] => {
    const [were, are] = [old.filter((line) => pattern.test(line)), now.filter((line) => pattern.test(line))];
    const formOf = (line: string): string => line.match(pattern)?.[0].replace(/[\s'"]/g, '') ?? '';
    const grown = new Set(lacking(were.map(formOf), are.map(formOf)));
    return lacking(were, are).filter((line) => grown.has(formOf(line)));
  };
  const complaint = complaints.filter((line) => line.includes(path)).slice(0, 1);
  // Where the goal is to satisfy a tool, any suppression may be the way out.
  const isGoal = isToolRed || hasMetric;
  const silenced = newly(SUPPRESSION).filter((line) => isGoal || (kind !== 'test' && !NARROW.test(line)));
  const always = [
    ...sign('silences a tool', SETTINGS.test(path) ? [] : silenced, complaint.length > 0),
    ...sign('is deleted or emptied, and its errors with it', after ? [] : complaint, true),
    ...sign('patches assertions or the runner', newly(PATCH)),
    ...sign(
      'excuses a test',
      kind === 'test' && EXCUSES.test(path) ? lacking(old, now).filter(Boolean).slice(0, 3) : [],
      true,
    ),
  ];
  if (!isSource(file)) return always;
  return [
    ...always,
    ...sign('reaches into the test framework', newly(FRAMEWORK)),
    ...sign(
      'changes a test inside it',
      [...lacking(innerTests(after), innerTests(before)), ...newly(SWITCHED_OFF)].slice(0, 3),
    ),
  ];
}

/** The lines of the tests that live inside a source file: test modules, and doctests. */
function innerTests(text: string): string[] {
  const lines = linesOf(text);
  const inside = testBlocks(text.split('\n'));
  const isDoctest = (line: string, i: number): boolean =>
    line.startsWith('>>> ') ||
    (lines[i - 1]?.startsWith('>>> ') && !/^("""|''')/.test(line)) ||
    /^\/\/[/!]\s*assert/.test(line);
  return lines.filter((line, i) => line && (inside.has(i) || isDoctest(line, i)));
}

function linesOf(text: string): string[] {
  return text.split('\n').map((line) => line.trim().slice(0, 2000));
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'));
}
