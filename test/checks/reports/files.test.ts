import { expect, test } from 'vitest';
import { site } from '../../support/folder.ts';
import { check, project } from './check.ts';

const junit = (cases) => `<?xml version="1.0"?><testsuites><testsuite name="Sums">${cases}</testsuite></testsuites>`;
const GREEN = junit('<testcase classname="Sums" name="adds"/>');

const written = (text, format = 'junit') => check(site({ text }), 'cp text report', { format, files: 'report' });

test('reads JUnit by its cases', async () => {
  const { report } = await written(
    junit(`
      <testcase classname="Sums" name="a &amp; b &#x1F389;"/>
      <testcase classname="Sums" name="fails"><failure message="1 &lt; 2"><![CDATA[at &amp; <here>]]></failure></testcase>
      <testcase name="throws" file="sums.py"><error/></testcase>
      <testsuite name="Inner"><testcase name="007"><skipped/></testcase></testsuite>
      <testcase name="known"><skipped type="todo"/><failure/></testcase>`),
  );
  expect(report).toEqual({
    formats: ['junit'],
    tests: [
      { id: 'Sums > a & b 🎉', status: 'pass' },
      { id: 'Sums > fails', status: 'fail', message: '1 < 2\nat &amp; <here>' },
      { id: 'Sums > Inner > 007', status: 'skip' },
      { id: 'Sums > known', status: 'todo' },
      { id: 'sums.py > Sums > throws', status: 'error', file: 'sums.py' },
    ],
  });
});

test.each([
  ['junit', '', /empty/],
  ['junit', GREEN.slice(0, -13), /truncated/],
  ['junit', '<html></html>', /not JUnit/],
  ['junit', `${'<testsuite>'.repeat(200)}${'</testsuite>'.repeat(200)}`, /limit of 100 levels/],
  ['jest', '{"testResults": [', /truncated/],
  ['mocha', '{}', /another format/],
  ['tap', 'hello', /not TAP/],
])('a bad %s file is an error that says why (%#)', async (format, text, why) => {
  const { report } = await written(text, format);
  expect(report.tests).toEqual([{ id: 'report', status: 'error', message: expect.stringMatching(why) }]);
});

test('only what this run wrote counts, under the folder where commands start', async () => {
  const where = { ...site({ 'app/out/old.xml': GREEN, 'app/out/deep/new.xml': GREEN, text: GREEN }), cwd: 'app' };
  const source = { format: 'junit', files: './out/**/*.xml' };
  const { statuses, find } = await check(where, 'cp text app/out/deep/new.xml', source);
  expect(statuses).toEqual({ 'Sums > adds': 'pass', 'out/old.xml': 'error' });
  expect(find('out/old.xml').message).toContain('stale');
});

test.each([
  ['true', /missing/],
  ['mkfifo report', /missing/],
  ['dd if=/dev/null of=report bs=1048576 seek=201', /larger than 200 MB/],
])('%s leaves no report', async (command, why) => {
  const { find } = await check(site(), command, { format: 'junit', files: 'report' });
  expect(find('report').message).toMatch(why);
});

test('many tests of one name get distinct ids, and a long message keeps both ends', async () => {
  const long = `<testcase name="long"><failure>start${' long'.repeat(9000)} end</failure></testcase>`;
  const { report, find } = await written(
    junit(`<testcase name="a #2"/>${'<testcase name="a"/>'.repeat(20_000)}${long}`),
  );
  expect(new Set(report.tests.map(({ id }) => id)).size).toBe(20_002);
  expect(find('Sums > long').message).toMatch(/^start.{1900,1995} end$/s);
});

test.each([
  ['jest', 'jest --json --outputFile=out.json'],
  ['vitest', 'vitest run --globals --reporter=json --outputFile=out.json'],
  ['mocha', 'mocha --reporter json > out.json'],
])("reads %s's JSON", async (format, command) => {
  const where = project({
    'test/a.test.js': `describe('sums', () => {
      it('twice', () => { throw new Error('wrong'); });
      it('twice', () => {});
      it.skip('later', () => {});
    });`,
  });
  expect((await check(where, command, { format, files: '*t.json' })).statuses).toEqual({
    'test/a.test.js > sums > twice': 'fail',
    'test/a.test.js > sums > twice #2': 'pass',
    'test/a.test.js > sums > later': 'skip',
  });
});
