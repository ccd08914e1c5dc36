import path from 'node:path';
import { parse } from 'unbash';
import { lstat } from '../system/files.ts';
import { quoted } from '../system/quote.ts';
import { inFolder, type Manager, makefileIn, manifestIn, packageManager, upTo } from './detect.ts';
import { simpleCommands } from './shell.ts';
import { inBuildOrder, workspaceAround } from './workspaces.ts';

const DEEPEST = 5;
/** What these leave ends with their shell or their sandbox, so each later stage repeats them. Files stay by themselves. */
const REPEATED = [
  /^(cd|pushd|popd|export|unset|set|shopt|source|\.|eval|alias|umask|ulimit|trap|nvm|conda)(\s|$)/,
  /^(\w+=("[^"]*"|'[^']*'|\$\([^)]*\)|[^\s"']*)(\s+|$))+$/,
  /^(cp|mv|mkdir|ln|touch|echo|cat|printf|tar|rm)\s.*(\$|\/tmp\b)/,
  /^(?!.*\b(tests?|spec)\b).*\b(start|serve|up)\b/,
  // Where this fails, the next has nothing to judge.
  /^cmake\s/,
];
const CALLS_SCRIPT = /^(npm|pnpm|yarn|bun)(?: -s| --silent)?( run| run-script)?(?: -s| --silent)? ([\w:.-]+)$/;
const WITH_VARIABLES = /^((?:\w+=(?:"[^"$`]*"|'[^']*'|[\w./:@=,-]*) +)+)(\S.*)$/;
const CALLS_SEVERAL = /^(?:run-s|npm-run-all2?)((?: \w[\w:.-]*)+)$/;
const FANS_OUT =
  /^(?:npm (?:run )?([\w:-]+) (?:--workspaces|-ws)(?: --if-present)?|(?:pnpm (?:-r|--recursive)|yarn workspaces(?: foreach(?: -[-\w]+)*)?) (?:run )?([\w:-]+))$/;
const IN_SUBSHELL = /^\(cd ([\w./@-]+) && ([^()]*)\)$/;
const NEEDS_NO_PATH = /^((cd [\w./@-]+|(npm|pnpm|yarn|bun) ([^$;&|']|'[^']*')*)( && |$))+$/;
/** Runs a text with the programs of the package on PATH, as a script has them. */
const EXEC: Record<Manager, string> = {
  npm: 'npm exec -c',
  pnpm: 'pnpm exec sh -c',
  yarn: 'yarn exec -- sh -c',
  bun: 'bun run sh -c',
};
/** Programs that run several things, and the option with which they go on after one fails. */
const KEEP_GOING: [RegExp, string][] = [
  [/^pnpm(?=( \S+)* (-r|--recursive|--filter|-F)\b)/, '--no-bail'],
  [/^(npx )?lerna run/, '--no-bail'],
  [/^(npx )?turbo( run)?/, '--continue'],
  [/^(run-[sp]|npm-run-all2?)(?= )/, '--continue-on-error'],
  [/^make(?= )/, '-k'],
];

export interface Stage {
  /** The script or the program that it runs. */
  label: string;
  run: string;
}

/** The stages of a chain of `&&`, inside package scripts too, each as a command that runs whatever the others do. */
export function stagesOf(text: string, dir: string, root: string, depth = 0): Stage[] {
  const stages: Stage[] = [];
  const lead: string[] = [];
  let folder = dir;
  const links = linksOf(text, packageManager(dir, root));
  for (const [i, link] of links.entries()) {
    const [[program = '', first = ''] = []] = simpleCommands(link).filter(([word]) => word !== '(');
    if (i < links.length - 1 && REPEATED.some((pattern) => pattern.test(link))) {
      lead.push(link);
      if (program === 'cd') folder = path.resolve(folder, first);
      continue;
    }
    const inner = depth < DEEPEST ? innerStages(link, folder, root, depth + 1) : undefined;
    const label = CALLS_SCRIPT.exec(link)?.[3] ?? path.basename(program === 'cd' ? first : program);
    for (const stage of inner ?? [{ label, run: keptGoing(link) }])
      stages.push({ label: stage.label, run: [...lead, stage.run].join(' && ') });
  }
  return stages;
}

/** Undefined for a link that is best run as it is. */
function innerStages(link: string, dir: string, root: string, depth: number): Stage[] | undefined {
  const [, folder, command] = IN_SUBSHELL.exec(link) ?? [];
  if (folder && command) return inPackage(command, path.resolve(dir, folder), dir, root, depth);
  const [, variables, rest] = WITH_VARIABLES.exec(link) ?? [];
  if (variables && rest) {
    const stages = innerStages(rest, dir, root, depth);
    return stages?.map(({ label, run }) => ({ label, run: `export ${variables.trim()} && ${run}` }));
  }
  // A package manager looks upwards for its manifest.
  const home = upTo(root, dir).find((one) => lstat(path.join(one, 'package.json'))) ?? dir;
  if (home !== dir && CALLS_SCRIPT.test(link)) {
    const stages = scriptStages(link, home, root, depth);
    return stages?.map(({ label, run }) => ({ label, run: inFolder(run, home, dir) }));
  }
  const target = link.match(/^make ([\w-]+)$/)?.[1];
  if (target) return recipeStages(target, dir, root, depth);
  const name = FANS_OUT.exec(link)?.slice(1).find(Boolean);
  if (!name) return scriptStages(link, dir, root, depth);

  const manager = packageManager(dir, root);
  const { members = [] } = workspaceAround(dir, root) ?? {};
  const all = members.map((member) => member.dir);
  const folders = inBuildOrder(all, members).filter((one) => manifestIn(one).scripts?.[name]);
  const stages = folders.flatMap((one) => inPackage(`${manager} run ${name}`, one, dir, root, depth));
  // Only Yarn cannot go on to the next package by itself.
  return stages.length > (manager === 'yarn' ? 0 : folders.length) ? stages : undefined;
}

/** Each line of a recipe has a shell of its own anyway. One that needs make's variables or settings is left to make. */
function recipeStages(target: string, dir: string, root: string, depth: number): Stage[] | undefined {
  const makefile = makefileIn(dir);
  const [rule, other] = makefile.matchAll(new RegExp(`^${target}:(.*)((?:\\n(?:[\\t#].*|ifn?(?:eq|def).*|$))*)`, 'gm'));
  const [, needs = '', recipe = ''] = rule ?? [];
  const hasSettings = /^(export|include|SHELL|PATH|\.ONESHELL|\.EXPORT)/m.test(makefile);
  if (other || hasSettings || /[^\w ./-]/.test(needs) || /[$\\]|^(\t@?[-+#]|if)/m.test(recipe)) return undefined;
  const lines = Array.from(recipe.matchAll(/^\t@?(.*\S)/gm), ([, line = '']) => line);
  const stages = lines.flatMap((line) => stagesOf(line, dir, root, depth));
  if (stages.length < 2 || stages.some(({ run }) => /\b(start|serve|up)\b|\/tmp\b|&$/.test(run))) return undefined;
  return [...(needs.trim() ? [{ label: 'make', run: `make -k ${needs.trim()}` }] : []), ...stages];
}

function inPackage(command: string, folder: string, from: string, root: string, depth: number): Stage[] {
  const stages = stagesOf(command, folder, root, depth);
  return stages.map(({ label, run }) => ({
    label: path.join(path.basename(folder), stages.length > 1 ? label : ''),
    run: inFolder(run, folder, from),
  }));
}

/** Undefined where `link` calls no package script, or one that is best run as it is. */
function scriptStages(link: string, dir: string, root: string, depth: number): Stage[] | undefined {
  const [, program, saysRun, name = ''] = CALLS_SCRIPT.exec(link) ?? [];
  const { scripts = {} } = manifestIn(dir);
  const text = Object.hasOwn(scripts, name) ? scripts[name] : undefined;
  const manager = program as Manager;
  // Only npm's `exec` sets the variables that a script has.
  if (!text || (manager === 'bun' && !saysRun) || (manager !== 'npm' && text.includes('npm_'))) return undefined;
  const hook = (when: string): Stage[] =>
    scripts[when + name] ? stagesOf(`${manager} run ${when}${name}`, dir, root, depth) : [];
  const own = stagesOf(text, dir, root, depth);
  const [before, after] = [hook('pre'), hook('post')];
  if (before.length + after.length === 0 && own.length === 1 && own[0]?.run === text.trim()) return undefined;
  const typed = own.map(({ label, run }) => ({
    label: own.length === 1 ? name : label,
    run: NEEDS_NO_PATH.test(run) ? run : `${EXEC[manager]} ${quoted(run)}`,
  }));
  return [...before, ...typed, ...after];
}

/** The commands between the `&&`. Any other text is one link. */
function linksOf(text: string, manager: Manager): string[] {
  const { commands, errors = [] } = parse(text);
  const [only, other] = commands;
  const list = only && !other && !only.background && errors.length === 0 ? only.command : undefined;
  const isChain = list?.type === 'AndOr' && list.operators.every((one) => one === '&&') && !text.includes('<<');
  const links = isChain ? list.commands.map(({ pos, end }) => text.slice(pos, end)) : [text.trim()];
  return links.flatMap((link) => {
    const names = CALLS_SEVERAL.exec(link)?.[1]?.trim().split(' ');
    return names?.map((name) => `${manager} run ${name}`) ?? link;
  });
}

function keptGoing(link: string): string {
  const [pattern, option] = KEEP_GOING.find(([one, added]) => one.test(link) && !link.includes(` ${added}`)) ?? [];
  return pattern ? link.replace(pattern, `$& ${option}`) : link;
}
