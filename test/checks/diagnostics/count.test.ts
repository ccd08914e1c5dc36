import { expect, test } from 'vitest';
import { countDiagnostics } from '../../../src/checks/diagnostics/count.ts';
import { shell } from '../../../src/system/process.ts';
import { site, write } from '../../support/folder.ts';
import { needs } from '../../support/needs.ts';
import { project } from '../reports/check.ts';
import { crate } from '../reports/toolchains.ts';

async function count(where, command, sarifGlob?) {
  const counter = countDiagnostics(where, sarifGlob);
  await where.run({ argv: shell(command), onLine: counter.line });
  return counter.finish();
}

/** Expects the same single tally from each command. */
async function expectTally(where, commands, tally) {
  for (const command of commands) expect(await count(where, command), command).toMatchObject([tally]);
}

const starting = (...starts) => starts.map((start) => expect.stringMatching(new RegExp(`^${start}`)));

test('tsc: type errors, then a syntax error or a bad option that hides them', async () => {
  const options = { noEmit: true, lib: ['es5'], types: [], skipLibCheck: true };
  const where = project({
    'tsconfig.json': JSON.stringify({ compilerOptions: options }),
    'a.ts': 'const a: number = "x";\nconst b = { c: 1, c: 2 };\n',
  });
  const lines = starting('a.ts:1: TS2322 Type', 'a.ts:2: TS1117');
  await expectTally(where, ['tsc', 'tsc --pretty'], { tool: 'tsc', errors: 2, blocking: 0, lines });
  await expectTally(where, ['tsc --types absent'], { errors: 1, blocking: 1 });
  write(where.dir, { 'b.ts': 'const d = ;' });
  await expectTally(where, ['tsc'], { errors: 1, blocking: 1 });
});

test('ESLint: stylish, coloured, behind a prefix, and JSON', async () => {
  const where = project({
    'eslint.config.mjs': 'export default [{ rules: { "no-debugger": 2, eqeqeq: 1 } }];',
    'a.js': 'debugger;\nif (a == 1) {}\n',
    'b.js': 'const = ;',
  });
  const lines = starting('b.js:1: Parsing error', 'a.js:1: no-debugger Unexpected', 'a.js:2: eqeqeq');
  const commands = ['eslint', 'eslint --color | sed "s|^|@app/web:lint: |"', 'eslint -f json'];
  await expectTally(where, commands, { tool: 'eslint', errors: 2, warnings: 1, blocking: 1, lines });
});

test('Biome: more than it lists, and parse errors', async () => {
  const where = project({ 'a.js': `${'debugger;\n'.repeat(30)}const unused = 1;\n`, 'b.js': 'f(;' });
  const lines = expect.arrayContaining(starting('a.js:1: lint/suspicious/noDebugger This'));
  const commands = ['biome lint a.js', 'biome lint --colors=force a.js 2>&1 | sed "s|^|packages/web lint: |"'];
  await expectTally(where, commands, { tool: 'biome', errors: 30, warnings: 1, blocking: 0, lines });
  await expectTally(where, ['biome lint b.js'], { errors: 1, blocking: 1, lines: starting('b.js:1: parse') });
});

needs('ruff')('ruff: full, concise and SARIF, and two runs add up', async () => {
  const where = site({ 'ruff.toml': 'lint.select = ["F"]', 'a.py': 'import os\nimport re\n', 'b.py': 'x = = 1\n' });
  const commands = ['full', 'concise', 'sarif'].map((format) => `ruff check --output-format ${format}`);
  const lines = starting('b.py:1: invalid-syntax', 'a.py:1: F401 `os`', 'a.py:2: F401');
  const tally = { tool: 'ruff', errors: 3, blocking: 1, lines };
  await expectTally(where, [...commands, 'FORCE_COLOR=1 ruff check'], tally);
  await expectTally(where, ['ruff check --preview', 'ruff check a.py; ruff check b.py'], { errors: 3, blocking: 1 });
  const both = 'ruff check; ruff check --output-format sarif -o out.sarif';
  expect(await count(where, both, '*.sarif')).toMatchObject([tally]);
});

needs('mypy')('mypy: type errors, then errors that prevent further checking', async () => {
  const where = site({ 'a.py': 'x: int = "a"\ny: str = 1\n', 'b.py': 'def (:\n', 'c/a.py': '' });
  const tally = { tool: 'mypy', errors: 2, blocking: 0 };
  await expectTally(where, ['mypy a.py'], { ...tally, lines: starting('a.py:1: Incompatible', 'a.py:2:') });
  await expectTally(where, ['mypy --pretty --show-column-numbers a.py'], tally);
  await expectTally(where, ['mypy a.py b.py', 'mypy a.py c/a.py'], { errors: 1, blocking: 1 });
});

needs('cargo')('rustc: each diagnostic once, and those that stop the compiler', async () => {
  const sums = crate({ 'src/lib.rs': 'pub fn f() -> i32 { "a" }\npub fn g() -> bool { 1 }\n' });
  const commands = ['cargo check --all-targets', 'cargo test --message-format short', 'cargo build --color always'];
  const lines = starting('src/lib.rs:1: E0308 mismatched', 'src/lib.rs:2: E0308');
  await expectTally(sums, commands, { tool: 'rustc', errors: 2, blocking: 0, lines });
  await expectTally(sums, ['cargo check; cargo check'], { errors: 4 });
  for (const source of ['pub fn f() {', 'pub use missing::x;', 'compile_error!("stop");']) {
    write(sums.dir, { 'src/lib.rs': source });
    await expectTally(sums, ['cargo check'], { errors: 1, blocking: 1 });
  }
});

needs('cargo-clippy')('clippy: lints are warnings, or errors when denied, and a type error hides them', async () => {
  const sums = crate({ 'src/lib.rs': 'pub fn f() -> i32 { return 1; }\npub fn g() -> i32 { return 2; }\n' });
  await expectTally(sums, ['cargo clippy --all-targets'], { tool: 'clippy', errors: 0, warnings: 2 });
  const denying = ['', '--message-format short'].map((flag) => `cargo clippy --all-targets ${flag} -- -D warnings`);
  await expectTally(sums, denying, { tool: 'clippy', errors: 2, warnings: 0, blocking: 0 });
  write(sums.dir, { 'src/lib.rs': 'pub fn f() -> i32 { return "a"; }\n' });
  await expectTally(sums, denying, { tool: 'rustc', errors: 1 });
});

test('test output and stack traces are not diagnostics', async () => {
  const where = site({
    'a.test.js': `require('node:test')('a', () => { throw new Error('x\\na.ts(1,1): error TS2322: y') });`,
    chatter: [
      'tests/test_a.py:3: AssertionError',
      'tool.py: error: unrecognized arguments: --wrong',
      "thread 'a' panicked at src/lib.rs:2:16:",
      'error: test failed, to rerun pass `--lib`',
      '  12:30  error  the server is down',
      'Found 3 errors.',
      '{\n  "version": "1.0.0",\n  "runs": []\n}',
    ].join('\n'),
  });
  expect(await count(where, 'cat chatter; node --test')).toEqual([]);
});

const sarif = (results) => {
  const rules = [{ id: 'A', defaultConfiguration: { level: 'error' } }];
  return JSON.stringify({ version: '2.1.0', runs: [{ tool: { driver: { name: 'Scan', rules } }, results }] });
};

test('SARIF: levels come from rules, suppressed results do not count, and 40 are listed', async () => {
  const log = sarif([
    ...Array(50).fill({ ruleId: 'A' }),
    { ruleId: 'B' },
    { ruleId: 'A', suppressions: [{ kind: 'inSource' }] },
    { ruleId: 'A', kind: 'pass' },
  ]);
  const tally = { tool: 'scan', errors: 50, warnings: 1, blocking: 0, lines: Array(40).fill('A') };
  await expectTally(site({ log }), ['cat log'], tally);
  expect(await count(site({ log }), 'tee out.sarif < log', 'out.sarif')).toEqual([tally]);
});

test.each([
  ['true', /stale/],
  ['rm out.sarif', /missing/],
  [': > out.sarif', /empty/],
  ['head -c 90 log > out.sarif', /truncated/],
  ['echo {} > out.sarif', /another format/],
  ['head -c 68000000 /dev/zero > out.sarif', /larger than 64 MB/],
])('a SARIF file after `%s` is refused', async (command, why) => {
  await expect(count(site({ log: sarif([]), 'out.sarif': sarif([]) }), command, '*.sarif')).rejects.toThrow(why);
});

test('truncated SARIF on standard output is refused', async () => {
  await expect(count(site({ log: sarif([]) }), 'head -c 90 log')).rejects.toThrow(/truncated/);
});
