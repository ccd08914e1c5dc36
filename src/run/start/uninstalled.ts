import path from 'node:path';
import { pythonFor } from '../../loop-file/python.ts';
import { list, lstat, readText, which } from '../../system/files.ts';

const MANIFESTS = ['pyproject.toml', 'setup.cfg', 'setup.py'];
const SOURCES = ['.', 'src', 'lib', 'python'];
const LACKS_METADATA =
  /(?:PackageNotFoundError:(?: No package metadata was found for)?|DistributionNotFound: The) '?([\w.-]+)/g;
const LACKS_MODULE = /ModuleNotFoundError: No module named '([\w.]+)'/g;
/** pytest runs nothing if one file fails to load. Where all the others load, that file may be at fault. */
const ONE_FILE_FAILS = /collected [1-9]\d* items? \/ 1 error\b/;
/** How setuptools-scm, hatch and pdm name a file that their build writes. A linter's settings may name any file. */
const WRITES = /\b(?:write_to|version[-_]file)["']?\s*[=:]\s*["']?([\w./-]+)/g;

/** What `output` lacks that only an install of the Python project would make. `dir` is the user's own folder, and `copy` the baseline's. */
export function lackOfInstall(output: string, dir: string, copy: string): string | undefined {
  if (ONE_FILE_FAILS.test(output)) return undefined;
  const manifests = MANIFESTS.map((file) => readText(path.join(dir, file)) ?? '').join('\n');
  const found = (text: string, pattern: RegExp): string[] =>
    Array.from(text.matchAll(pattern), ([, name = '']) => name);
  const own = found(manifests, /\bname\s*=\s*["']?([\w.-]+)/g).map(normal);
  const folders = SOURCES.map((folder) => path.join(dir, folder));
  const has = (top: string, file: string): boolean => SOURCES.some((folder) => lstat(path.join(top, folder, file)));
  const isWritten = (file: string): boolean => found(manifests, WRITES).some((one) => `/${one}`.endsWith(`/${file}`));
  // With its metadata in the folder it is installed, and only the copy lacks that.
  const hasMetadata = folders.flatMap(list).some((file) => file.endsWith('.egg-info'));
  // A module that has no source, and that no build writes, may be what the goal is to add.
  const isMadeByInstall = (module: string): boolean => {
    const file = `${module.replaceAll('.', '/')}.py`;
    if (module.includes('.')) return isWritten(file) && !has(dir, file);
    return own.includes(normal(module)) && (has(copy, file) || has(copy, `${module}/__init__.py`));
  };
  const name = hasMetadata ? undefined : found(output, LACKS_METADATA).find((one) => own.includes(normal(one)));
  return name ? `the metadata of ${name}` : found(output, LACKS_MODULE).find(isMadeByInstall);
}

/** The command that installs the Python project in `dir`, with what it declares for its tests. */
export function ownInstall(dir: string, root: string): string {
  if (lstat(path.join(dir, 'uv.lock')) && which('uv', process.env.PATH)) return 'uv sync';
  const toml = readText(path.join(dir, 'pyproject.toml')) ?? '';
  const forTests = (table: string): string | undefined =>
    toml.match(new RegExp(`${table}(?:\\.|\\]\\n(?:(?!\\[).*\\n)*?)(tests?|testing) *=`))?.[1];
  const [extra, group] = [forTests('optional-dependencies'), forTests('dependency-groups')];
  const wanted = extra ? `'.[${extra}]'` : `.${group ? ` --group ${group}` : ''}`;
  return `${pythonFor(dir, root)} -m pip install -e ${wanted}`;
}

function normal(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '_');
}
