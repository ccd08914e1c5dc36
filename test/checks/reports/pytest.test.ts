import fs from 'node:fs';
import os from 'node:os';
import { expect } from 'vitest';
import { needs } from '../../support/needs.ts';
import { check, project } from './check.ts';

const test = needs('pytest');
const GREEN = 'def test_works(): pass\n';

// pyenv looks for its versions under HOME, which is a throwaway here.
const PYENV_ROOT = process.env.PYENV_ROOT ?? `${os.homedir()}/.pyenv`;
const python = (files, variables = {}) => project(files, { PYENV_ROOT, ...variables });

test("reports each test, keeps the user's options and leaves out nested runs", async () => {
  const where = python(
    {
      'inner/check.py': GREEN,
      'test_a.py': `
import os, subprocess, pytest
class TestSums:
    def test_wrong(self): assert 1 + 1 == 3
@pytest.mark.skip
def test_later(): pass
@pytest.mark.xfail
def test_known(): assert False
@pytest.mark.parametrize("path", [__file__, "a::b"])
def test_reads(path): pass
@pytest.fixture
def db(): raise RuntimeError("no db")
def test_query(db): pass
def test_nested():
    assert os.environ["PYTEST_ADDOPTS"] == "--junitxml=mine.xml"
    subprocess.check_call(["pytest", "inner/check.py"])
`,
    },
    { PYTEST_ADDOPTS: '--junitxml=mine.xml' },
  );
  const { statuses, find, output } = await check(where, 'pytest');
  expect(statuses, output).toEqual({
    'test_a.py > TestSums > test_wrong': 'fail',
    'test_a.py > test_later': 'skip',
    'test_a.py > test_known': 'todo',
    'test_a.py > test_reads[test_a.py]': 'pass',
    'test_a.py > test_reads[a::b]': 'pass',
    'test_a.py > test_query': 'error',
    'test_a.py > test_nested': 'pass',
  });
  expect(find('test_a.py > TestSums > test_wrong').message).toMatch(/^assert .* == 3/);
  expect(fs.readFileSync(`${where.dir}/mine.xml`, 'utf8')).toContain('test_wrong');
});

test('keeps a JUnit report that the ini file asks for', async () => {
  const where = python({ 'app/test_a.py': GREEN, 'app/pytest.ini': '[pytest]\naddopts = --junitxml=mine.xml\n' });
  expect((await check(where, 'cd app && pytest')).statuses).toEqual({ 'app/test_a.py > test_works': 'pass' });
  expect(fs.existsSync(`${where.dir}/app/mine.xml`)).toBe(true);
});

test('a file that does not load is an error of that file', async () => {
  const { report } = await check(python({ 'test_a.py': 'import missing_module' }), 'pytest');
  expect(report.tests).toMatchObject([
    { id: 'test_a.py', file: 'test_a.py', status: 'error', message: expect.stringMatching(/^Module.*missing_/) },
  ]);
});

test('a run that is ended early is an error', async () => {
  const where = python({
    'test_import.py': 'import os; os._exit(0)',
    'test_exit.py': `import pytest\n${GREEN}def test_quits(): pytest.exit("bye", 0)`,
  });
  const error = { 'pytest in . gave no full report': 'error' };
  expect((await check(where, 'pytest test_import.py')).statuses).toEqual(error);
  expect((await check(where, 'pytest test_exit.py')).statuses).toEqual({
    ...error,
    'test_exit.py > test_works': 'pass',
  });
});

test('no tests is a report without tests, and information is no run', async () => {
  expect((await check(python({}), 'pytest')).report).toEqual({ formats: ['pytest'], tests: [] });
  expect((await check(python({ 'test_a.py': GREEN }), 'pytest --version; pytest --co')).report).toBeUndefined();
});

test('a command that replaces PYTHONPATH still reports', async () => {
  const { statuses } = await check(python({ 'test_a.py': GREEN }), 'PYTHONPATH=src pytest');
  expect(statuses).toEqual({ 'pytest > test_a > test_works': 'pass' });
});

needs('pytest-rerunfailures')('a test that passes on its retry has passed', async () => {
  const text =
    'tries = []\ndef test_connects():\n    tries.append(1)\n    assert len(tries) > 1\ndef test_never(): assert False\n';
  const { statuses } = await check(python({ 'test_a.py': text }), 'pytest --reruns 1');
  expect(statuses).toEqual({ 'test_a.py > test_connects': 'pass', 'test_a.py > test_never': 'fail' });
});
