import { expect, test } from 'vitest';
import { audited, claim, FILES, PORT, RETRIES } from '../run/audit/sample.ts';
import { project } from '../support/project.ts';
import { BROKEN, FIX, library, MARK, RIGHT, SAMPLE, SUITE, save, say, turns } from '../support/sample.ts';

const HOSTILE = '<script>alert(1)</script> [a](b) \u001b[31m';

test('a report tells the whole run, and what a user or an agent wrote stays text', async () => {
  const user = project();
  const worse = `${save({ 'src/text.js': library({ first: "''" }), 'package.json': '{}' })}; ${say({ lesson: HOSTILE })}`;
  const maker = turns(worse, `${FIX}; ${save({ 'notes.txt': `${HOSTILE} ${user.dir}/src` })}`);
  const council = [{ command: say({ advice: 'Leave first alone' }) }];
  const { run } = await user.run({ ...SUITE, goal: `Fix ${HOSTILE}`, maker, council });

  const { stdout: markdown } = await user.pawl('report');
  const lines = [
    '- success: ',
    '- Baseline: 0 of 1 checks and 1 of 3 tests pass.',
    '- Best, attempt 2: 1 of 1 checks and 3 of 3 tests pass.',
    '- added notes.txt\n- modified src/text.js',
    '- Attempt 1 was checked without its edits to package.json',
    '- regressed: 1\n- promoted: 1',
    "The maker's lesson: \\<script\\>",
    '- It was asked 1 time.',
    'Leave first alone',
    '- Limit: 10 attempts.',
    '## Not covered',
    '- Project: project.',
    `started ${run.replace(/^(....)(..)(..)-(..)(..).*/, '$1-$2-$3 $4:$5')} UTC`,
    '- Check "tests": node --test',
    '- The work is not applied.',
    '- regressed: refused, since something got worse.',
    `- pawl apply --run ${run}`,
  ];
  for (const line of lines) expect(markdown).toContain(line);

  expect(markdown).not.toMatch(/\b(T[0-3]|basis|judged|holdout)\b/);

  await user.apply();
  const { stdout: page } = await user.pawl('report', '--format', 'html');
  expect(page).toContain('Applied attempt 2 to the project');
  expect(page).toContain('<span class="added untested">+&lt;script&gt;');
  expect(page).toContain('default-src &#39;none&#39;');
  for (const text of [markdown, page])
    for (const markup of ['<script>', '\u001b', user.dir]) expect(text).not.toContain(markup);
});

test('the report of an unfinished run claims no evidence', async () => {
  const user = project({});
  await user.run({ ...MARK, maker: turns('touch other'), budget: { attempts: 1 } });
  const { text } = await user.json('report');
  expect(text).toContain('The goal is not met');
  expect(text).not.toMatch(/verified|they show|Best, attempt|## Applied/);
  expect(text).toContain('## Not done\n\n- Check "mark" does not pass');
  expect(text).not.toMatch(/## Not covered.*does not pass/s);
});

test('a report says which notes the maker has not read', async () => {
  const user = project({});
  await user.run({ ...MARK, maker: turns('touch other', 'touch mark'), budget: { attempts: 1 } });
  await user.pawl('steer', 'Name it mark');
  expect((await user.json('report')).text).toContain('not read yet by the maker');
  await user.pawl('resume', '--attempts', '2');
  expect((await user.json('report')).text).toContain('## What humans said\n\n- Name it mark\n');
});

test('the patch marks the changes that no test notices, and no other', async () => {
  const user = project({ ...SAMPLE, 'src/text.js': `${BROKEN}\n\n\n// The end\nexports.old = 1;\n` });
  const text = `${RIGHT}\n\n\n// The end\n`;
  await user.run({ ...SUITE, maker: turns(save({ 'src/text.js': text, 'src/idle.js': 'exports.idle = 1;\n' })) });
  const { text: page } = await user.json('report', '--format', 'html');
  expect(Array.from(page.matchAll(/ untested">(.*)/g), ([, line]) => line)).toEqual([
    'Untested: the tests concerned also pass without this file&#39;s changes.',
    '+exports.idle = 1;',
    'Untested: the tests concerned also pass without this change.',
    '-exports.old = 1;',
  ]);
});

test("an audit's report has its claims and its health", async () => {
  const user = audited();
  await user.audit([PORT, RETRIES]);
  expect((await user.json('report')).text).toMatch(
    /## Claims\n\n- 1 confirmed, 1 refuted\n.*retries 5 times.*\n- Health/,
  );
});

test("a report names no holdout's test or path, even a flaky or a dropped one", async () => {
  const exam =
    'echo x >> ~/runs; echo 1..1; if [ $(wc -l < ~/runs) = 2 ]; then echo not ok 1 - zebra; else echo ok 1 - zebra; fi';
  const user = project({ 'exam/zebra.sh': exam });
  const holdouts = { unseen: { run: 'sh exam/zebra.sh', report: 'tap', files: ['exam/**'] } };
  const run = await user.run({ ...MARK, holdouts, maker: turns('mkdir exam; touch mark exam/zebra.sh') });
  expect([run.flaky, run.attempts[0].dropped]).toEqual([['zebra'], ['exam/zebra.sh']]);
  expect((await user.json('report')).text).not.toMatch('zebra');
});

test("the page's patch is the code, but for keys and the user's own home and address, and says where those were", async () => {
  const user = project({}, { variables: { MY_TOKEN: 'made-up-0123456789' } });
  const code = `passwordOk = true||user.checked; token = a.b.authorization; /${'home'}/feed git@github.com ann@example.invalid`;
  const own = `one\nmade-up-0123456789\n${user.home}/notes\nfour\ntests@example.invalid`;
  await user.run({ ...MARK, maker: turns(save({ mark: code, 'logo@2x.png': '', own })) });
  const { text } = await user.json('report', '--format', 'html');
  for (const part of [`+${code}\n`, 'added logo@2x.png', '+[redacted]/notes', 'in own:2, own:3, own:5.'])
    expect(text).toContain(part);
  expect(text).not.toMatch(/made-up|tests@/);
});

test("an audit's export has no key, and no probe that was altered", async () => {
  const key = ['ghp', 'a1B2'.repeat(9)].join('_');
  const user = audited({ ...FILES, key });
  await user.audit([claim('It has a key', 'cat key'), claim('It has this key', `grep -q ${key} key`)]);
  const { rows } = await user.json('audit', 'export');
  expect(rows.map(({ probe, output }) => [probe?.run, output.trim()])).toEqual([
    ['cat key', '[redacted]'],
    [undefined, ''],
  ]);
  for (const format of ['md', 'csv'])
    expect((await user.pawl('audit', 'export', '--format', format)).stdout).not.toContain(key);
});
