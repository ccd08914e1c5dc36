import fs from 'node:fs';
import path from 'node:path';
import { tried } from '../system/errors.ts';
import { isWithin, list, lstat, parents, readText, which } from '../system/files.ts';
import { shellWord } from '../system/quote.ts';
import { pythonTests } from './python.ts';

export type Manager = 'npm' | 'pnpm' | 'yarn' | 'bun';

interface Manifest {
  name?: string;
  scripts?: Record<string, string>;
  packageManager?: string;
}

const LOCK_FILES: [Manager, string[]][] = [
  ['pnpm', ['pnpm-lock.yaml', 'pnpm-workspace.yaml']],
  ['yarn', ['yarn.lock']],
  ['npm', ['package-lock.json']],
  ['bun', ['bun.lock', 'bun.lockb', 'bunfig.toml']],
];

/** The command that runs the tests for `dir`: its own, or else those of the nearest folder above that has some. */
export function detectTests(dir: string, root: string): string | undefined {
  const found = nearestTests(dir, root);
  return found && inFolder(found.command, found.dir, dir);
}

export function nearestTests(dir: string, root: string): { dir: string; command: string } | undefined {
  for (const folder of upTo(root, dir)) {
    const command = testsIn(folder, root);
    if (command) return { dir: folder, command };
  }
  return undefined;
}

/** The command that runs the tests of the project in `dir`, judged by its files alone. */
export function testsIn(dir: string, root: string): string | undefined {
  const has = (...files: string[]): boolean => files.some((file) => fs.existsSync(path.join(dir, file)));
  const manager = packageManager(dir, root);
  const script = manifestIn(dir).scripts?.test;
  // `bun test` is Bun's own runner, whatever the script says.
  if (script !== undefined && !script.includes('no test specified'))
    return manager === 'bun' ? 'bun run test' : `${manager} test`;
  if (has('Cargo.toml')) return 'cargo test --no-fail-fast';
  if (has('go.mod') || hasGoTests(dir, root)) return 'go test ./...';
  return (
    pythonTests(dir, root) ??
    cmakeTests(dir, configuredFolder(dir)) ??
    makeTests(dir) ??
    denoTests(dir) ??
    jvmTests(dir, root) ??
    cmakeTests(dir, 'build') ??
    (manager === 'bun' && has('package.json', 'bunfig.toml') ? 'bun test' : undefined)
  );
}

/** A command of `folder`, as it is typed in `from`. */
export function inFolder(command: string, folder: string, from: string): string {
  const way = path.relative(from, folder);
  return way ? `cd ${shellWord(way.replace(/^-/, './-'))} && ${command}` : command;
}

/** `dir` and the folders above it, nearest first. */
export function upTo(root: string, dir: string): string[] {
  return [...parents(dir), dir].filter((above) => isWithin(root, above)).reverse();
}

export function makefileIn(dir: string): string {
  const texts = ['GNUmakefile', 'makefile', 'Makefile'].map((name) => readText(path.join(dir, name)));
  return texts.find((text) => text !== undefined) ?? '';
}

export function makeTargets(dir: string): string[] {
  return (makefileIn(dir).match(/^[\w-][\w./ -]*(?=:(?!:?=))/gm) ?? []).flatMap((names) => names.split(' '));
}

/** The package manager will say what is wrong with a broken one. */
export function packageJson(dir: string): Record<string, unknown> {
  return Object(tried(() => JSON.parse(readText(path.join(dir, 'package.json')) ?? '')));
}

export function manifestIn(dir: string): Manifest {
  const { name, packageManager, scripts } = packageJson(dir);
  return { ...textsIn({ name, packageManager }), scripts: textsIn(scripts) };
}

function textsIn(value: unknown): Record<string, string> {
  const entries = Object.entries(Object(value));
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'));
}

/** In a monorepo the lock file lies above the package. */
export function packageManager(dir: string, root: string): Manager {
  for (const folder of upTo(root, dir)) {
    const declared = manifestIn(folder).packageManager?.split('@')[0];
    const names = list(folder);
    const [manager] =
      LOCK_FILES.find(([name]) => name === declared) ??
      LOCK_FILES.find(([, files]) => files.some((file) => names.includes(file))) ??
      [];
    if (manager) return canNpmStandIn(manager, names) ? 'npm' : manager;
  }
  return manifestIn(dir).scripts?.test?.startsWith('bun ') ? 'bun' : 'npm';
}

/** Someone who lacks the project's manager types `npm test`, which works unless the layout is that manager's own. */
function canNpmStandIn(manager: Manager, names: string[]): boolean {
  const isOwnLayout = manager === 'bun' || names.includes('pnpm-workspace.yaml') || names.includes('.yarnrc.yml');
  return !isOwnLayout && !which(manager, process.env.PATH);
}

function hasGoTests(dir: string, root: string): boolean {
  const isInModule = (): boolean => upTo(root, dir).some((folder) => lstat(path.join(folder, 'go.mod')));
  return list(dir).some((name) => name.endsWith('_test.go')) && isInModule();
}

function makeTests(dir: string): string | undefined {
  const targets = makeTargets(dir);
  const target = ['test', 'check'].find((name) => targets.includes(name));
  // CMake writes such a Makefile into its build folder.
  return target && !lstat(path.join(dir, 'CMakeCache.txt')) ? `make ${target}` : undefined;
}

function denoTests(dir: string): string | undefined {
  const settings = readText(path.join(dir, 'deno.json')) ?? readText(path.join(dir, 'deno.jsonc'));
  if (settings === undefined) return undefined;
  return /"tasks"[\s\S]*"test"\s*:\s*("|\{[^}]*"(command|dependencies)")/.test(settings)
    ? 'deno task test'
    : 'deno test -A';
}

/** The project's wrapper names the version that it needs, and may lie above a module. */
function jvmTests(dir: string, root: string): string | undefined {
  const program = (wrapper: string, installed: string): string => {
    const file = upTo(root, dir)
      .map((folder) => path.join(folder, wrapper))
      .find((one) => lstat(one));
    if (!file) return installed;
    const way = shellWord(path.relative(dir, file).replace(/^(?!\.\.)/, './'));
    return (lstat(file)?.mode ?? 0) & 0o100 ? way : `sh ${way}`;
  };
  const names = list(dir);
  if (names.includes('pom.xml')) return `${program('mvnw', 'mvn')} -B --fail-at-end test`;
  const isGradle = names.some((name) => /^(build|settings)\.gradle(\.kts)?$/.test(name));
  return isGradle ? `${program('gradlew', 'gradle')} test --continue` : undefined;
}

/** The folder in which the user has run CMake. */
function configuredFolder(dir: string): string | undefined {
  if (!lstat(path.join(dir, 'CMakeLists.txt'))) return undefined;
  return list(dir).find((name) => lstat(path.join(dir, name, 'CMakeCache.txt')));
}

/** A copy configures anew, with the switches that the user has turned. */
function cmakeTests(dir: string, folder: string | undefined): string | undefined {
  const lists = readText(path.join(dir, 'CMakeLists.txt')) ?? '';
  if (!folder || !/enable_testing\s*\(|include\s*\(\s*CTest\b/i.test(lists)) return undefined;
  const cache = readText(path.join(dir, folder, 'CMakeCache.txt')) ?? '';
  const isOn = (value = ''): boolean => /^(on|true|yes|1)$/i.test(value);
  const options = lists.matchAll(/^\s*option\s*\(\s*(\w+)\s+"[^"]*"\s*(\w*)/gim);
  const turned = Array.from(options).flatMap(([, name, usual]) => {
    const value = cache.match(new RegExp(`^${name}:BOOL=(\\w+)`, 'm'))?.[1];
    return value && isOn(value) !== isOn(usual) ? ` -D${name}=${value}` : [];
  });
  const build = shellWord(folder);
  return `cmake -S . -B ${build}${turned.join('')} && cmake --build ${build} && cd ${build} && ctest --output-on-failure`;
}
