import path from 'node:path';
import type { Package } from '../core/contract.ts';
import { isWithin, lstat } from '../system/files.ts';
import { inFolder, manifestIn, nearestTests, testsIn } from './detect.ts';
import { type Workspace, workspaceAround } from './workspaces.ts';

/** A script that only hands the work to each package's own. */
const FANS_OUT = /(^|\s)(--workspaces?|-ws?|workspaces|-r|--recursive|--filter|lerna|turbo|nx|wsrun)(?![\w-])/;

/** The tests that Pawl runs where the user names none. */
export interface FoundTests {
  /** Those of the place where the user stands. Their failures may be the goal. */
  own?: string;
  /** The project's packages, where `own` leaves some untested. */
  packages?: Package[];
}

export function findTests(cwd: string, root: string): FoundTests {
  const nearest = nearestTests(cwd, root);
  const workspace = workspaceAround(cwd, root);
  const member = workspace?.members.findLast(({ dir }) => isWithin(dir, cwd));
  const isGoModule = nearest && nearest.dir !== cwd && lstat(path.join(nearest.dir, 'go.mod'));
  const isWider = nearest && (member ? !isWithin(member.dir, nearest.dir) : isGoModule);
  const own = isWider ? undefined : nearest;
  const tested = (dir: string): string | undefined => {
    const command = dir === own?.dir ? undefined : testsIn(dir, root);
    return command && inFolder(command, dir, cwd);
  };

  const members = workspace?.members ?? [];
  if (workspace && !member && !own) {
    const each = members.flatMap(({ dir }) => tested(dir) ?? []);
    // That command names today's packages, so the guard is for those that have no tests yet, or are yet to come.
    const packages = members.flatMap(({ dir }) => (tested(dir) ? [] : { dir: path.relative(root, dir), needs: [] }));
    if (cwd === workspace.top && each.length > 0) return { own: each.map((one) => `(${one})`).join(' && '), packages };
  }
  // At the top, a script is the user's word on what to test. Cargo and Go there test only the top's own package.
  const isCovered =
    workspace && own?.dir === workspace.top && (fansOut(workspace) || !/^(cargo|go) /.test(own.command));
  const others = isCovered ? [] : members;
  const here = own?.dir ?? cwd;
  const outer = isWider ? nearest.dir : nearestTests(path.dirname(here), root)?.dir;
  const top = member ? workspace?.top : outer;
  const hasOwnTests = top !== undefined && !(top === workspace?.top && fansOut(workspace));
  // A folder of a Go module, or a project's own folder of tests, is no world apart.
  const isApart =
    !member && ['package.json', 'pyproject.toml', 'go.mod', 'Cargo.toml'].some((name) => lstat(`${here}/${name}`));
  const packages = [
    ...others.map(({ dir, needs }) => ({ dir, needs, test: tested(dir) })),
    ...(hasOwnTests ? [{ dir: top, needs: others.map(({ dir }) => dir), test: tested(top) }] : []),
    ...(isApart && hasOwnTests ? [{ dir: here, needs: [], test: undefined }] : []),
  ];
  const fromRoot = (dir: string): string => path.relative(root, dir);
  return {
    own: own && inFolder(own.command, own.dir, cwd),
    packages: packages.some(({ test }) => test)
      ? packages.map(({ dir, needs, test }) => ({ dir: fromRoot(dir), needs: needs.map(fromRoot), test }))
      : undefined,
  };
}

/** Whether the test command at the top is that of the members. Cargo's is, unless the top is a package itself. */
function fansOut({ top }: Workspace): boolean {
  const { scripts = {} } = manifestIn(top);
  if (scripts.test === undefined) return !['src', 'go.mod'].some((name) => lstat(path.join(top, name)));
  const called = Object.keys(scripts).filter((name) => name === 'test' || scripts.test?.split(' ').includes(name));
  return called.some((name) => FANS_OUT.test(scripts[name]?.replace(/\b(mocha|node|uvu|tape) [^&]*/g, '') ?? ''));
}
