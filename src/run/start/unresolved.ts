import path from 'node:path';
import { lastLines } from '../../checks/command.ts';
import type { Result } from '../../core/results.ts';
import type { State } from '../../core/state.ts';
import { packageJson, upTo } from '../../loop-file/detect.ts';
import { dependenciesIn, workspaceAround } from '../../loop-file/workspaces.ts';
import { again, fromHere } from '../../system/command-line.ts';
import { PawlError } from '../../system/errors.ts';
import { list, lstat, readText } from '../../system/files.ts';
import { isManifest } from '../../workspace/kinds.ts';
import { installHint } from './install-hint.ts';
import { lackOfInstall, ownInstall } from './uninstalled.ts';

const SHOWN_LINES = 10;
/** What a package manager says when it cannot get what a manifest names, and that manifest. */
const UNRESOLVED: [RegExp, string][] = [
  [/^error: (failed to (get|download|select a version|load (source|manifest))|no matching package)/m, 'Cargo.toml'],
  [/missing go\.sum entry|module lookup disabled|replacement directory .* does not exist/, 'go.mod'],
  [/^go: (updates to go\.mod needed|\S+@v\S+(: | requires))|\.go:\d+:\d+: \S+@v\S+: /m, 'go.mod'],
  [
    /^npm (error|ERR!) code (ERESOLVE|ETARGET|E40[134]|ENOTCACHED|ENOTFOUND)|ERR_PNPM_(FETCH|NO_MATCHING)/m,
    'package.json',
  ],
  [/No matching distribution found|ResolutionImpossible|No solution found when resolving/, 'pyproject.toml'],
  [/^\[(ERROR|FATAL)\].*(Could not resolve dependencies|could not be resolved|Non-resolvable)/m, 'pom.xml'],
  [/Could not resolve all (files|dependencies|artifacts) for/, 'build.gradle'],
];
const OTHER_NAMES: Record<string, string[]> = {
  'pyproject.toml': ['requirements.txt', 'setup.py'],
  'build.gradle': ['build.gradle.kts'],
};
const LACKS_PACKAGE =
  /(?:Cannot find (?:module|package)|Failed to (?:load url|resolve import)) ['"]?((?:@[\w.-]+\/)?\w[\w.-]*)/g;
const INSTALLS = /^[^&;]* (install|ci|sync|lock|mod|fetch)\b[^&;]*$/;
const LACKS_MODULE = /ModuleNotFoundError: No module named '(\w+)'/g;

/** Refuses a baseline on which no test runs for lack of its dependencies. No edit to the source would mend that. */
export function requireResolved(state: State, results: Result[], tree: string): void {
  const { contract } = state;
  const { scope, checks } = contract;
  if (scope.edit.some((file) => isManifest(file))) return;
  // A stage that was hidden behind a failure is no reason to refuse the rest, and a check that installs is the goal.
  const isExempt = (name: string): boolean =>
    checks.some((one) => one.name === name && (one.stage || one.isBuild || (!one.found && INSTALLS.test(one.run))));
  for (const { name, role, passed, tests = [], output } of results) {
    if (passed || isExempt(name) || tests.some(({ status }) => status !== 'error')) continue;
    const text = [output, ...tests.map(({ message = '' }) => message)].join('\n');
    const dir = path.join(tree, contract.dir);
    const own = path.join(state.project, contract.dir);
    const lack = lackOfInstall(text, own, dir);
    const mending = (manifest: string): string =>
      again(filesToMend(manifest, dir, tree).flatMap((file) => ['--edit', fromHere(file)]));
    if (lack)
      throw new PawlError(
        `The ${role} "${name}" cannot find ${lack}, so no test ran: this project is not installed.`,
        [
          'To install it, best in a virtual environment:',
          ownInstall(own, state.project),
          'If mending this is the goal:',
          mending('pyproject.toml'),
        ].join('\n'),
      );
    const [, manifest] = UNRESOLVED.find(([pattern]) => pattern.test(text)) ?? [];
    const absent = manifest ? undefined : declaredAndAbsent(text, dir, tree);
    if (!manifest && !absent) continue;
    const why = absent ? `, for it cannot find ${absent}` : '';
    const ways = manifest
      ? ['See that it works in your own shell, and start again. If mending this is the goal:', mending(manifest)]
      : [installHint(state, text)];
    throw new PawlError(
      `The ${role} "${name}" cannot get its dependencies${why}, so no test ran.`,
      [...lastLines(output, SHOWN_LINES).map((line) => `  ${line}`), ...ways].join('\n'),
    );
  }
}

/** The nearest manifest of this kind, and its folder. Both are from the root. */
function filesToMend(manifest: string, dir: string, tree: string): string[] {
  const names = [manifest, ...(OTHER_NAMES[manifest] ?? [])];
  const nearest = upTo(tree, dir)
    .flatMap((folder) => names.map((name) => path.join(folder, name)))
    .find((file) => lstat(file));
  const file = path.relative(tree, nearest ?? path.join(dir, manifest));
  return [file, path.dirname(file)];
}

/** A package that no manifest names may be what the goal is to add, and a sibling may only lack its build. */
function declaredAndAbsent(text: string, dir: string, tree: string): string | undefined {
  const folders = upTo(tree, dir);
  const siblings = workspaceAround(dir, tree)?.members.map((member) => packageJson(member.dir).name) ?? [];
  const declared = folders.map(packageJson).flatMap(dependenciesIn);
  const names = (pattern: RegExp): string[] => Array.from(text.matchAll(pattern), ([, name = '']) => name);
  const lists = folders.flatMap((folder) =>
    list(folder)
      .filter((file) => /^(requirements.*\.txt|pyproject\.toml)$/.test(file))
      .map((file) => {
        const content = readText(path.join(folder, file)) ?? '';
        return file.endsWith('.txt') ? content : (content.match(/^dependencies\s*=\s*\[[\s\S]*?\]\s*$/m)?.[0] ?? '');
      }),
  );
  const isRequired = (name: string): boolean =>
    lists.some((one) => new RegExp(`(^|["'])(py)?${name.replaceAll('_', '[-_]')}(?![\\w-])`, 'im').test(one));
  return (
    names(LACKS_PACKAGE).find((name) => declared.includes(name) && !siblings.includes(name)) ??
    names(LACKS_MODULE).find(isRequired)
  );
}
