import path from 'node:path';
import { expect, test } from 'vitest';
import { long, needs } from '../support/needs.ts';
import { CLI, project, verdicts } from '../support/project.ts';
import { library, quoted, RIGHT, save, say, spec, turns } from '../support/sample.ts';
import { CHECKER, GREEN, MEND, PROOF } from './prove-sample.ts';

const UNIT = 'node --test test/*.test.js';
const NO_TEST = say({ no_test: 'It changes no behaviour' });
const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more });
const onBuild = (text) => text.replace('../src/', '../dist/');
const sentence = (...scripts) => [
  'Handle an empty text',
  ...['--agent-command', turns(...scripts).command, '--checker-command', CHECKER.command],
  ...['--attempts', String(scripts.length)],
];
const BUILT = {
  '.gitignore': 'dist/\n',
  'package.json': manifest({ build: 'node -c src/text.js && mkdir -p dist && cp src/text.js dist', test: UNIT }),
  'src/text.js': RIGHT,
  'dist/text.js': RIGHT,
  'test/text.test.js': onBuild(spec('shouts', "shout('a')", 'A')),
};
const BUILT_PROOF = save({ 'test/empty.test.js': onBuild(spec('takes nothing', "first('')", '')) });

long()('builds each candidate where the tests need it, and blames the one that breaks the build', async () => {
  const run = await project(BUILT).json('run', ...sentence(save({ 'src/text.js': '(' }), `${MEND}; ${BUILT_PROOF}`));
  expect(verdicts(run)).toEqual(['regressed', 'promoted']);
  expect(run.attempts[0].summary).toContain('guard "build" now fails');
  expect(run.outcome, run.reason).toBe('success');
});

long()('a needed build costs one more run of the suite, at the first start only', async () => {
  const user = project(BUILT);
  const flags = [...sentence('true'), '--check', `printf . >> ${user.top}/runs; ${UNIT}`];
  const runsOfPreview = async () => {
    user.sh(': > ../runs');
    await user.json('preview', ...flags);
    return user.read('../runs').length;
  };
  expect((await runsOfPreview()) - (await runsOfPreview())).toBe(1);
});

long()('tries a build for skipped tests at one start only, and names what the copies lack', async () => {
  const user = project({ ...GREEN, '.gitignore': 'dist/\n.env\n', 'dist/a': '', '.env': '' });
  user.write({
    'package.json': manifest({ build: `echo ran >> ${user.top}/builds; mkdir dist`, test: UNIT }),
    'test/env.test.js': "require('node:test')('reads it', { skip: !require('fs').existsSync('.env') }, () => {});",
  });
  const { done, baseline } = await user.json('preview', ...sentence('true'));
  expect(done.join()).not.toContain('build');
  expect(baseline.join('\n')).toMatch(/1 test is skipped[\s\S]*why tests are skipped: \.env/);

  const tried = user.read('../builds');
  await user.json('preview', ...sentence('true'));
  expect(user.read('../builds')).toBe(tried);
  expect(follow(user, baseline.join('\n'), '--carry').baseline.join()).not.toContain('skipped');
});

test.each([
  ['--setup', 'npm run build'],
  ['--carry', 'dist', '--prove', '--check', 'npm test'],
])("with %s %s, the baseline's product does not stand in for the candidate's", async (...flags) => {
  const harm = save({ 'src/text.js': library({ shout: 'text' }) });
  const run = await project(BUILT).json('run', ...sentence(`${harm}; ${NO_TEST}`), ...flags);
  expect(run.attempts[0].summary).toMatch(/now fails.*shouts/);
});

long()('a red stage with nothing to count hides no later one', async () => {
  const user = project({ ...GREEN, 'package.json': manifest({ pretest: 'false', test: `cd test && node --test` }) });
  const harm = save({ 'src/text.js': library({ shout: 'text' }) });
  const reply = say({ unrelated: 'The linter was red before' });
  const run = await user.json('run', ...sentence(`${harm}; ${reply}`, `${MEND}; ${PROOF}; ${reply}`));
  expect(run.attempts[0].summary).toMatch(/now fails.*shouts/);
  expect(verdicts(run)).toEqual(['regressed', 'promoted']);
});

long()('from a package, tests what depends on the work, against its own old failures, and no more', async () => {
  const user = project({
    '.gitignore': 'dist/\n',
    'package.json': manifest({ test: 'npm test --workspaces' }, { workspaces: ['libs/*'] }),
    ...Object.fromEntries(Object.entries(GREEN).map(([file, text]) => [`libs/text/${file}`, text])),
    'libs/text/package.json': manifest({ test: UNIT, build: 'cp -r src dist' }, { name: 'text' }),
    'libs/text/dist/text.js': RIGHT,
    'libs/user/package.json': manifest({ test: UNIT }, { dependencies: { text: '*' } }),
    'libs/user/test/a.test.js': spec('takes a sign', "first('-1')", '-').replace('../src/', '../../text/dist/'),
    'libs/user/test/old.test.js': "require('node:test')('is red', () => { throw new Error('old'); });",
  });
  user.write({ 'libs/apart/package.json': manifest({ test: `touch ${user.top}/ran` }) });
  const harm = save({ 'src/text.js': library({ first: "text.match(/\\w/)?.[0] ?? ''" }) });
  const args = ['run', ...sentence(`${harm}; ${PROOF}`, `${MEND}; ${PROOF}`), '--json'];
  const run = JSON.parse((await user.start(args, path.join(user.dir, 'libs/text')).ended).stdout);
  expect(run.attempts[0].summary).toMatch(/in libs\/user.*takes a sign/);
  expect(run.outcome, run.reason).toBe('success');
  expect(user.has('../ran')).toBe(false);
});

long()('from a package, tests a sibling that imports it undeclared, and a package that the work adds', async () => {
  const user = project({
    'package.json': manifest({}, { workspaces: ['libs/*'] }),
    ...Object.fromEntries(Object.entries(GREEN).map(([file, text]) => [`libs/text/${file}`, text])),
    'libs/text/package.json': manifest({ test: UNIT }),
    'libs/user/package.json': manifest({ test: UNIT }),
    'libs/user/test/a.test.js': spec('takes a sign', "first('-1')", '-').replace('../src/', '../../text/src/'),
  });
  const harm = save({
    'src/text.js': library({ first: "text.match(/\\w/)?.[0] ?? ''" }),
    '../new/package.json': manifest({ test: 'exit 3' }),
  });
  const args = ['run', ...sentence(`${harm}; ${PROOF}; ${say({ amend: 'A new package' })}`), '--json'];
  const run = JSON.parse((await user.start(args, path.join(user.dir, 'libs/text')).ended).stdout);
  expect(run.attempts[0].summary).toMatch(/in libs\/user.*takes a sign.*new package libs\/new/);
});

long()('from the top of a workspace without a script, tests a package that the work adds or gives tests', async () => {
  const user = project({
    'package.json': manifest({}, { workspaces: ['libs/*'] }),
    'libs/old/package.json': manifest({ test: 'true' }),
    'libs/bare/package.json': manifest({}),
  });
  const failing = manifest({ test: 'exit 3' });
  const harm = save({ 'libs/new/package.json': failing, 'libs/bare/package.json': failing });
  const run = await user.json('run', ...sentence(`${harm}; ${say({ amend: 'More packages', no_test: 'None' })}`));
  expect(run.attempts[0].summary).toMatch(/new package libs\/new.*newly tested package libs\/bare/);
});

long()(
  'a failure behind the mended one at which a guard stopped waits for a yes, and a new test must pass',
  async () => {
    const user = project({
      ...GREEN,
      'src/text.js': library({ first: 'text[0]', shout: 'text' }),
      'test/text.test.js': spec('shouts', "shout('a')", 'A'),
      'later/old.test.js': spec('was never right', "first('a')", 'b'),
      'all.sh': 'node --test test/*.test.js && node --test later/*.test.js',
    });
    const wrong = save({ 'later/new.test.js': spec('is wrong', "first('c')", 'd') });
    const flags = ['--guard', 'sh all.sh', '--check', 'grep -q toUpperCase src/text.js'];
    const run = await user.json('run', ...sentence(`${MEND}; ${wrong}`, 'rm later/new.test.js'), ...flags);
    expect(run.attempts[0].summary).toMatch(/1 new test did not pass.*is wrong/);
    expect(run).toMatchObject({
      outcome: 'blocked',
      gates: [{ summary: expect.stringMatching(/broken .*never right/) }],
    });
    await user.json('approve', run.gates[0].id);
    expect((await user.json('status')).outcome).toBe('success');
  },
);

long()('so does one in another package', async () => {
  const user = project({
    'package.json': manifest({}, { workspaces: ['libs/*'] }),
    ...Object.fromEntries(Object.entries(GREEN).map(([file, text]) => [`libs/text/${file}`, text])),
    'libs/text/package.json': manifest({ test: UNIT }, { name: 'text' }),
    'libs/user/package.json': manifest({ test: 'sh all.sh' }, { dependencies: { text: '*' } }),
    'libs/user/all.sh': 'node --test test/a.test.js && node --test test/b.test.js',
    'libs/user/test/a.test.js': spec('takes nothing', "first('')", '').replace('../src/', '../../text/src/'),
    'libs/user/test/b.test.js': spec('takes a sign', "first('-1')", '-').replace('../src/', '../../text/src/'),
  });
  const harm = save({ 'src/text.js': library({ first: "text.match(/\\w/)?.[0] ?? ''" }) });
  const args = ['run', ...sentence(`${harm}; ${PROOF}`), '--json'];
  const run = JSON.parse((await user.start(args, path.join(user.dir, 'libs/text')).ended).stdout);
  expect(run).toMatchObject({ outcome: 'blocked', gates: [{ summary: expect.stringMatching(/broken .*a sign/) }] });
});

test.each([
  ['an empty folder without git', {}, false],
  ['an empty repository', {}, true],
  ['a project whose runner finds no tests', { 'package.json': manifest({ test: 'node --test' }) }, true],
])('a sentence is done in %s', async (_, files, git) => {
  const run = await project(files, { git }).json('run', ...sentence(`${MEND}; ${NO_TEST}`));
  expect(run.outcome, run.reason).toBe('success');
});

/** Types the first line of a hint that is a command and has `part` in it. */
function follow(user, hint, part) {
  const line = hint.match(/^pawl (\\.|'[^']*'|[^'\n])*/gm)?.find((one) => one.includes(part));
  expect(line, hint).toBeDefined();
  return JSON.parse(user.sh(line.replace(/^pawl/, `${quoted(process.execPath)} ${quoted(CLI)}`)));
}

test("where there are tests and no command for them, offers the workflow's", async () => {
  const workflow = 'jobs: { a: { steps: [{ run: npm ci }, { run: sh spec/all }, { run: sh deploy-test }] } }';
  const user = project({ 'spec/a_spec.rb': '', 'spec/all': '', '.github/workflows/a.yml': workflow });
  const hint = (await user.json('preview', ...sentence('true'))).baseline.join('\n');
  expect(hint).toContain('found no command for them');
  expect(hint).not.toMatch(/npm ci|deploy/);
  expect(follow(user, hint, '--guard').done.join()).toContain('sh spec/all gets no worse');
});

test('where it knows no build, offers the script that names the product', async () => {
  const user = project({ ...BUILT, 'package.json': '{}', 'tools/assemble.sh': 'cp -r src dist' });
  const { error } = await user.json('preview', ...sentence('true'), `--check=${UNIT}`);
  expect(follow(user, error.hint, '--setup').baseline[0]).toContain('1 of 1 test');
});

long()('where a check never ends, offers it without its watching', async () => {
  const user = project({
    'package.json': manifest({ test: 'sh loud --watch' }),
    loud: 'test -z "$1" || cat /dev/zero',
  });
  const { error } = await user.json('preview', ...sentence('true'));
  expect(follow(user, error.hint, 'sh loud').baseline[0]).toContain('1 of 1 check');
});

test('pays no maker where the dependencies are not installed', async () => {
  const user = project({
    'package.json': manifest({ test: UNIT }, { dependencies: { absent: '1' } }),
    'test/a.test.js': "require('absent');",
  });
  const { code, stderr } = await user.pawl('run', ...sentence('true'));
  expect(stderr).toMatch(/cannot find absent[\s\S]*\npawl run 'Handle an empty text' [\s\S]* --setup 'npm install'/);
  expect(code).toBe(2);
});

for (const [what, code, exit] of [
  ['its metadata', "import importlib.metadata as m; m.version('my-shop')", 2],
  ['a file that its build writes', 'import my_shop._version', 2],
  ['a module that is yet to be written', 'import my_shop.basket', 0],
  ['such a module that only a linter is told of', 'import my_shop.till', 0],
])
  needs('pytest')(`a Python project whose tests lack ${what}`, async () => {
    const user = project({
      'pyproject.toml':
        '[project]\nname = "my-shop"\n[project.optional-dependencies]\ndocs = []\ntest = []\n[tool.scm]\nwrite_to = "src/my_shop/_version.py"\n[tool.lint]\nskip = "src/my_shop/till.py"\n',
      'src/my_shop/__init__.py': '',
      'tests/test_shop.py': `${code}\ndef test_shop(): pass\n`,
    });
    const { code: status, stderr } = await user.pawl('preview', ...sentence('true'), '--check', 'pytest');
    expect([status, stderr.includes("python3 -m pip install -e '.[test]'")], stderr).toEqual([exit, exit === 2]);
  });

needs('pytest')(
  'a Python project that is not installed starts where that is the goal, or one file alone needs it',
  async () => {
    const user = project({
      'pyproject.toml': '[project]\nname = "my-shop"\n',
      'tests/test_version.py': "import importlib.metadata as m; m.version('my-shop')\n",
    });
    const preview = (...more) => user.pawl('preview', ...sentence('true'), '--check', 'pytest', ...more);
    expect((await preview()).stderr).toMatch(/If mending this is the goal:\n.* --edit pyproject.toml --edit \.\n/s);
    expect(await preview('--edit', 'pyproject.toml', '--edit', '.')).toMatchObject({ code: 0 });
    user.write({ 'tests/test_other.py': 'def test_other(): pass\n' });
    expect(await preview()).toMatchObject({ code: 0 });
  },
);

long()('a slow check shows in a log how long it has run, and its last lines', async () => {
  const user = project({});
  const check = `echo waiting for the database; until test -f ${user.top}/go; do sleep 1; done`;
  const log = path.join(user.top, 'log');
  const command = [process.execPath, CLI, 'preview', ...sentence('true'), '--check', check].map(quoted).join(' ');
  const isTold = `grep -q '^ *waiting for the database' ${log}`;
  user.sh(`${command} > ${log} 2>&1 & for i in $(seq 60); do ${isTold} && break; sleep 1; done; touch ../go; wait`);
  expect(user.read(log)).toMatch(/^Still .*, for \d+s now\n +waiting for the database/);
});

needs('cargo')('pays no maker where Cargo cannot resolve', async () => {
  const crate = '[package]\nname = "a"\nversion = "0.1.0"\n[dependencies]\nabsent = { path = "../absent" }\n';
  const variables = { RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(process.env.HOME ?? '', '.rustup') };
  const user = project({ 'Cargo.toml': crate, 'src/lib.rs': '' }, { variables });
  const { code, stderr } = await user.start(['run', ...sentence('true')], path.join(user.dir, 'src')).ended;
  expect(stderr).toMatch(/cannot get its dependencies[\s\S]*absent[\s\S]* --edit \.\.\/Cargo\.toml --edit \.\./);
  expect(code).toBe(2);
});
