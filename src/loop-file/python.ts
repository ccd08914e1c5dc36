import path from 'node:path';
import { entriesIn, isWithin, list, lstat, parents, readText } from '../system/files.ts';
import { shellWord } from '../system/quote.ts';

const TEST_FILE = /^(test_.*|.*_test|tests?)\.py$/;
const TEST_FOLDER = /^(tests?|testing)$/;
const SETTINGS = ['pyproject.toml', 'setup.cfg', 'tox.ini'];
/** What only pytest runs: its own import, and a test that is no method. */
const PYTEST_STYLE = /^(import|from) pytest\b|^(async )?def test|^class Test\w*:/m;
const READ_TESTS = 100;

/** The command for a Python project's tests: unittest where nothing asks for more, and else pytest. */
export function pythonTests(dir: string, root: string): string | undefined {
  const files = nearbyFiles(dir);
  const tests = files.filter((file) => TEST_FILE.test(path.basename(file)));
  const namesPytest =
    files.some((file) => /(^|\/)(conftest\.py|pytest\.ini)$/.test(file)) ||
    SETTINGS.some((file) => readText(path.join(dir, file))?.includes('pytest'));
  if (!namesPytest && tests.length === 0) return undefined;

  const python = pythonFor(dir, root);
  const texts = tests.slice(0, READ_TESTS).map((file) => readText(path.join(dir, file)) ?? '');
  const isUnittest =
    !namesPytest && texts.some((text) => /\bunittest\b/.test(text)) && !texts.some((text) => PYTEST_STYLE.test(text));
  const options = isUnittest ? discoveryOf(tests, dir) : undefined;
  if (options !== undefined) return `${python} -m unittest${options}`;
  // A lone test.py is as often a scrap.
  return namesPytest || tests.some((file) => path.basename(file).includes('_')) ? `${python} -m pytest` : undefined;
}

/** The active environment's interpreter, which is on PATH. Else that of the nearest one in the project. */
export function pythonFor(dir: string, root: string): string {
  if (process.env.VIRTUAL_ENV) return 'python3';
  const isVenv = (folder: string): boolean => ['pyvenv.cfg', 'bin/pytest'].some((file) => lstat(`${folder}/${file}`));
  const venv = [...parents(dir), dir]
    .filter((folder) => isWithin(root, folder))
    .reverse()
    .flatMap((folder) => ['.venv', 'venv', 'env', '.env'].map((name) => path.join(folder, name)))
    .find(isVenv);
  return venv ? shellWord(path.relative(dir, `${venv}/bin/python`)) : 'python3';
}

/** The files of `dir`, of its folders of tests, and of those inside its own packages. */
function nearbyFiles(dir: string): string[] {
  const foldersIn = (folder: string): string[] =>
    entriesIn(path.join(dir, folder)).flatMap((entry) => (entry.isDirectory() ? path.join(folder, entry.name) : []));
  const packages = ['.', 'src'].flatMap(foldersIn).filter((folder) => isPackage(dir, folder));
  const ofTests = ['.', ...packages].flatMap(foldersIn).filter((folder) => TEST_FOLDER.test(path.basename(folder)));
  const folders = new Set(['.', ...packages, ...ofTests, ...ofTests.flatMap(foldersIn)]);
  return [...folders].flatMap((folder) => list(path.join(dir, folder)).map((name) => path.join(folder, name)));
}

/** The options with which unittest finds all these tests. It looks only into packages, and for one kind of name. */
function discoveryOf(tests: string[], dir: string): string | undefined {
  const startsSo = tests.every((file) => path.basename(file).startsWith('test'));
  const pattern = startsSo ? '' : " -p '*test*.py'";
  const findsAll = (start: string): boolean =>
    tests.every((file) => {
      const below = path.relative(start, file);
      return !isWithin('..', below) && parents(below).every((folder) => isPackage(dir, path.join(start, folder)));
    });
  const start = ['.', ...parents(tests[0] ?? '')].find(findsAll);
  if (start === undefined) return undefined;
  return start === '.' ? pattern && ` discover${pattern}` : ` discover -s ${shellWord(start)}${pattern}`;
}

function isPackage(dir: string, folder: string): boolean {
  return lstat(path.join(dir, folder, '__init__.py')) !== undefined;
}
