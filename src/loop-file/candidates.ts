import path from 'node:path';
import { parse as parseYaml } from 'yaml';
import { tried } from '../system/errors.ts';
import { isFile, list, lstat, pathsIn, readText, which } from '../system/files.ts';
import { shellWord } from '../system/quote.ts';
import { inFolder, makeTargets, manifestIn, packageManager, upTo } from './detect.ts';
import { simpleCommands } from './shell.ts';

// Commands that a project names itself. Pawl runs none of them unasked: they are for hints.

const SHOWN = 3;
const TESTS = /(?<![a-z])(r?specs?|(py|unit|run)?tests?|unit|e2e|integration|check|verify|ci)(?![a-z])/i;
const BUILDS = /(?<![a-z])(build|compile|bundle|gen|generate|codegen|pack|transpile)(?![a-z])/i;
/** What never ends, installs, or reaches beyond the project. */
const UNFIT =
  /watch(?!(All)?=false)|\b(dev|serve|start|clean|publish|release|deploy|upload|push|install|sudo|npm ci|apt|apt-get|curl)\b/i;
const SCRIPT_FOLDERS = ['.', 'scripts', 'script', 'bin', 'tools', 'ci', 'test', 'tests'];
/** A runner that a project need not name, by the sign of it. */
const USUAL_TESTS: [sign: RegExp, command: string][] = [
  [/^\.rspec$|_spec\.rb$/, 'rspec'],
  [/^mix\.exs$/, 'mix test'],
  [/\.(sln|csproj)$/, 'dotnet test'],
  [/^Package\.swift$/, 'swift test'],
  [/^build\.zig$/, 'zig build test'],
  [/^phpunit\.xml/, 'vendor/bin/phpunit'],
  [/\.test\.[cm]?js$/, 'node --test'],
];

interface Candidate {
  run: string;
  /** What it is called, and what it does as far as that can be read. */
  name: string;
  text?: string;
}

/** What may run the tests, as it is typed in `dir`. */
export function testCandidates(dir: string, root: string): string[] {
  return best(dir, root, ({ name }) => Number(TESTS.test(name) && !BUILDS.test(name.replace('zig build', ''))));
}

/** What may make these products. A command that names one comes first. */
export function buildCandidates(dir: string, root: string, products: string[]): string[] {
  const names = products.map((file) => path.basename(file));
  return best(dir, root, ({ name, text = '' }) => {
    const words = `${name} ${text}`.split(/[^\w.-]+/);
    return TESTS.test(name) ? 0 : Number(BUILDS.test(name)) + 2 * Number(names.some((one) => words.includes(one)));
  });
}

function best(dir: string, root: string, scoreOf: (candidate: Candidate) => number): string[] {
  const scored = upTo(root, dir).flatMap((folder) =>
    candidatesIn(folder, root)
      .filter(({ run }) => !UNFIT.test(run) && canStart(run, folder))
      .map((candidate) => ({ run: inFolder(candidate.run, folder, dir), score: scoreOf(candidate) })),
  );
  const fit = scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  return [...new Set(fit.map(({ run }) => run))].slice(0, SHOWN);
}

function candidatesIn(dir: string, root: string): Candidate[] {
  const manager = packageManager(dir, root);
  const scripts = Object.entries(manifestIn(dir).scripts ?? {})
    .filter(([name, text]) => !/^(pre|post)/.test(name) && !/no test specified|--watch(?!(All)?=false)/.test(text))
    .map(([name, text]) => ({ run: `${manager} run ${shellWord(name)}`, name, text }));
  const recipes = (readText(path.join(dir, 'justfile')) ?? '').match(/^[\w-]+(?=:(?!=))/gm) ?? [];
  const names = ['.', 'test', 'tests', 'spec'].flatMap((folder) => list(path.join(dir, folder)));
  return [
    ...workflowLines(dir).map((run) => ({ run, name: run })),
    ...scripts,
    ...makeTargets(dir).map((name) => ({ run: `make ${shellWord(name)}`, name })),
    ...recipes.map((name) => ({ run: `just ${name}`, name })),
    ...shellScripts(dir),
    ...USUAL_TESTS.filter(([sign]) => names.some((name) => sign.test(name))).map(([, run]) => ({ run, name: 'test' })),
  ];
}

/** The steps of GitHub's and GitLab's jobs that are one line, and need nothing of the job. */
function workflowLines(dir: string): string[] {
  const read = (file: string): unknown => tried(() => parseYaml(readText(file) ?? '', { logLevel: 'error' }));
  const valuesOf = (table: unknown): Record<string, unknown>[] => Object.values(Object(table)).map(Object);
  const github = pathsIn(dir, '.github/workflows')
    .flatMap((file) => valuesOf(Object(read(file)).jobs))
    .flatMap(({ steps, defaults }) => (defaults ? [] : valuesOf(steps)))
    .map((step) => !step['working-directory'] && step.run);
  const gitlab = valuesOf(read(path.join(dir, '.gitlab-ci.yml'))).flatMap(({ script }) => script);
  const lines = [...github, ...gitlab].flatMap((line) => (typeof line === 'string' ? line.trim() : []));
  return lines.filter((line) => !/[$\n]|^echo /.test(line));
}

function shellScripts(dir: string): Candidate[] {
  return SCRIPT_FOLDERS.flatMap((folder) => pathsIn(dir, folder))
    .filter(isFile)
    .flatMap((file) => {
      const name = path.relative(dir, file);
      const isExecutable = ((lstat(file)?.mode ?? 0) & 0o100) !== 0;
      if (!name.endsWith('.sh') && !(isExecutable && path.extname(name) === '')) return [];
      const text = (lstat(file)?.size ?? 0) < 100_000 ? tried(() => readText(file)) : undefined;
      const shell = /^#!.*bash/.test(text ?? '') ? 'bash' : 'sh';
      return { run: isExecutable ? shellWord(`./${name}`) : `${shell} ${shellWord(`./${name}`)}`, name, text };
    });
}

function canStart(run: string, dir: string): boolean {
  const [program = ''] = simpleCommands(run)[0] ?? [];
  if (program.includes('/')) return isFile(path.resolve(dir, program));
  return program === 'cd' || which(program, process.env.PATH) !== undefined;
}
