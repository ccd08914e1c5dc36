import path from 'node:path';
import { lstat, readText } from '../system/files.ts';
import { shellWord } from '../system/quote.ts';
import { inFolder, makeTargets, manifestIn, packageManager, upTo } from './detect.ts';
import { pythonFor } from './python.ts';
import { inBuildOrder, workspaceAround } from './workspaces.ts';

const GENERATES = ['generate', 'codegen', 'gen'];
const BUILDS = ['build', 'compile'];

export interface Place {
  /** The folder that holds the files, and the user's project, which has the environments. */
  tree: string;
  project: string;
  /** Where the tests are, and where commands start. Both are from the root. */
  dir: string;
  from: string;
}

/**
 * The project's own ways to make what its tests may need, each to follow those before it. `lacking` are the ignored
 * paths that only the user's tree has.
 */
export function buildSteps({ tree, project, dir, from }: Place, lacking: string[]): string[] {
  const start = path.join(tree, from);
  const typed = (command: string | undefined, folder: string): string[] => {
    if (!command) return [];
    return [folder === start ? command : `(${inFolder(command, folder, start)})`];
  };
  const script = (names: string[], folder: string): string[] => {
    const name = names.find((one) => manifestIn(folder).scripts?.[one]);
    return typed(name && `${packageManager(folder, tree)} run ${name}`, folder);
  };

  const ownSteps = (folder: string): string[] => {
    const python = pythonFor(path.join(project, path.relative(tree, folder)), project);
    const products = lacking.map((file) => path.relative(folder, path.join(tree, file)));
    const isGo = lstat(path.join(folder, 'go.mod')) && products.some((file) => file.endsWith('.go'));
    return [
      ...script(GENERATES, folder),
      ...script([...BUILDS, 'prepare'].filter(isNoHook(folder)), folder),
      ...typed(setuptoolsBuild(folder, python), folder),
      ...typed(makeBuild(folder, products), folder),
      ...typed(isGo ? 'go generate ./...' : undefined, folder),
    ];
  };

  const here = path.join(tree, dir);
  const { top, members = [] } = workspaceAround(here, tree) ?? {};
  const folders = upTo(tree, here);
  const member = folders.find((folder) => members.some((one) => one.dir === folder));
  const built = (dirs: string[]): string => dirs.flatMap((folder) => script(BUILDS, folder)).join('; ');
  if (member) {
    const needed = built(inBuildOrder([member], members).slice(0, -1));
    return [needed, ...ownSteps(member), ...(top ? script(BUILDS, top) : [])].filter(Boolean);
  }
  const all = members.map((one) => one.dir);
  return folders.map(ownSteps).find((steps) => steps.length > 0) ?? [built(inBuildOrder(all, members))].filter(Boolean);
}

/** A `prepare` script mostly installs git hooks. */
function isNoHook(dir: string): (name: string) => boolean {
  return (name) => name !== 'prepare' || !/husky|hook|pre-commit/.test(manifestIn(dir).scripts?.prepare ?? '');
}

function setuptoolsBuild(dir: string, python: string): string | undefined {
  if (lstat(path.join(dir, 'setup.py'))) return `${python} setup.py build_ext --inplace`;
  const hasExtensions = readText(path.join(dir, 'pyproject.toml'))?.includes('ext-modules');
  return hasExtensions ? `${python} -c 'import setuptools; setuptools.setup()' build_ext --inplace` : undefined;
}

/** Never the default target, which may do anything. */
function makeBuild(dir: string, products: string[]): string | undefined {
  const targets = makeTargets(dir);
  const general = [...GENERATES, ...BUILDS, 'all'].find((name) => targets.includes(name));
  const named = products.filter((file) => targets.includes(file) && file !== general);
  const wanted = named.length > 0 ? named : [general ?? []].flat();
  return wanted.length > 0 ? `make ${wanted.map(shellWord).join(' ')}` : undefined;
}
