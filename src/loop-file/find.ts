import fs from 'node:fs';
import path from 'node:path';
import { clip, some } from '../core/words.ts';
import { PawlError } from '../system/errors.ts';
import { isFile, isWithin, list, readText, real } from '../system/files.ts';
import { shellWord } from '../system/quote.ts';

const SKILL_FOLDERS = ['.claude/skills', '.agents/skills'];
const FILE_NAMES = ['loop.yaml', 'loop.yml'];
const EXAMPLE = 'Give a goal in quotes, a loop file or a loop\'s name: pawl run "Make the tests pass"';

/** The loop file that an argument names. Undefined when the argument is a goal. */
export function findLoop(argument: string | undefined, cwd: string, root: string): string | undefined {
  if (argument === undefined) {
    const file = loopIn(cwd) ?? loopIn(root);
    if (!file) throw new PawlError('There is no goal, and no loop.yaml here.', EXAMPLE);
    return file;
  }
  // An unset shell variable must not start whatever loop.yaml lies here.
  if (argument.trim() === '') throw new PawlError('The goal is empty.', EXAMPLE);
  const given = path.resolve(cwd, argument);
  const file = named(argument, root) ?? (isFile(given) ? given : loopIn(given));
  if (file) return file;

  const isPath = /^(\.{0,2}\/.*|\S+)\.(ya?ml|json|md|txt)$/.test(argument);
  // A version, or a sentence in a script without spaces, is no name that was mistyped.
  const isName = /^[\w./~-]+$/.test(argument.trim()) && !/^v?\d+(\.\d+)+/.test(argument);
  if (!isName && !isPath) return undefined;
  const names = namedLoops(root).map((file) => path.basename(path.dirname(file)));
  const others = names.length > 0 ? `This project's loops are: ${some([...new Set(names)], 10)}` : EXAMPLE;
  throw new PawlError(
    `"${clip(argument, 200)}" is no loop and no file here.`,
    isPath ? others : `${others}\nIf that one word is the goal: echo ${clip(argument, 200)} | pawl run -`,
  );
}

/** The loop file here, and every named loop. One that is linked into both skill folders counts once. */
export function loopsIn(cwd: string, root: string): string[] {
  const files = [loopIn(cwd) ?? loopIn(root) ?? [], namedLoops(root)].flat();
  return [...new Map(files.map((file) => [fs.realpathSync(file), file])).values()];
}

/** What belongs to a loop and is frozen with it: a named loop's folder, else the file. */
export function ownPath(file: string): string {
  const folder = path.dirname(file);
  return SKILL_FOLDERS.some((skills) => path.dirname(folder).endsWith(skills)) ? folder : file;
}

/** The file that holds a plan's text, and so gets its ticks. Both paths start at `root`. */
export function behindLinks(root: string, plan: string): string {
  const target = real(path.join(root, plan));
  if (!target) return plan;
  const own = path.relative(real(root) ?? root, target);
  if (!isWithin('..', own)) return own;
  const copy = path.join(root, `own-${path.basename(target)}`);
  throw new PawlError(
    `The plan ${plan} is a link to ${target}, outside the project, where Pawl writes no ticks.`,
    `Copy it here, and name that copy as the plan: cp ${shellWord(target)} ${shellWord(copy)}`,
  );
}

function namedLoops(root: string): string[] {
  const folders = SKILL_FOLDERS.map((skills) => path.join(root, skills));
  return folders.flatMap((skills) => list(skills).flatMap((name) => loopIn(path.join(skills, name)) ?? []));
}

function named(name: string, root: string): string | undefined {
  if (name.includes('/')) return undefined;
  const [first, second] = SKILL_FOLDERS.flatMap((folder) => loopIn(path.join(root, folder, name)) ?? []);
  if (first && second && readText(first) !== readText(second)) {
    throw new PawlError(`Two different loops are named "${name}": ${first} and ${second}.`, 'Give the path of one.');
  }
  return first;
}

function loopIn(folder: string): string | undefined {
  return FILE_NAMES.map((name) => path.join(folder, name)).find(isFile);
}
