import path from 'node:path';
import { expect, test } from 'vitest';
import { crate } from '../checks/reports/toolchains.ts';
import { needs } from '../support/needs.ts';
import { CHECKOUT, project, verdicts } from '../support/project.ts';
import { save, turns } from '../support/sample.ts';

const PATH = `${path.join(CHECKOUT, 'node_modules/.bin')}:${process.env.PATH}`;

/** Runs a loop in which each of `edits` is one attempt. */
async function loop(files, oracle, edits, variables = {}) {
  const user = project(files, { variables: { PATH, ...variables } });
  const budget = { attempts: edits.length };
  const run = await user.run({
    goal: 'Mend the errors',
    ...oracle,
    keep: 'better',
    maker: turns(...edits.map(save)),
    budget,
  });
  return { ...run, user, verdicts: verdicts(run), summaries: run.attempts?.map(({ summary }) => summary) };
}

test('tsc: fewer errors are a gain, a syntax error is not, and the maker sees them', async () => {
  const errors = (n) => ({ 'a.ts': Array.from({ length: n }, (_, i) => `const a${i}: number = '';\n`).join('') });
  const compilerOptions = { noEmit: true, lib: ['es5'], types: [], skipLibCheck: true };
  const files = { ...errors(4), 'tsconfig.json': JSON.stringify({ compilerOptions }) };
  const run = await loop(files, { checks: { types: 'tsc' } }, [{ 'b.ts': 'const = ;' }, errors(2)]);
  expect(run.verdicts).toEqual(['regressed', 'promoted']);
  expect(run.summaries).toEqual(['tsc has a new error that hides the others', 'tsc went from 4 errors to 2 errors']);
  expect((await run.user.pawl('show', '1', '--brief')).stdout).toMatch(/4 errors from tsc[\s\S]*a\.ts\(4,7\)/);
});

test('ESLint: a red guard is tolerated, and may not grow', async () => {
  const files = { 'eslint.config.mjs': 'export default [{ rules: { "no-debugger": 2 } }];', 'a.js': 'debugger;\n' };
  const oracle = { checks: { mark: 'test -f mark' }, guards: { lint: 'eslint' } };
  const run = await loop(files, oracle, [{ mark: '', 'b.js': 'debugger;\n' }, { mark: '' }]);
  expect(run).toMatchObject({ verdicts: ['regressed', 'promoted'], outcome: 'success' });
  expect(run.uncovered.join()).toContain('tolerated (1 error from eslint)');
});

needs('ruff', 'mypy')('ruff, mypy and tests in a chain: further is a gain, and back is a regression', async () => {
  const [UNUSED, MISTYPED] = ['import os\n', 'a: int = ""\nb: int = ""\n'];
  const files = {
    'ruff.toml': 'lint.select = ["F"]',
    'check.sh': 'ruff check -q && mypy a.py && node --test test/a.test.js',
    'test/a.test.js': "require('node:test')('done', () => require('node:fs').statSync('done'));",
    'a.py': UNUSED + MISTYPED,
  };
  const edits = [MISTYPED, UNUSED, 'a = 1\n', 'a: int = ""\n'].map((source) => ({ 'a.py': source }));
  // A cache outside the copies spares mypy reading the standard library on each run.
  const checks = { all: 'MYPY_CACHE_DIR="$HOME/mypy" sh check.sh' };
  const run = await loop(files, { checks }, edits);
  expect(run.verdicts).toEqual(['promoted', 'regressed', 'promoted', 'regressed']);
  expect(run.summaries[2]).toBe('mypy went from 2 errors to none');
});

needs('cargo-clippy')('clippy: a type error that hides the lints is a regression, and mending one a gain', async () => {
  const lints = (n) => Array.from({ length: n }, (_, i) => `pub fn f${i}() -> i32 { return 1; }\n`).join('');
  const MISTYPED = 'pub fn g() -> i32 { "" }\n';
  const files = {
    'Cargo.toml': '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': lints(3) + MISTYPED,
  };
  const edits = [lints(3), MISTYPED, lints(2)].map((source) => ({ 'src/lib.rs': source }));
  const { RUSTUP_HOME } = crate({}).env;
  const run = await loop(files, { checks: { lints: 'cargo clippy --offline -- -D warnings' } }, edits, { RUSTUP_HOME });
  expect(run.verdicts).toEqual(['promoted', 'regressed', 'promoted']);
});

needs('ruff')('SARIF: a file is counted whatever the exit code, and a stale or missing one is no gain', async () => {
  const run = 'test -f skip || ruff check --select F --exit-zero --output-format sarif -o out.sarif';
  const checks = { scan: { run, report: { sarif: '*.sarif' } } };
  const clean = JSON.stringify({ version: '2.1.0', runs: [{ tool: { driver: { name: 'ruff' } }, results: [] }] });
  const edits = [{ skip: '' }, { skip: '', 'out.sarif': clean }, { 'a.py': 'import os\n' }, { 'a.py': 'a = 1\n' }];
  const { verdicts, summaries } = await loop({ 'a.py': 'import os\nimport re\n' }, { checks }, edits);
  expect(verdicts).toEqual(['no-gain', 'no-gain', 'promoted', 'promoted']);
  expect(summaries.slice(0, 2)).toEqual([expect.stringContaining('missing'), expect.stringContaining('stale')]);
});
