import { expect, test } from 'vitest';
import { long, needs } from '../support/needs.ts';
import { verdicts } from '../support/project.ts';
import { library, save } from '../support/sample.ts';
import { AMEND, GREEN, MEND, OLD_TESTS, PROVE, tried } from './prove-sample.ts';

const block = (more = '') => `${OLD_TESTS}test('cuts', () => {\n  assert.equal(lib.first('xy'), 'x');\n${more}});\n`;
const FILES = { ...GREEN, 'test/text.test.js': block() };
const asserting = (wanted) => save({ 'test/text.test.js': block(`  assert.equal(lib.first(''), '${wanted}');\n`) });

test('an assertion added to an old test must pass, and is then a proof that needs no yes, even with amend', async () => {
  const { run } = await tried(PROVE, [`${MEND}; ${asserting('?')}`, `${asserting('')}; ${AMEND}`], FILES);
  expect(run.attempts).toMatchObject([
    { verdict: 'unconfirmed', dropped: [], summary: expect.stringContaining('with its additions') },
    { verdict: 'promoted', summary: expect.stringMatching(/proved by .*cuts$/) },
  ]);
  expect(run).toMatchObject({ outcome: 'success', gates: [] });
});

test('an addition is one though its file became executable too', async () => {
  const { run } = await tried(PROVE, [`${MEND}; ${asserting('')}; chmod +x test/text.test.js`], FILES);
  expect(run).toMatchObject({ outcome: 'success', gates: [] });
});

test('a golden file that grew fails in its old version, and is an amendment once the maker says so', async () => {
  const compares =
    "test('lists', () => assert.equal(Object.keys(lib).join('\\n'), require('fs').readFileSync('test/names', 'utf8').trim()));";
  const files = { ...GREEN, 'test/text.test.js': OLD_TESTS + compares, 'test/names': 'shout\ntrim\nfirst\n' };
  const work = `${save({ 'src/text.js': library({ last: 'text.at(-1)' }) })}; echo last >> test/names`;
  const { run, brief } = await tried(PROVE, [work, AMEND], files);
  expect(verdicts(run)).toEqual(['regressed', 'promoted']);
  expect(await brief(2)).toContain('The old version of test/names must pass too');
  expect(run.gates).toMatchObject([{ summary: expect.stringContaining('amends test/names') }]);
});

long()(
  'an addition that skips an old test in a way that only running shows is dropped, or with amend gated',
  async () => {
    const skips = block().replace("test('cuts', () => {", "test('cuts', (c) => {\n  c['skip']();");
    const files = { ...GREEN, 'test/text.test.js': block().replace("'cuts', ()", "'cuts', (c)") };
    const work = `touch mark; ${save({ 'test/text.test.js': skips })}`;
    const loop = { ...PROVE, prove: false, checks: { mark: 'test -f mark' } };
    expect((await tried(loop, [work], files)).run.attempts[0].dropped).toEqual(['test/text.test.js']);
    expect((await tried(loop, [`${work}; ${AMEND}`], files)).run.gates).toHaveLength(1);
  },
);

needs('cargo')('inside a Rust file, an added assertion proves, and a changed one needs amend', async () => {
  const source = (work, ...pairs) => {
    const asserts = pairs.map((pair) => `        assert_eq!(super::half${pair});\n`).join('');
    return `pub fn half(n: u32) -> u32 { ${work} }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn halves() {\n${asserts}    }\n}\n`;
  };
  const files = {
    'Cargo.toml': '[package]\nname = "half"\nversion = "0.1.0"\n',
    '.gitignore': 'target\nCargo.lock\n',
    'src/lib.rs': source('n / 2', '(4), 2'),
  };
  const edits = [source('n', '(4), 4'), source('(n + 1) / 2', '(4), 2', '(5), 3')];
  const loop = { ...PROVE, guards: { tests: 'cargo test --lib' } };
  const { run } = await tried(
    loop,
    edits.map((text) => save({ 'src/lib.rs': text })),
    files,
  );
  expect(run.attempts).toMatchObject([{ dropped: ['src/lib.rs'] }, { verdict: 'promoted' }]);
  expect(run).toMatchObject({ outcome: 'success', gates: [] });
});
