import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { tried } from '../system/errors.ts';
import type { Difference, Store } from './store.ts';

const DEPENDENCY_FIELDS = /dependencies$|^(overrides|resolutions|workspaces)$/i;
const JS_LOCK =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|pnpm-workspace\.yaml|yarn\.lock|bun\.lockb?)$/;
const PNPM_INSTALL = 'pnpm install --no-frozen-lockfile --config.confirmModulesPurge=false';

/** The package manager's own install, for a snapshot whose dependencies changed. Cargo and Go fetch theirs by themselves. */
export async function installFor(
  store: Store,
  snapshot: Snapshot,
  manifests: Difference[],
  dependencies: string[],
  dir: string,
): Promise<string | undefined> {
  const files = await store.files(snapshot);
  const changed = (pattern: RegExp): boolean => manifests.some((manifest) => pattern.test(manifest.path));
  const commands: string[] = [];

  const packages = manifests.filter((manifest) => path.basename(manifest.path) === 'package.json');
  const differs = await Promise.all(packages.map((manifest) => needsDiffer(store, manifest)));
  if (files.has('package.json') && (changed(JS_LOCK) || differs.includes(true))) {
    if (files.has('pnpm-lock.yaml')) commands.push(PNPM_INSTALL);
    else if (files.has('yarn.lock')) commands.push('yarn install');
    else if (files.has('bun.lock') || files.has('bun.lockb')) commands.push('bun install');
    else commands.push('npm install --no-audit --no-fund');
  }

  const venv = ['.venv', 'venv'].find((folder) => dependencies.includes(folder));
  if (files.has('uv.lock') && changed(/^(pyproject\.toml|uv\.lock)$/)) commands.push('uv sync');
  else if (venv && files.has('poetry.lock') && changed(/^(pyproject\.toml|poetry\.lock)$/))
    commands.push('poetry install');
  else if (venv) {
    const lists = manifests.filter(({ path: file, after }) => after && /^requirements[\w/.-]*\.txt$/.test(file));
    commands.push(...lists.map((list) => `${venv}/bin/python -m pip install -r ${list.path}`));
  }
  if (commands.length === 0) return undefined;
  // Commands start in the loop's `dir`, and a package manager works at the root.
  const toRoot = path.relative(`/${dir}`, '/');
  return [...(toRoot ? [`cd ${toRoot}`] : []), ...commands].join(' && ');
}

async function needsDiffer(store: Store, { before, after }: Difference): Promise<boolean> {
  const needs = async (blob: Difference['after']): Promise<string> => {
    const [content = '{}'] = await store.read(blob ? [blob] : []);
    // If it is no JSON, the check will say what is wrong with it.
    const fields = tried(() => Object.entries(JSON.parse(String(content).trimStart()))) ?? [];
    return JSON.stringify(fields.filter(([key]) => DEPENDENCY_FIELDS.test(key)));
  };
  return (await needs(before)) !== (await needs(after));
}
