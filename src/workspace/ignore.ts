import fs from 'node:fs';
import path from 'node:path';
import ignore from 'ignore';

/** Where `apply` stages files, beside their targets so that they can be renamed into place. */
export const STAGING = '.pawl-apply';

const DEPENDENCIES = /(^|\/)(node_modules|bower_components|\.venv|__pypackages__)$/;
/** Often source too, so these count only where the project ignores them. */
const IGNORED_DEPENDENCIES = /(^|\/)(vendor|vendor\/bundle|\.bundle|deps|\.yarn(\/[\w.-]+)?|\.pnp(\.[\w.]+))$/;
const CACHES = new Set([
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.hypothesis',
  '.tox',
  '.nox',
  '.gradle',
  '.turbo',
  '.nyc_output',
  '.parcel-cache',
  '.eslintcache',
  '.DS_Store',
  STAGING,
]);

/** As the first line of all rules, it makes them match in any case, as git's `core.ignorecase` does. */
export const ANY_CASE = '# core.ignorecase\n';

/** Why an untracked path is in no snapshot. */
export type Exclusion = 'dependency' | 'cache' | 'ignored';

/** Every ignore file of a project as one list, which a run freezes. */
export class IgnoreRules {
  text = '';
  private matcher = ignore({ ignorecase: false, allowRelativePaths: true });

  /** Adds the ignore file of `folder`. Later rules win, so add the deeper files last. */
  add(rules: string, folder = ''): this {
    if (this.text === '' && rules.startsWith(ANY_CASE)) {
      this.text = ANY_CASE;
      this.matcher = ignore({ ignorecase: true, allowRelativePaths: true });
    }
    const lines = rules.split(/\r?\n/).filter((line) => line.trim() && !line.startsWith('#'));
    const anchored = folder ? lines.map((line) => below(folder, line)) : lines;
    this.matcher.add(anchored);
    this.text += anchored.map((line) => `${line}\n`).join('');
    return this;
  }

  ignores(file: string): boolean {
    return this.matcher.ignores(file);
  }

  exclusion(root: string, file: string, isFolder: boolean): Exclusion | undefined {
    const has = (name: string): boolean => fs.existsSync(path.join(root, file, name));
    if (DEPENDENCIES.test(file) || (isFolder && has('pyvenv.cfg'))) return 'dependency';
    if (isCache(root, file)) return 'cache';
    if (!this.ignores(isFolder ? `${file}/` : file)) return undefined;
    return IGNORED_DEPENDENCIES.test(file) || file.endsWith('.egg-info') ? 'dependency' : 'ignored';
  }
}

export function isCache(root: string, file: string): boolean {
  return CACHES.has(path.basename(file)) || isBuildCache(root, file);
}

/** Cargo's and Maven's `target`. */
export function isBuildCache(root: string, file: string, manifests = ['Cargo.toml', 'pom.xml']): boolean {
  return path.basename(file) === 'target' && manifests.some((name) => fs.existsSync(path.join(root, file, '..', name)));
}

/** The rule that matches one path and nothing else. */
export function exactly(file: string): string {
  return `/${file.replace(/[*?[\]\\ ]/g, '\\$&')}`;
}

function below(folder: string, line: string): string {
  const negation = line.startsWith('!') ? '!' : '';
  const pattern = line.slice(negation.length);
  const anchored = pattern.trimEnd().slice(0, -1).includes('/');
  return `${negation}${exactly(folder)}/${anchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
}
