import os from 'node:os';
import { expect } from 'vitest';
import { site } from '../../support/folder.ts';
import { needs } from '../../support/needs.ts';
import { check } from './check.ts';

// pyenv looks for its versions under HOME, which is a throwaway here.
const PYENV_ROOT = process.env.PYENV_ROOT ?? `${os.homedir()}/.pyenv`;

const TESTS = `
import subprocess, sys, unittest
class Sums(unittest.TestCase):
    def test_wrong(self): self.assertEqual(1, 2)
    def test_rows(self):
        for row in 0, 1:
            with self.subTest(row=row): 1 / row
    @unittest.skip("later")
    def test_later(self): pass
    @unittest.expectedFailure
    def test_known(self): self.fail()
    def test_nested(self):
        assert sys.customized
        subprocess.check_call([sys.executable, "inner.py"])
class Store(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise RuntimeError("no db")
    def test_query(self): pass
`;
const script = (body) =>
  `import os, unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n    def test_b(self): ${body}\nunittest.main()\n`;

needs('python3', 'make')(
  "unittest is read under make and a PYTHONPATH of the user's, without nested runs",
  async () => {
    const files = {
      Makefile: 'test:\n\tPYTHONPATH=src python3 -m unittest\n',
      'src/sitecustomize.py': 'import sys\nsys.customized = True\n',
      'tests/__init__.py': '',
      'tests/test_a.py': TESTS,
      'tests/test_b.py': 'import nothing_here\n',
      'inner.py': script('pass'),
      'quits.py': script('os._exit(0)'),
    };
    const where = site(files, { PYENV_ROOT });
    const { statuses, find, output } = await check(where, 'make test');
    expect(statuses, output).toEqual({
      'tests/test_a.py > Sums > test_wrong': 'fail',
      'tests/test_a.py > Sums > test_rows': 'fail',
      'tests/test_a.py > Sums > test_later': 'skip',
      'tests/test_a.py > Sums > test_known': 'todo',
      'tests/test_a.py > Sums > test_nested': 'pass',
      'tests/test_a.py > Store > setUpClass': 'error',
      'tests/test_b.py': 'error',
    });
    expect(find('tests/test_a.py > Sums > test_wrong').message).toMatch(/^AssertionError: 1 != 2/);
    expect(find('tests/test_b.py').message).toContain('nothing_here');
    expect(output).toContain('Ran 6 tests');
    expect((await check(where, 'python3 quits.py')).statuses).toEqual({
      'quits.py > A > test_a': 'pass',
      'unittest in . gave no full report': 'error',
    });
  },
);
