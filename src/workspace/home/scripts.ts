import path from 'node:path';
import { real } from '../../system/files.ts';
import type { Env } from '../../system/process.ts';
import { onPath } from '../../system/sandbox/mounts.ts';
import { pathOf, smallText } from './folders.ts';

const MAX_SCRIPTS = 40;
export const SCRIPT = /\.((ba|z)?sh|[cm]?[jt]s|py|rb|pl)$/;
const WORD = /(?:~|\$HOME|\$\{HOME\})?[\w./@+-]+/g;
/** The files from which these take their commands. */
const RECIPES: Record<string, string> = {
  npm: 'package.json',
  pnpm: 'package.json',
  yarn: 'package.json',
  bun: 'package.json',
  make: 'Makefile',
  just: 'justfile',
  task: 'Taskfile.yml',
};
/** Programs that were installed. What their text mentions says nothing of this command. */
const INSTALLED = /^\/(usr\/)?(s?bin|lib|share)\/|\/(node_modules|site-packages|shims)\//;

/** The text of a command, then of the user's scripts that it names, and of those that they name. */
export function textsBehind(command: string, cwd: string, env: Env, most = MAX_SCRIPTS): string[] {
  const scripts = [{ file: '', text: command }];
  for (const { file, text } of scripts) {
    const folders = [...new Set([cwd, file ? path.dirname(file) : cwd])];
    for (const word of new Set(text.match(WORD))) {
      if (scripts.length > most) break;
      for (const next of filesFor(word, folders, env).flatMap((one) => real(one) ?? [])) {
        if (INSTALLED.test(next) || scripts.some((one) => one.file === next)) continue;
        const text = smallText(next);
        if (text.startsWith('#!') || SCRIPT.test(next) || path.basename(next) === RECIPES[word])
          scripts.push({ file: next, text });
      }
    }
  }
  return scripts.map(({ text }) => text);
}

function filesFor(word: string, folders: string[], env: Env): string[] {
  const recipe = Object.hasOwn(RECIPES, word) ? RECIPES[word] : undefined;
  // "$(dirname "$0")/lib.sh" leaves a word that starts with a slash. A module is named without its ending.
  const names = recipe ? [recipe] : [word, word.replace(/^\w*\//, ''), `${word}.js`, `${word}.ts`, `${word}.py`];
  const programs = recipe || word.includes('/') ? [] : onPath(env.PATH).map((folder) => path.join(folder, word));
  return [...folders.flatMap((folder) => names.map((name) => pathOf(name, folder, env))), ...programs];
}
