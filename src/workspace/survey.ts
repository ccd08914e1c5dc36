import fs from 'node:fs';
import path from 'node:path';
import { codeOf, PawlError } from '../system/errors.ts';
import { isWithin, lstat, parents, readText, real } from '../system/files.ts';
import { fields, orNothing, settingsIn, userGit } from '../system/git.ts';
import { Spelling } from '../system/spelling.ts';
import { credentialFiles } from './home/credentials.ts';
import { homeOf, xdg } from './home/folders.ts';
import { ANY_CASE, type Exclusion, exactly, IgnoreRules } from './ignore.ts';
import { MAX_FILE_BYTES } from './import.ts';
import { isInnerWorktree } from './worktree.ts';

export const MAX_FILES = 500_000;
/** What Pawl itself writes into a project. */
const RENDERED = /^loops\/[^/]+\/STATE\.md$/;
const GIT_FOLDER = /(^|\/)\.git$/i;

/** A walk through a folder that sorts its paths: into a snapshot, or left out and why. */
export class Survey {
  readonly rules: IgnoreRules;
  readonly files: string[] = [];
  /** The folders that were entered. */
  readonly folders: string[] = [];
  /** The links among `files` that lead out of the folder. */
  readonly links: string[] = [];
  readonly excluded: Record<Exclusion, string[]> = { dependency: [], cache: [], ignored: [] };
  /** Hears of each of `files`, which spares a second look at them. */
  onFile?: (file: string, stat: fs.Stats) => void;
  /** Paths that are no part of any snapshot, whatever the rules say. */
  private readonly skip: Set<string>;
  /** Paths that belong whatever the rules say, and the folders above them. */
  private readonly tracked = new Set<string>();
  private readonly learns: boolean;
  private readonly spelling: Spelling;

  /** With `rules`, they are frozen. Without, the walk reads each ignore file and repository that it meets. */
  constructor(
    readonly root: string,
    skip: string[],
    rules?: IgnoreRules,
  ) {
    this.skip = new Set(skip);
    this.rules = rules ?? new IgnoreRules();
    this.learns = !rules;
    this.spelling = new Spelling(root);
  }

  track(files: Iterable<string>): this {
    let last = '';
    for (const file of files) {
      const above = file.slice(0, file.lastIndexOf('/') + 1);
      if (above !== last) for (const folder of parents(file)) this.tracked.add(folder);
      last = above;
      this.tracked.add(file);
    }
    return this;
  }

  async all(): Promise<this> {
    if (this.learns) this.rules.add(await personalRules(this.root));
    await this.enter('');
    return this;
  }

  /** Where the disk ignores case, a file's old name still leads to it, and must not count as a second file. */
  async visit(file: string): Promise<void> {
    if ((this.spelling.of(file) ?? file) === file) await this.sort(file);
  }

  /**
   * `inherited` is the exclusion of a folder that was entered only for the tracked files in it.
   * Only a folder gives a promise, since one for each file would cost as much as the look at it.
   */
  private sort(file: string, inherited?: Exclusion): Promise<void> | undefined {
    if (this.skip.has(file) || RENDERED.test(file) || GIT_FOLDER.test(file)) return;
    const stat = lstat(`${this.root}/${file}`);
    if (!stat && file.includes('\uFFFD')) {
      throw new PawlError(`The name of ${file} is not valid UTF-8.`, 'Rename it, or move it into an ignored folder.');
    }
    // Git refuses to check out a link of this name.
    if (!stat || (stat.isSymbolicLink() && path.basename(file).toLowerCase() === '.gitmodules')) return;
    const tracked = this.tracked.has(file);
    const isFolder = stat.isDirectory();
    const exclusion = tracked && !isFolder ? undefined : (inherited ?? this.rules.exclusion(this.root, file, isFolder));

    if (exclusion && !tracked) this.excluded[exclusion].push(file);
    else if (isFolder) return this.enter(file, exclusion === 'ignored' ? undefined : exclusion);
    else if (stat.isFile() || stat.isSymbolicLink()) this.take(file, stat);
    return undefined;
  }

  private async enter(folder: string, inherited?: Exclusion): Promise<void> {
    const dir = path.join(this.root, folder);
    const prefix = folder && `${folder}/`;
    const names = namesIn(dir).sort();
    if (folder && names.includes('.git') && isInnerWorktree(this.root, dir)) {
      if (this.learns) this.rules.add(`${exactly(folder)}/`);
      this.excluded.ignored.push(folder);
      return;
    }
    if (folder) this.folders.push(folder);
    if (this.learns && names.includes('.gitignore'))
      this.rules.add(readText(path.join(dir, '.gitignore')) ?? '', folder);
    if (this.learns && names.includes('.git')) {
      const listed = await userGit(['ls-files', '-z'], { cwd: dir }).catch(orNothing);
      this.track(fields(listed ?? '').map((file) => prefix + file));
    }
    for (const name of names) {
      const entering = this.sort(prefix + name, inherited);
      if (entering) await entering;
    }
  }

  private take(file: string, stat: fs.Stats): void {
    if (stat.size > MAX_FILE_BYTES) {
      throw new PawlError(
        `${file} is larger than the limit of 1 GB for a file in a snapshot.`,
        'Add it to .gitignore. If the checks need it, name it under `carry`.',
      );
    }
    if (this.files.push(file) > MAX_FILES) {
      throw new PawlError(
        `There are more files than the limit of ${MAX_FILES.toLocaleString('en-US')} for a snapshot.`,
        `Add what is not source to .gitignore. The count ran over in ${path.dirname(file)}.`,
      );
    }
    this.onFile?.(file, stat);
    if (stat.isSymbolicLink() && leadsOut(file, fs.readlinkSync(path.join(this.root, file)))) this.links.push(file);
  }
}

function leadsOut(link: string, target: string): boolean {
  return path.isAbsolute(target) || isWithin('..', path.join(path.dirname(link), target));
}

function namesIn(dir: string): string[] {
  try {
    return fs.readdirSync(dir);
  } catch (error) {
    if (codeOf(error) !== 'EACCES') throw error;
    throw new PawlError(`The folder ${dir} cannot be read.`, 'Make it readable, or add it to .gitignore.');
  }
}

/** The user's global ignore file, and the repository's `info/exclude`. */
async function personalRules(root: string): Promise<string> {
  const ask = (...args: string[]): Promise<string | undefined> => userGit(args, { cwd: root }).catch(orNothing);
  const [config = '', local] = await Promise.all([
    ask('config', '--null', '--type=bool-or-str', '--get-regexp', '^core\\.(excludesfile|ignorecase)$'),
    ask('rev-parse', '--git-path', 'info/exclude'),
  ]);
  const { 'core.excludesfile': named, 'core.ignorecase': ignoresCase } = Object.fromEntries(settingsIn(config));
  // Only git knows all the forms that a path may take there.
  const global = named === undefined ? named : await ask('config', '--type=path', 'core.excludesFile');
  const standard = path.join(xdg(process.env, 'XDG_CONFIG_HOME'), 'git/ignore');
  const texts = [global ?? standard, local].map((file) => (file && readText(path.resolve(root, file))) ?? '');
  return [ignoresCase === 'true' ? ANY_CASE : '', ...texts, ...loginsBelow(root).map(exactly)].join('\n');
}

/** A project may be the home folder itself. Its logins are in no snapshot, unless git tracks them. */
function loginsBelow(root: string): string[] {
  if (!isWithin(root, real(homeOf(process.env)) ?? '')) return [];
  const logins = credentialFiles(process.env).flatMap((file) => real(file) ?? []);
  return logins.filter((file) => isWithin(root, file)).map((file) => path.relative(root, file));
}
