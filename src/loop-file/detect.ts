import fs from 'node:fs';
import path from 'node:path';
import { tried } from '../system/errors.ts';
import { isWithin, list, parents, readText } from '../system/files.ts';

interface Manifest {
  name?: string;
  scripts?: Record<string, string>;
  packageManager?: string;
}

/** The command that runs the tests of the project in `dir`, judged by its files alone. */
export function detectTests(dir: string, root: string): string | undefined {
  const has = (file: string): boolean => fs.existsSync(path.join(dir, file));
  const script = manifestIn(dir).scripts?.test;
  if (script !== undefined && !script.includes('no test specified')) return `${packageManager(dir, root)} test`;
  if (has('Cargo.toml')) return 'cargo test --no-fail-fast';
  if (has('go.mod')) return 'go test ./...';
  if (usesPytest(dir)) {
    const venv = ['.venv', 'venv'].find((folder) => has(`${folder}/bin/pytest`));
    return venv ? `${venv}/bin/python -m pytest` : 'python3 -m pytest';
  }
  const targets = (makefileIn(dir).match(/^[\w-][\w -]*(?=:(?!:?=))/gm) ?? []).flatMap((names) => names.split(' '));
  const target = ['test', 'check'].find((name) => targets.includes(name));
  return target && `make ${target}`;
}

export function makefileIn(dir: string): string {
  const texts = ['GNUmakefile', 'makefile', 'Makefile'].map((name) => readText(path.join(dir, name)));
  return texts.find((text) => text !== undefined) ?? '';
}

export function manifestIn(dir: string): Manifest {
  // The package manager will say what is wrong with a broken one.
  const { name, packageManager, scripts } =
    tried(() => JSON.parse(readText(path.join(dir, 'package.json')) ?? '')) ?? {};
  return { ...textsIn({ name, packageManager }), scripts: textsIn(scripts) };
}

function textsIn(value: unknown): Record<string, string> {
  const entries = Object.entries(Object(value));
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'));
}

/** In a monorepo the lock file lies above the package. */
export function packageManager(dir: string, root: string): 'npm' | 'pnpm' | 'yarn' {
  for (const folder of [...parents(dir), dir].filter((above) => isWithin(root, above)).reverse()) {
    const declared = manifestIn(folder).packageManager ?? '';
    const names = list(folder);
    if (declared.startsWith('pnpm@') || names.includes('pnpm-lock.yaml')) return 'pnpm';
    if (declared.startsWith('yarn@') || names.includes('yarn.lock')) return 'yarn';
    if (declared.startsWith('npm@') || names.includes('package-lock.json')) return 'npm';
  }
  return 'npm';
}

function usesPytest(dir: string): boolean {
  const below = (folder: string): string[] => list(path.join(dir, folder)).map((name) => path.join(folder, name));
  const folders = ['test', 'tests'].flatMap((folder) => [folder, ...below(folder)]);
  const names = ['.', ...folders].flatMap((folder) => list(path.join(dir, folder)));
  const settings = ['pyproject.toml', 'setup.cfg', 'tox.ini'].map((file) => readText(path.join(dir, file)));
  return (
    names.some((name) => /^(test_.*\.py|.*_test\.py|conftest\.py|pytest\.ini)$/.test(name)) ||
    settings.some((text) => text?.includes('pytest'))
  );
}
