import path from 'node:path';
import type { State } from '../../core/state.ts';
import { packageJson, packageManager, upTo } from '../../loop-file/detect.ts';
import { pythonFor } from '../../loop-file/python.ts';
import { dependenciesIn } from '../../loop-file/workspaces.ts';
import { again } from '../../system/command-line.ts';
import { lstat } from '../../system/files.ts';

/** How to get what `output` lacks, with the project's own package manager. */
export function installHint({ project, contract }: State, output: string): string {
  const dir = path.join(project, contract.dir);
  const has = (file: string): boolean => lstat(path.join(dir, file)) !== undefined;
  const usual = 'Install what it needs, or correct the command';
  const module = output.match(/No module named '?(\w+)/)?.[1];
  if (module && has('uv.lock')) return `${usual}. To install:\nuv sync`;
  if (module) {
    const declared = has('requirements.txt') ? '-r requirements.txt' : has('pyproject.toml') && '-e .';
    // A module's name need not be its package's, and a stranger may own the other.
    const wanted = module === 'pytest' ? module : declared;
    return wanted ? `${usual}. To install:\n${pythonFor(dir, project)} -m pip install ${wanted}` : `${usual}.`;
  }
  if (upTo(project, dir).flatMap((folder) => dependenciesIn(packageJson(folder))).length === 0) return `${usual}.`;
  const install = `${packageManager(dir, project)} install`;
  return `${usual}. To install, run ${install}, or let each run do that:\n${again(['--setup', install])}`;
}
