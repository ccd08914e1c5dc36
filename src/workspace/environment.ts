import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../system/files.ts';
import { GIT_LOCATION } from '../system/git.ts';
import type { Env } from '../system/process.ts';
import { keysWithin, namesSecret } from '../system/secrets/values.ts';

/**
 * These pass even with a password in them. Without its proxy an agent reaches no model, and without its index a package
 * manager turns to the public one, where a stranger may own the name.
 */
const ROUTE =
  /^((https?|ftp|all|go)_?proxy|(npm|yarn|pnpm|bun|pip|uv|cargo|conda)_.*(proxy|registry|registry_server|index|index_url))$/i;
const JAVA_PROXY = /-Dhttps?\.proxyPassword=\S+/g;
/** What a package script or a test runner around Pawl says about itself. It would mislead the same tool inside. */
const OF_THE_CALLER = /^(npm_(package|lifecycle)_.*|npm_config_local_prefix|INIT_CWD|NODE_TEST_CONTEXT|OLDPWD|PWD)$/;

/** Each command asks about the same variables again. */
const searched = new Map<string, { value: string; isSecret: boolean }>();

/** The names of the variables that commands do not get: those that name a secret, or hold one. */
export function withheld(carried: string[]): string[] {
  return Object.entries(process.env).flatMap(([name, value = '']) =>
    isSecret(name, value) && !carried.includes(name) ? name : [],
  );
}

function isSecret(name: string, value: string): boolean {
  const known = searched.get(name);
  if (known?.value === value) return known.isSecret;
  const found = namesSecret(name, value) || (!ROUTE.test(name) && keysWithin(value.replace(JAVA_PROXY, '')).length > 0);
  searched.set(name, { value, isSecret: found });
  return found;
}

/** For a check: with `CI`, a test runner neither watches nor asks. Yarn would also refuse to update its lock file. */
export function unattended(env: Env): Env {
  return env.CI === undefined ? { CI: '1', YARN_ENABLE_IMMUTABLE_INSTALLS: 'false' } : {};
}

/** The withheld variables that some text names. */
export function withheldIn(text: string, carried: string[]): string[] {
  const words = new Set(text.match(/\w+/g));
  return withheld(carried).filter((name) => words.has(name));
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
  // Git does not start if one of its numbered settings is missing.
  if ([...secret].some((name) => /^GIT_CONFIG_(KEY|VALUE)_/.test(name))) secret.add('GIT_CONFIG_COUNT');
  const move = (entry: string): string => {
    const below = isWithin(project, entry) ? entry.slice(project.length) : undefined;
    return below !== undefined && fs.existsSync(dir + below) ? root + below : entry;
  };
  const env: Env = {};
  for (const [name, value = ''] of Object.entries(process.env)) {
    if (secret.has(name) || OF_THE_CALLER.test(name) || GIT_LOCATION.test(name)) continue;
    env[name] = value.split(':').map(move).join(':');
  }
  const python = importRoots.map((one) => path.join(root, one));
  return python.length > 0 ? { ...env, PYTHONPATH: [env.PYTHONPATH, ...python].filter(Boolean).join(':') } : env;
}
