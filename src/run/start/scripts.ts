import fs from 'node:fs';
import path from 'node:path';
import { simpleCommands } from '../../loop-file/shell.ts';
import { makeTasks, packageTasks, scriptTasks, type Task } from '../../loop-file/tasks.ts';
import { isWithin, lstat, readText } from '../../system/files.ts';
import { isTest } from '../../workspace/kinds.ts';

const SHELL = /^(sh|bash|zsh|dash|ksh|source|\.)$/;
const INTERPRETER = /^(node|tsx|ts-node|zx|deno|bun|python[\d.]*|ruby|perl|php|lua|Rscript|java|swift|awk)$/;
/** `uv run python x.py`, `bundle exec ruby x.rb`, `deno run x.ts`. */
const LAUNCHER = /^((uv|poetry|pipenv|pdm|hatch|deno) run|(bundle|npm|pnpm|yarn) exec)$/;
const TAKES_VALUE = /^(-r|--require|--import|--loader|--env-file|-W|-X|-I|-o|-[a-z]+o)$/;
const RUNS_NO_FILE = /^(-e|-p|-c|--eval|--print|--test|--check)$/;
export const TOOL_FOLDER = /(^|\/)(scripts?|tools?|\.?ci|hack)\//;
export const OWN_FOLDER = /(^|\/)(bench(marks?|es)?|perf|evals?|checks?|verify|grading|scripts?|tools?|\.?ci)\//;
const IMPORT = /(?:from|require\(|import\(?)\s*['"](\.\/[^'"]+)['"]|^(?:from|import) \.?([\w.]+)/gm;
export const TOOL_NAME = /test|check|verif|validat|lint|bench|scor|eval|grade/i;
const SOURCE_FOLDER = /(^|\/)(src|lib|app)\//;
const INSTALLED = /(^|\/)(node_modules|\.?venv|vendor)\//;
const MAX_SCRIPT_BYTES = 256 * 1024;
/** No system has a longer path. */
const MAX_PATH = 4096;

/** The names under which tools' diagnostics are counted. Cargo reports the compiler's errors, and then the lints. */
const COUNTED: Record<string, string[]> = {
  tsc: ['tsc'],
  'vue-tsc': ['tsc'],
  eslint: ['eslint'],
  biome: ['biome'],
  ruff: ['ruff'],
  flake8: ['ruff'],
  mypy: ['mypy'],
  cargo: ['rustc', 'clippy'],
};

/** The project's files that a command executes, as far as reading it tells. Files that it merely reads are not. */
export function scriptsOf(command: string, root: string, dir: string): string[] {
  return trace(command, root, dir).scripts;
}

/** The compilers and linters that a command calls, in their order. */
export function chainOf(command: string, root: string, dir: string): string[] {
  const names = trace(command, root, dir).calls.flatMap((words) =>
    words.slice(0, 4).map((word) => path.basename(word)),
  );
  return [...new Set(names.flatMap((name) => (Object.hasOwn(COUNTED, name) ? (COUNTED[name] ?? []) : [])))];
}

function trace(command: string, root: string, dir: string): { scripts: string[]; calls: string[][] } {
  const calls: string[][] = [];
  const found = new Set<string>();
  const seen = new Set<string>();

  const take = (file: string, folder: string, nested: boolean, isShell: boolean): void => {
    const full = path.resolve(folder, file);
    const script = path.relative(root, full);
    if (isWithin('..', script) || /[$*]/.test(script) || INSTALLED.test(script)) return;
    if (nested && !isTooling(script)) return;
    const isKnown = found.has(script);
    found.add(script);
    const stat = lstat(full);
    const target = stat?.isSymbolicLink() && path.relative(root, path.resolve(full, '..', fs.readlinkSync(full)));
    if (target && !isWithin('..', target)) found.add(target);
    const text = stat && stat.size < MAX_SCRIPT_BYTES ? (readText(full) ?? '') : '';
    if (isShell || /^#!.*\b(ba|z|da)?sh\b/.test(text)) read({ text, dir: folder }, true, path.dirname(full));
    else if (!isKnown) for (const helper of helpersOf(script, text, root)) take(helper, root, false, false);
  };

  const follow = (words: string[], folder: string, nested: boolean): void => {
    const launched = LAUNCHER.test(words.slice(0, 2).join(' '));
    const [program = '', ...args] = launched ? words.slice(2).filter((word) => !word.startsWith('--')) : words;
    const name = path.basename(program) || program;
    const tasks = tasksOf(name, args, folder);
    if (!tasks?.length) calls.push(words);
    if (tasks) {
      for (const task of tasks) read(task, nested || name === 'make');
    } else if (SHELL.test(name)) {
      // A file that a script sources is part of that script, whatever its name.
      for (const file of interpreted(args, folder)) take(file, folder, nested && name.endsWith('sh'), true);
    } else if (INTERPRETER.test(name)) {
      for (const file of interpreted(args, folder)) if (!isTest(file)) take(file, folder, nested, false);
    } else if (name === 'go' && args[0] === 'run') take(args[1] ?? '', folder, true, false);
    else if (program.includes('/') || (launched && program.includes('.'))) take(program, folder, nested, false);
  };

  const read = ({ text, dir: start }: Task, nested: boolean, home?: string): void => {
    const key = [start, home, text].join('\0');
    // A script that calls itself from ever deeper folders would be read without end.
    if (seen.has(key) || !lstat(start)) return;
    seen.add(key);
    const outer: string[] = [];
    let folder = start;
    for (const words of simpleCommands(text, home)) {
      const [program, first = ''] = words;
      if (program === '(') outer.push(folder);
      else if (program === ')') folder = outer.pop() ?? folder;
      else if (program !== 'cd') follow(words, folder, nested);
      else if (!first.includes('$') && folder.length < MAX_PATH) folder = path.resolve(folder, first);
    }
  };

  read({ text: command, dir: path.resolve(root, dir) }, false);
  return { scripts: [...found], calls };
}

/** What a script imports from a folder of tooling that it lies in, such as a benchmark's workload. */
function helpersOf(script: string, text: string, root: string): string[] {
  const folder = path.dirname(script);
  if (!OWN_FOLDER.test(`${folder}/`)) return [];
  const names = Array.from(
    text.matchAll(IMPORT),
    ([, relative, module]) => relative ?? `${module?.replaceAll('.', '/')}.py`,
  );
  return names
    .flatMap((name) => ['', '.js', '.ts', '.json', '/index.js'].map((ending) => path.join(folder, name + ending)))
    .filter((file) => isWithin(folder, file) && lstat(path.join(root, file))?.isFile());
}

/** Inside a script, a file is part of the check only if it is named like one. Else it is the program under test. */
export function isTooling(file: string): boolean {
  return TOOL_FOLDER.test(file) || (TOOL_NAME.test(path.basename(file)) && !SOURCE_FOLDER.test(file));
}

/** The shell text that a program is asked to run. Undefined for a program that runs none. */
function tasksOf(name: string, args: string[], dir: string): Task[] | undefined {
  if (/^(npm|pnpm|yarn)$/.test(name)) return packageTasks(name, args, dir);
  if (/^(run-s|run-p|npm-run-all2?)$/.test(name)) return scriptTasks(args, dir);
  if (name === 'make') return makeTasks(args, dir);
  const operand = args.findIndex((arg) => !/^(-|pipefail$)/.test(arg));
  const isInline = SHELL.test(name) && args.slice(0, operand).some((arg) => /^-\w+$/.test(arg) && arg.includes('c'));
  return isInline ? [{ text: args[operand] ?? '', dir }] : undefined;
}

/** The file that an interpreter runs, and those that it loads first. */
function interpreted(args: string[], dir: string): string[] {
  const files: string[] = [];
  const existing = (...names: string[]): string[] => names.filter((name) => lstat(path.resolve(dir, name))?.isFile());
  for (let i = 0; i < args.length; i++) {
    const [arg = '', value = ''] = args.slice(i, i + 2);
    const module = value.replaceAll('.', '/');
    if (arg === '-m') return existing(`${module}.py`, `${module}/__main__.py`).filter(isTooling);
    if (/^(run|watch|\d+)$/.test(arg) && existing(arg).length === 0) continue;
    if (!arg.startsWith('-')) {
      // A script that is not there yet is frozen too, or the maker could write its own judge.
      const isPath = /[./]/.test(arg) && !/[\s{}()]/.test(arg);
      const unwritten = isPath || lstat(path.resolve(dir, arg)) ? [arg] : [];
      return [...files, ...[...existing(arg, `${arg}.js`, `${arg}/index.js`), ...unwritten].slice(0, 1)];
    }
    if (RUNS_NO_FILE.test(arg) && !existing(value).some((file) => file.endsWith('sh'))) break;
    if (TAKES_VALUE.test(arg)) files.push(...existing(args[++i] ?? ''));
  }
  return files;
}
