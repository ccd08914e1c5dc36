import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { callingAgent } from '../system/caller.ts';
import { codeOf, PawlError } from '../system/errors.ts';
import { isWithin, lstat, parents, readText, sha256, writeAtomic } from '../system/files.ts';
import { quoted } from '../system/quote.ts';
import { followMove, hasMoved, identityOf } from './moved.ts';

/** A project, and the folder outside it where Pawl keeps its runs. */
export interface Project {
  root: string;
  /** All of Pawl's state, for every project. */
  home: string;
  /** This project's part of it. */
  folder: string;
  /** Its earlier runs were started under another path. */
  hasMoved?: boolean;
  /** On a worker: where the driver has the project and its state. The two may share a machine. */
  originals?: string[];
}

/** The git repository around `cwd`, else `cwd` itself. */
export function findProject(cwd: string): Project {
  if (process.platform === 'win32') {
    throw new PawlError('Pawl does not run on native Windows.', 'Run it inside WSL 2: wsl --install');
  }
  if (!fs.existsSync(`${cwd}/`)) throw new PawlError(`There is no folder ${cwd}.`, 'Name a folder in your project.');
  const here = fs.realpathSync(cwd);
  const home = realHome();
  const root = projectBehind(here, home) || [...parents(here), here].findLast(isRepository) || here;
  if (isWithin(root, home) || isWithin(path.join(home, 'projects'), root)) {
    throw new PawlError(
      `The project (${root}) and Pawl's state folder (${home}) lie one inside the other.`,
      'Change into your project, or set PAWL_HOME to a folder outside it.',
    );
  }
  const name = `${path
    .basename(root)
    .replace(/[^\w-]+/g, '_')
    .slice(0, 40)}-${sha256(root).slice(0, 10)}`;
  const own = path.join(home, 'projects', name);
  const folder = followMove(home, root, own);
  return { root, home, folder, ...((folder !== own || hasMoved(own)) && { hasMoved: true }) };
}

/** In step mode an agent calls Pawl from its workspace. A maker that Pawl started has no business with the project. */
function projectBehind(here: string, home: string): string | undefined {
  const projects = path.join(home, 'projects');
  if (!isWithin(projects, here) || process.env.PAWL_ROLE !== undefined) return undefined;
  return readText(path.join(projects, path.relative(projects, here).split('/')[0] ?? '', 'root'));
}

/** `.git` is a file in a linked worktree. An empty `.git` folder, which some sandboxes leave, is no repository. */
function isRepository(folder: string): boolean {
  const git = path.join(folder || '/', '.git');
  return lstat(git)?.isFile() === true || fs.existsSync(path.join(git, 'HEAD'));
}

/** Snapshots hold the user's source, so nobody else may look in. */
export function createFolder(project: Project): void {
  writingIn(project.home, () => {
    fs.mkdirSync(project.folder, { recursive: true, mode: 0o700 });
    // A folder that cannot be written shows here.
    fs.rmdirSync(fs.mkdtempSync(path.join(project.folder, 'probe-')));
    for (const [name, text] of Object.entries({ root: project.root, identity: identityOf(project.root) })) {
      if (readText(path.join(project.folder, name)) !== text) writeAtomic(path.join(project.folder, name), text);
    }
  });
}

/** Where a chat's sandbox refuses the write, the error has the line that grants it. */
export function writingIn<T>(home: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    const grant = grantOf(home);
    if (!grant || !['EROFS', 'EACCES', 'EPERM', 'ENOENT'].includes(codeOf(error) ?? '')) throw error;
    throw new PawlError(`This chat's sandbox does not let Pawl write to its state folder, ${home}.`, grant);
  }
}

function grantOf(home: string): string | undefined {
  const { agent } = callingAgent() ?? {};
  const folder = quoted(home);
  // In a folder that it does not trust, Codex is read-only unless told otherwise, and --add-dir alone grants nothing.
  const restart = `mkdir -p ${folder} && codex --sandbox workspace-write --add-dir ${folder}`;
  if (agent === 'codex') return `Ask the user to start the chat with: ${restart}`;
  return agent === 'claude' ? `Ask the user to create it, and then to type: /add-dir ${home}` : undefined;
}

/** Tools print real paths, so links are resolved, as far as the folder exists yet. */
export function realHome(): string {
  const { PAWL_HOME, XDG_STATE_HOME } = process.env;
  const home = path.resolve(PAWL_HOME || path.join(XDG_STATE_HOME || path.join(os.homedir(), '.local/state'), 'pawl'));
  const existing = [...parents(home), home].findLast((folder) => fs.existsSync(folder)) ?? '/';
  return path.join(fs.realpathSync(existing), path.relative(existing, home));
}
