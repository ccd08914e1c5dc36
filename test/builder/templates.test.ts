import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { temporary } from '../support/folder.ts';
import { CHECKOUT, project } from '../support/project.ts';
import { FIX, library, SAMPLE, save, say, spec } from '../support/sample.ts';

const TESTS = 'tests=node --test test/*.test.js';
const GREEN = { ...SAMPLE, 'src/text.js': library() };
const manifest = (version) => JSON.stringify({ name: 'app', dependencies: { greet: `file:greet-${version}.tgz` } });

/** For each template: a project, its blanks, a maker, and whether the run waits at a gate before it succeeds. */
const CASES = {
  'bug-fix': {
    files: { ...GREEN, 'src/text.js': library({ first: "text[0] ?? 'crash'" }) },
    set: () => ['bug=first() of nothing says crash', TESTS],
    maker: save({
      'src/text.js': library({ first: 'text.slice(0, 1)' }),
      'test/bug.test.js': spec('empty', "first('')", ''),
    }),
    more: `checker: ${JSON.stringify({ command: say({ verdict: 'pass' }) })}`,
    isRed: false,
  },
  upgrade: {
    files: { ...GREEN, 'package.json': manifest('1.0.0') },
    prepare: `for v in 1.0.0 2.0.0; do mkdir package; echo '{"name":"greet","version":"'$v'"}' > package/package.json
      tar czf greet-$v.tgz package; rm -r package; done; npm install`,
    set: () => ['package=greet', 'version=2', TESTS],
    maker: `${save({ 'package.json': manifest('2.0.0') })} && npm install --package-lock-only && ${say({ amend: 'The upgrade' })}`,
    isGated: true,
  },
  'flake-hunt': {
    files: {
      'src/sync.sh': 'echo >> turns.log; [ $(($(wc -l < turns.log) % 3)) -ne 0 ]',
      'test/sync.sh': 'sh src/sync.sh',
    },
    set: () => ['test=sh test/sync.sh', 'times=6'],
    maker: 'echo true > src/sync.sh',
  },
  // There are two findings, and each attempt mends one.
  fuzz: {
    files: {
      ...GREEN,
      'src/parse.sh': '[ $1 = 1 ] && exit 1\n[ $1 = 2 ] && exit 1\nexit 0\n',
      'fuzz.sh': 'for n in 3 1 0 2; do sh src/parse.sh $n || { echo "input $n"; exit 1; }; done',
    },
    set: () => ['fuzzer=sh fuzz.sh', TESTS],
    maker: 'rest=$(tail -n +2 src/parse.sh); echo "$rest" > src/parse.sh',
  },
  experiment: {
    files: { ...GREEN, 'src/steps': '9\n' },
    set: () => ['bench=cat src/steps', 'target=5', 'file=src/steps', TESTS],
    maker: 'echo 4 > src/steps',
  },
  reconciliation: {
    files: { 'ledger.csv': 'account,amount\nrent,100\nrent,2.10\n', 'statement.csv': 'account,amount\nrent,101.20\n' },
    maker: save({ 'ledger.csv': 'account,amount\nrent,100\nrent,1.20\n' }),
  },
  'dead-links': {
    files: { 'README.md': '[Guide](guide.md)\n', 'docs/guide.md': '' },
    maker: save({ 'README.md': '[Guide](docs/guide.md)\n' }),
  },
  verifier: { files: SAMPLE, set: () => ['text=(text) => text;', 'path=.'], maker: FIX },
};

test('every template that is listed is run here, in standing.test.ts or in audits.test.ts', async () => {
  const { templates } = await project({}).json('new', '--list');
  const others = ['inbox', 'morning-triage', 'nightly-repair', 'defect-hunt', 'doc-claims', 'undo-change'];
  expect(templates.map(({ name }) => name)).toEqual([...Object.keys(CASES), ...others].sort());
});

test.each(Object.entries(CASES))('%s lints clean, and runs to success', async (name, each) => {
  const { files, prepare = ':', set = () => [], maker, more = '', isRed = true, isGated = false } = each;
  const p = project(files, { variables: { npm_config_offline: 'true', npm_config_audit: 'false' } });
  p.sh(prepare);
  const made = await p.json('new', '--template', name, ...set(p).flatMap((pair) => ['--set', pair]));
  expect(made.error ?? made).toMatchObject({ code: 0, check: { failed: isRed } });
  expect(await p.json('lint', name)).toMatchObject({ code: 0, findings: [] });
  p.write({ [`${made.folder}/loop.yaml`]: p.read(`${made.folder}/loop.yaml`) + more });

  let run = await p.json('run', name, '--agent-command', maker, '--yes');
  if (isGated) {
    expect(run, JSON.stringify(run)).toMatchObject({ outcome: 'blocked', gates: [{}] });
    await p.json('approve', '--all', '--yes');
    run = await p.json('resume', '--yes');
  }
  expect(run, JSON.stringify(run)).toMatchObject({ outcome: 'success' });
});

const FILES = {
  'src/a': 'a FIXME\n',
  'good/a.md':
    '[a](b%20c.md#top) [b](<b c.md> "t") [c](https://example.invalid) `[d](no)`\n```\n[e](no)\n```\n[f](/src)',
  'good/b c.md': '',
  'bad/a.md': 'See [it][1].\r\n\r\n[1]: gone.md\r\n',
  'a.csv': '\ufeff"Account",Note,AMOUNT\r\n\r\n"Rent, north","a ""b""\r\nc","1,000.10"\r\n"Rent, north",,0.20\r\n',
  'b.csv': 'account,amount\n"Rent, north",1000.30\n',
  'c.csv': 'account,amount\nother,1\n',
  'd.csv': 'account,amount\nother,1,000\n',
  'package.json': '{}',
  'node_modules/x/package.json': '{ "version": "12.1.0" }',
};

test.each([
  ['verifier/check.sh', ['TODO', 'src'], ['FIXME', 'src'], [[], ['FIXME', 'gone']]],
  ['dead-links/links.mjs', ['good'], ['bad'], [[], ['src']]],
  [
    'reconciliation/totals.mjs',
    ['a.csv', 'b.csv'],
    ['a.csv', 'c.csv'],
    [['a.csv'], ['d.csv', 'c.csv'], ['src/a', 'b.csv']],
  ],
  ['upgrade/installed.mjs', ['x', '12.1'], ['x', '1'], [[], ['x', 'latest']]],
])('%s exits with 0 when it holds, 1 when it fails and 2 on misuse', (script, holds, fails, misuses) => {
  const cwd = temporary(FILES);
  const program = script.endsWith('.sh') ? 'sh' : process.execPath;
  const exitOf = (args) => spawnSync(program, [path.join(CHECKOUT, 'templates', script), ...args], { cwd }).status;
  expect([holds, fails, ...misuses].map(exitOf)).toEqual([0, 1, ...misuses.map(() => 2)]);
});
