import fs from 'node:fs';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { parents } from '../system/files.ts';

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

/** Rules in a row that can match only below one folder. */
interface Group {
  place: number;
  folder: string;
  lines: string[];
  compiled?: Ignore;
}

/** Every ignore file of a project as one list, which a run freezes. A path meets only the rules of the folders above it. */
export class IgnoreRules {
  text = '';
  private ignorecase = false;
  private count = 0;
  private readonly groups = new Map<string, Group[]>();
  /** For the files of each folder. Folders with the same rules share one. */
  private readonly matchers = new Map<string, Ignore>();

  /** Adds the ignore file of `folder`. Later rules win, so add the deeper files last. */
  add(rules: string, folder = ''): this {
    if (this.text === '' && rules.startsWith(ANY_CASE)) {
      this.text = ANY_CASE;
      this.ignorecase = true;
    }
    const lines = rules.split(/\r?\n/).filter((line) => line.trim() && !line.startsWith('#'));
    const anchored = folder ? lines.map((line) => below(folder, line)) : lines;
    let group: Group | undefined;
    for (const line of anchored) {
      const reach = this.folded(folderOf(line));
      if (group?.folder !== reach) {
        group = { place: this.count++, folder: reach, lines: [] };
        this.groups.set(reach, [...(this.groups.get(reach) ?? []), group]);
      }
      group.lines.push(line);
    }
    this.matchers.clear();
    this.text += anchored.map((line) => `${line}\n`).join('');
    return this;
  }

  ignores(file: string): boolean {
    return this.matcherIn(this.folded(above(file))).ignores(file);
  }

  exclusion(root: string, file: string, isFolder: boolean): Exclusion | undefined {
    const has = (name: string): boolean => fs.existsSync(path.join(root, file, name));
    if (DEPENDENCIES.test(file) || (isFolder && has('pyvenv.cfg'))) return 'dependency';
    if (isCache(root, file)) return 'cache';
    if (!this.ignores(isFolder ? `${file}/` : file)) return undefined;
    return IGNORED_DEPENDENCIES.test(file) || file.endsWith('.egg-info') ? 'dependency' : 'ignored';
  }

  private matcherIn(folder: string): Ignore {
    const hasOwn = folder === '' || this.groups.has(folder);
    const matcher = this.matchers.get(folder) ?? (hasOwn ? this.compile(folder) : this.matcherIn(above(folder)));
    this.matchers.set(folder, matcher);
    return matcher;
  }

  private compile(folder: string): Ignore {
    const options = { ignorecase: this.ignorecase, allowRelativePaths: true };
    const groups = [...new Set(['', ...parents(folder), folder])].flatMap((one) => this.groups.get(one) ?? []);
    const matcher = ignore(options);
    for (const group of groups.sort((a, b) => a.place - b.place)) {
      group.compiled ??= ignore(options).add(group.lines);
      matcher.add(group.compiled);
    }
    return matcher;
  }

  private folded(folder: string): string {
    return this.ignorecase ? folder.toUpperCase() : folder;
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

function above(file: string): string {
  return file.slice(0, Math.max(file.lastIndexOf('/', file.length - 2), 0));
}

/** The folders that a rule begins with, as far as they are plain names. Whatever it matches lies below them. */
function folderOf(rule: string): string {
  const plain = /^!?((?:\/(?:[^/*?[\\]|\\[*?[\] ])+)*)\/(?=[^/\s])/.exec(rule)?.[1] ?? '';
  return plain.slice(1).replace(/\\(.)/g, '$1');
}

function below(folder: string, line: string): string {
  const negation = line.startsWith('!') ? '!' : '';
  const pattern = line.slice(negation.length);
  const anchored = pattern.trimEnd().slice(0, -1).includes('/');
  return `${negation}${exactly(folder)}/${anchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
}
