import { orNothing, userGit } from '../system/git.ts';
import type { Env } from '../system/process.ts';

/**
 * The user's settings by which git would sign a commit or a tag in any repository. A sandbox shows the global ones
 * without these already.
 */
export async function signingSettings(isConfined: boolean): Promise<string[]> {
  const args = ['config', '--show-scope', '--type=bool', '--get-regexp', '^(commit|tag)\\.(gpgsign|forcesign.*)$'];
  const rows = (await userGit(args, { cwd: '/' }).catch(orNothing)) ?? '';
  const found = Array.from(rows.matchAll(/^(\w+)\t(\S+) true$/gm));
  return found.flatMap(([, scope, key = '']) => (isConfined && scope === 'global' ? [] : key));
}

/** A command has no terminal for a passphrase, and no business with the user's key. */
export function withoutSigning(env: Env, settings: string[]): Env {
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const overrides = settings.flatMap((key, i) => [
    [`GIT_CONFIG_KEY_${first + i}`, key],
    [`GIT_CONFIG_VALUE_${first + i}`, 'false'],
    ['GIT_CONFIG_COUNT', String(first + i + 1)],
  ]);
  return { ...env, ...Object.fromEntries(overrides) };
}
