import fs from 'node:fs';
import path from 'node:path';
import type { Agent } from '../../core/agent.ts';
import type { Contract, Draft } from '../../core/contract.ts';
import { inShell, remember } from '../../storage/secrets.ts';
import { PawlError } from '../../system/errors.ts';
import { readText, remove } from '../../system/files.ts';
import type { Env } from '../../system/process.ts';
import { isTokenLike, keysWithin } from '../../system/secrets/values.ts';

const VARIABLE = /\$(?:\$|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/g;

/**
 * The contract goes into the journal. So a key that a loop spells out moves to a private file, until the run is final.
 * The run also notes how to know each key of this shell again.
 */
export function saveKeys(draft: Draft, folder: string): Draft {
  const keys: Env = {};
  const save = ([name, value]: [string, string]): string[] => {
    if (!isSpelledKey(name, value)) return [name, value];
    const stand = `PAWL_KEY_${Object.keys(keys).length + 1}`;
    keys[stand] = expanded(name, value, process.env);
    return [name, `$${stand}`];
  };
  const without = (agent: Agent): Agent =>
    agent.env ? { ...agent, env: Object.fromEntries(Object.entries(agent.env).map(save)) } : agent;
  const makers = draft.makers.map(without);
  const [checker, council] = [draft.checker && without(draft.checker), draft.council.map(without)];
  if (Object.keys(keys).length > 0) fs.writeFileSync(keyFile(folder), JSON.stringify(keys), { mode: 0o600 });
  const saved = { ...draft, makers, checker, council };
  remember(folder, inShell(draft.carry, keysRead(saved, keys)));
  return saved;
}

export function isSpelledKey(name: string, value: string): boolean {
  const spelled = value.replace(VARIABLE, '');
  return isTokenLike(name) ? spelled !== '' : keysWithin(spelled).length > 0;
}

export function savedKeys(folder: string): Env {
  return JSON.parse(readText(keyFile(folder)) ?? '{}');
}

/** The keys that agents get from variables of any name, each under the token-like name that it has for its agent. */
export function keysRead(
  { makers, checker, council }: Pick<Contract, 'makers' | 'checker' | 'council'>,
  keys: Env,
): Env[] {
  const known = { ...process.env, ...keys };
  const entries = [makers, checker ?? [], council].flat().flatMap(({ env = {} }) => Object.entries(env));
  return entries.flatMap(([name, value]) =>
    Array.from(value.matchAll(VARIABLE), ([, plain, braced]) => ({
      [name]: known[plain ?? braced ?? ''],
    })),
  );
}

export function forgetKeys(folder: string): void {
  remove(keyFile(folder));
}

/** The variables that a loop sets or takes away for one agent. */
export function ownEnv({ env = {} }: Agent, keys: Env = {}): Env {
  const known = { ...process.env, ...keys };
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name, expanded(name, value, known) || undefined]),
  );
}

function expanded(name: string, value: string, known: Env): string {
  return value.replace(VARIABLE, (_, plain?: string, braced?: string) => {
    const variable = plain ?? braced;
    const found = variable === undefined ? '$' : known[variable];
    if (found !== undefined) return found;
    throw new PawlError(
      `An agent's "env" reads $${variable} for ${name}, and that is not set.`,
      `Set it: export ${variable}=…  For a plain dollar sign, write $$.`,
    );
  });
}

function keyFile(folder: string): string {
  return path.join(folder, 'keys.json');
}
