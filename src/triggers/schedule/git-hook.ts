import fs from 'node:fs';
import path from 'node:path';
import { PawlError } from '../../system/errors.ts';
import { lstat, readText, remove } from '../../system/files.ts';
import { orNothing, userGit } from '../../system/git.ts';
import { quoted } from '../../system/quote.ts';
import type { Scheduler } from './scheduler.ts';

const EMPTY = '#!/bin/sh\n';
const SHELL = /^#!.*\b(ba|da|z|k)?sh\b.*\n/;

export function gitHook(name: string): Scheduler {
  return {
    local: 'event',
    notes: ['The tick runs in the background, and git does not wait for it.'],
    async pieces({ project: { root }, target, launcher }) {
      const file = await userGit(['rev-parse', '--git-path', `hooks/${name}`], { cwd: root }).catch(orNothing);
      if (!file) throw new PawlError(`${root} is no git repository.`, 'Run git init, or choose another --on.');
      const text = `nohup /bin/sh ${quoted(launcher)} </dev/null >/dev/null 2>&1 & # ${target.key}\n`;
      return [{ path: path.resolve(root, file), text }];
    },
    write({ path: file, text }, key) {
      const stat = lstat(file);
      const hook = without(file, key) ?? EMPTY;
      if (stat && !(stat.isFile() && stat.mode & 0o100 && SHELL.test(hook))) {
        throw new PawlError(
          `${file} is there already, and is no executable shell script.`,
          `Have it run: ${text.trim()}`,
        );
      }
      fs.mkdirSync(path.dirname(file), { recursive: true });
      // At the top, since the user's own lines may end in `exit` or `exec`.
      const amended = hook.replace(SHELL, (first) => first + text);
      fs.writeFileSync(file, amended, { mode: 0o755 });
    },
    erase(file, key) {
      const rest = without(file, key);
      if (rest === EMPTY) remove(file);
      else if (rest !== undefined) fs.writeFileSync(file, rest);
    },
  };
}

function without(file: string, key: string): string | undefined {
  return readText(file)?.replace(new RegExp(`^.* # ${key}\n`, 'gm'), '');
}
