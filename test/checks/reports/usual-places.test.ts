import { expect, test } from 'vitest';
import { site } from '../../support/folder.ts';
import { check } from './check.ts';

const REPORT = '<testsuite name="Sums"><testcase name="adds"/></testsuite>';
const writes = (file) => `mkdir -p "$(dirname ${file})" && cp report ${file}`;

test.each([
  ['pom.xml', '', 'target/surefire-reports/TEST-Sums.xml'],
  ['pom.xml', '', 'services/api/target/failsafe-reports/TEST-SumsIT.xml'],
  ['settings.gradle.kts', '', 'app/build/test-results/test/TEST-Sums.xml'],
  ['build.sbt', '', 'target/test-reports/TEST-Sums.xml'],
  ['Cargo.toml', '', 'target/nextest/ci/junit.xml'],
  ['phpunit.xml.dist', '<logging><junit outputFile="out/log.xml"/></logging>', 'out/log.xml'],
  ['phpunit.xml', '<logging><log target="junit.xml" type="junit"/></logging>', 'junit.xml'],
  ['README', '', 'junit.xml'],
])('with %s%s, finds %s when this run wrote it', async (sign, text, file) => {
  const project = site({ [sign]: text, report: REPORT, [file]: REPORT });
  expect((await check(project, 'true')).report).toBeUndefined();
  expect((await check(project, writes(file))).statuses).toEqual({ 'Sums > adds': 'pass' });
});

test('does not search a project that has no such build file', async () => {
  const { report } = await check(site({ report: REPORT }), writes('a/target/surefire-reports/TEST-Sums.xml'));
  expect(report).toBeUndefined();
});

test('does not count a hooked runner twice', async () => {
  const project = site({ 'a.test.js': "require('node:test')('adds', () => {});" });
  const { report } = await check(project, 'node --test --test-reporter=junit --test-reporter-destination=junit.xml');
  expect(report).toMatchObject({ formats: ['node:test'], tests: [{ id: 'a.test.js > adds' }] });
});

test('a truncated report is an error', async () => {
  const { report } = await check(site({ report: REPORT.slice(0, -9) }), writes('junit.xml'));
  expect(report.tests).toMatchObject([{ status: 'error', message: expect.stringContaining('truncated') }]);
});

test('a failure and then a pass under one name is a retry only where the exit code vouches for it', async () => {
  const entry = (name, passes, line = 1) =>
    `<testcase name="${name}" line="${line}">${passes ? '' : '<failure/>'}</testcase>`;
  const read = async (code, ...entries) => {
    const project = site({ report: `<testsuite>${entries.join('')}</testsuite>` });
    return (await check(project, `${writes('junit.xml')}; exit ${code}`)).statuses;
  };
  const twice = { a: 'fail', 'a #2': 'pass' };
  expect(await read(0, entry('a', false), entry('b', true), entry('a', true))).toEqual({ a: 'pass', b: 'pass' });
  expect(await read(1, entry('a', false), entry('a', true))).toEqual(twice);
  expect(await read(0, entry('a', false), entry('a', true, 2))).toEqual(twice);
  expect(await read(0, entry('a', false), entry('a', true), entry('b', false))).toEqual({ ...twice, b: 'fail' });
  expect(await read(0, entry('a', true), entry('a', false))).toEqual({ a: 'pass', 'a #2': 'fail' });
});
