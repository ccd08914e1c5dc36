import path from 'node:path';
import picomatch from 'picomatch';
import { list, readText } from '../system/files.ts';
import { makefileIn, manifestIn } from './detect.ts';

const FOLDER_FLAG = /^(--prefix|--dir|--cwd|--directory|-C)$/;
const WORKSPACE_FLAG = /^(--workspace|--filter|-F)$/;
const RULE = /^([^\s#=:][^\n#=:]*)::?(?![=:])(.*)((?:\n(?:(?:\t|#|ifn?eq|ifn?def|else|endif).*|(?=\n)))*)/gm;

/** Shell text that a task runner would run, and the folder where it starts. */
export interface Task {
  text: string;
  dir: string;
}

interface Rule {
  targets: string[];
  needs: string[];
  recipe: string;
}

/** What `npm`, `pnpm` or `yarn` runs for these arguments. */
export function packageTasks(manager: string, args: string[], start: string): Task[] {
  const words: string[] = [];
  const workspaces: string[] = [];
  let dir = start;
  const rest = stackOf(args);
  for (let arg = rest.pop(); arg !== undefined && arg !== '--'; arg = rest.pop()) {
    const namesWorkspace = WORKSPACE_FLAG.test(arg) || (manager === 'npm' ? arg === '-w' : arg === 'workspace');
    if (FOLDER_FLAG.test(arg)) dir = path.resolve(start, rest.pop() ?? '');
    else if (namesWorkspace) workspaces.push(rest.pop() ?? '');
    else if (/^(--workspaces|-ws|--recursive|-r)$/.test(arg)) workspaces.push('**');
    else if (!arg.startsWith('-')) words.push(arg);
  }
  const [first = '', second = ''] = words;
  const name = first === 'run' || first === 'run-script' ? second : first === 't' ? 'test' : first;
  const folders = workspaces.length > 0 ? packagesIn(dir, workspaces) : [dir];
  return folders.flatMap((folder) => scriptTasks([name], folder));
}

/** The package scripts with those names or patterns, as `run-s` takes them, and their hooks. */
export function scriptTasks(patterns: string[], dir: string): Task[] {
  const scripts = manifestIn(dir).scripts ?? {};
  const names = Object.keys(scripts).filter((name) => patterns.some((pattern) => matches(name, pattern)));
  return names
    .flatMap((name) => [`pre${name}`, name, `post${name}`].map((key) => scripts[key]))
    .flatMap((text) => (typeof text === 'string' ? [{ text, dir }] : []));
}

/** The recipes of the targets that `make` is given, and of all that they depend on. */
export function makeTasks(args: string[], start: string): Task[] {
  const goals: string[] = [];
  let dir = start;
  let file: string | undefined;
  const rest = stackOf(args);
  for (let arg = rest.pop(); arg !== undefined; arg = rest.pop()) {
    if (FOLDER_FLAG.test(arg)) dir = path.resolve(dir, rest.pop() ?? '');
    else if (/^(-f|--file)$/.test(arg)) file = rest.pop();
    else if (!/^-|=|^\d+$/.test(arg)) goals.push(arg);
  }
  const source = file ? (readText(path.resolve(dir, file)) ?? '') : makefileIn(dir);
  // Each line of a recipe gets a shell of its own.
  const lines = neededRules(rulesIn(source), goals).flatMap(({ recipe }) => recipe.match(/^\t.*/gm) ?? []);
  return lines.map((line) => ({ text: line.replace(/^\t[@+-]*/, '').replace(/\$[({]MAKE[)}]/g, 'make'), dir }));
}

function rulesIn(makefile: string): Rule[] {
  const joined = makefile.replaceAll('\r\n', '\n').replaceAll('\\\n', ' ');
  return Array.from(joined.matchAll(RULE), ([, targets = '', needs = '', recipe = '']) => ({
    targets: targets.trim().split(/\s+/),
    needs: needs.trim().split(/\s+/),
    recipe,
  }));
}

function neededRules(rules: Rule[], goals: string[]): Rule[] {
  const byDefault = rules.find(({ targets }) => !targets[0]?.startsWith('.'))?.targets.slice(0, 1);
  const wanted = new Set(goals.length > 0 ? goals : byDefault);
  const isWanted = ({ targets }: Rule): boolean => targets.some((name) => wanted.has(name) || /[$%]/.test(name));
  const rulesOf = new Map<string, Set<Rule>>();
  for (const rule of rules) {
    for (const target of rule.targets) rulesOf.set(target, (rulesOf.get(target) ?? new Set<Rule>()).add(rule));
  }
  for (const target of wanted) {
    // A variable may stand for any target.
    if (target.includes('$')) return rules;
    for (const rule of rulesOf.get(target) ?? []) for (const need of rule.needs) wanted.add(need);
  }
  return rules.filter(isWanted);
}

/** The packages up to two folders down that a pattern names, by their path or their name. */
function packagesIn(dir: string, patterns: string[]): string[] {
  const below = (folder: string): string[] =>
    list(path.join(dir, folder)).flatMap((name) => (/^(\.|node_modules$)/.test(name) ? [] : path.join(folder, name)));
  const isNamed = (folder: string): boolean => {
    const names = [folder, `./${folder}`, manifestIn(path.join(dir, folder)).name ?? folder];
    return patterns.some((pattern) => names.some((name) => matches(name, pattern)));
  };
  const folders = below('').flatMap((folder) => [folder, ...below(folder)]);
  return folders.filter(isNamed).map((folder) => path.join(dir, folder));
}

function matches(name: string, pattern: string): boolean {
  return name === pattern || (pattern.includes('*') && picomatch.isMatch(name, pattern));
}

/** The arguments with `--flag=value` as two, and the first on top. */
function stackOf(args: string[]): string[] {
  return args.flatMap((arg) => arg.match(/^(--[\w-]+)=(.*)$/s)?.slice(1) ?? arg).reverse();
}
