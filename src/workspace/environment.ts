import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../system/files.ts';
import { GIT_LOCATION } from '../system/git.ts';
import type { Env } from '../system/process.ts';

const TOKEN_LIKE = /SECRET|PASSW|PASSPHRASE|CREDENTIAL|(TOKEN|APIKEY)(_|$)|(^|_)(KEY|PAT|AUTH|PASS|DSN)(_(?!\d)|$)/i;
/** What a package script or a test runner around Pawl says about itself. It would mislead the same tool inside. */
const OF_THE_CALLER = /^(npm_(package|lifecycle)_.*|npm_config_local_prefix|INIT_CWD|NODE_TEST_CONTEXT|OLDPWD|PWD)$/;

export function isTokenLike(name: string): boolean {
  return TOKEN_LIKE.test(name);
}

/** The names of the token-like variables that commands do not get. */
export function withheld(carried: string[]): string[] {
  return Object.keys(process.env).filter((name) => TOKEN_LIKE.test(name) && !carried.includes(name));
}

interface Place {
  project: string;
  /** The copy on disk, and as commands see it. */
  dir: string;
  root: string;
  /** Where Python must look for the project's modules. */
  importRoots: string[];
}

/** The user's environment for a command in a copy: without secrets, and with paths into the project moved along. */
export function environment({ project, dir, root, importRoots }: Place, carried: string[] | 'all'): Env {
  const secret = new Set(carried === 'all' ? [] : withheld(carried));
  const move = (entry: string): string => {
    const below = isWithin(project, entry) ? entry.slice(project.length) : undefined;
    return below !== undefined && fs.existsSync(dir + below) ? root + below : entry;
  };
  const env: Env = {};
  for (const [name, value = ''] of Object.entries(process.env)) {
    if (secret.has(name) || OF_THE_CALLER.test(name) || GIT_LOCATION.test(name)) continue;
    env[name] = value.split(':').map(move).join(':');
  }
  // At the project's own path, whatever led the user's tests to the root leads to the copy.
  const python = importRoots.filter((one) => one !== '.' || root !== project).map((one) => path.join(root, one));
  return python.length > 0 ? { ...env, PYTHONPATH: [env.PYTHONPATH, ...python].filter(Boolean).join(':') } : env;
}
