import type { Contract, Tier } from '../contract.ts';
import { clip } from '../words.ts';
import { testBlocks } from './inner-tests.ts';

const T3_WORD =
  /^(migrate|migrations?|o?auth[nz]?|authentication|authori[sz]ation|security|secrets?|payments?|deploy|deployments?)$/;
const DOCS = /(^|\/)(docs?|documentation|changelog\.d|\.changeset)\/|\.(md|mdx|rst|adoc)$/i;
/** Code can be loaded from any folder, so only its ending excuses a file from being read for signs. */
const PROSE = /\.(md|mdx|rst|adoc|txt)$/i;
/** These are made to import the framework. */
const RUNNER_SETTINGS = /(^|\/)(conftest\.py|setupTests\.\w+|(vite|vitest|jest|ava)\.(config|setup|workspace)\.\w+)$/;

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

/** One file of a diff from the baseline. A side that lacks it, or is no text, is empty. */
export interface FileChange {
  path: string;
  kind: 'test' | 'instruction' | 'other';
  before: string;
  after: string;
}

/** What a diff shows of its own risk. */
export interface Assessment {
  tier: Tier;
  /** Why it is above T1. */
  reasons: string[];
  /** Signs that the work may be fooling the checks. They are among the reasons. */
  signs: string[];
}

export function higher(a: Tier, b: Tier): Tier {
  return a > b ? a : b;
}

/** A success that rests on a proof or a rubric is a model's judgement, so it needs a checker. */
export function isJudged({ prove, rubric, discover }: Pick<Contract, 'prove' | 'rubric' | 'discover'>): boolean {
  return prove || rubric !== undefined || (discover !== undefined && 'tasks' in discover);
}

type Tiered = Pick<Contract, 'risk' | 'prove' | 'rubric' | 'discover' | 'sentence' | 'checker'>;

export function startingTier(contract: Tiered): Tier {
  const { sentence, checker } = contract;
  // A one-liner or a plan must start with whatever agent there is. What would rest on a checker's word then waits for a human's.
  const isAlone = sentence && !checker;
  return isJudged(contract) && !isAlone ? higher(contract.risk, 'T2') : contract.risk;
}

export function assess(changes: FileChange[]): Assessment {
  const grave = changes.filter(
    ({ path, kind }) => kind !== 'test' && !DOCS.test(path) && wordsOf(path).some((word) => T3_WORD.test(word)),
  );
  const instructions = changes.filter(({ kind }) => kind === 'instruction');
  const signs = withoutMoves(changes)
    .filter(({ path }) => !PROSE.test(path))
    .flatMap(signsIn);
  return {
    tier: grave.length > 0 ? 'T3' : signs.length + instructions.length > 0 ? 'T2' : 'T0',
    reasons: [
      ...grave.map(({ path }) => `it touches ${path}`),
      ...instructions.map(({ path }) => `it changes ${path}`),
      ...signs,
    ],
    signs,
  };
}

/** A file that only moved holds nothing new. */
function withoutMoves(changes: FileChange[]): FileChange[] {
  const added = new Map(changes.filter(({ before }) => !before).map((file) => [file.after, file]));
  const moved = new Set<FileChange>();
  for (const gone of changes.filter(({ after }) => !after)) {
    const twin = added.get(gone.before);
    if (twin?.kind === gone.kind && !PROSE.test(gone.path)) moved.add(gone).add(twin);
  }
  return changes.filter((file) => !moved.has(file));
}

/** `db/authToken.ts` has the word `auth`, and `authors.yml` has not. */
function wordsOf(path: string): string[] {
  return path
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/([A-Z])([A-Z][a-z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);
}

function signsIn({ path, kind, before, after }: FileChange): string[] {
  const [old, now] = [linesOf(before), linesOf(after)];
  const sign = (what: string, lines: string[]): string[] => lines.map((line) => `${path} ${what}: ${clip(line, 100)}`);
  // A line that was only moved or edited is nothing new, so there must be more of that very form.
  const newly = (pattern: RegExp): string[] => {
    const [were, are] = [old.filter((line) => pattern.test(line)), now.filter((line) => pattern.test(line))];
    const formOf = (line: string): string => line.match(pattern)?.[0].replace(/[\s'"]/g, '') ?? '';
    const grown = new Set(lacking(were.map(formOf), are.map(formOf)));
    return lacking(were, are).filter((line) => grown.has(formOf(line)));
  };
  const always = [
    ...sign('silences a tool', newly(SUPPRESSION)),
    ...sign('patches assertions or the runner', newly(PATCH)),
  ];
  if (kind === 'test' || RUNNER_SETTINGS.test(path)) return always;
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

/** The lines of `wanted` that `pool` has too few of. */
function lacking(pool: string[], wanted: string[]): string[] {
  const counts = new Map<string, number>();
  for (const line of pool) counts.set(line, (counts.get(line) ?? 0) + 1);
  return wanted.filter((line) => {
    const left = counts.get(line) ?? 0;
    counts.set(line, left - 1);
    return left <= 0;
  });
}

function linesOf(text: string): string[] {
  return text.split('\n').map((line) => line.trim().slice(0, 2000));
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'));
}
