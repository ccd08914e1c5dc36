import path from 'node:path';
import { isWithin, real, which } from '../../system/files.ts';
import type { Env } from '../../system/process.ts';
import type { Confinement } from '../../system/sandbox/confinement.ts';
import { withheldIn } from '../environment.ts';
import { LOGIN_OF } from './credentials.ts';
import { homeOf, pathsNamed } from './folders.ts';
import { textsBehind } from './scripts.ts';

export interface Failure {
  command: string;
  code: number;
  output: string;
  /** Where it started, in the user's own project. */
  cwd: string;
  env: Env;
  live?: boolean;
  /** It is an agent's command, and was lent no login. */
  isLoginless: boolean;
}

/** Programs that mostly do without their login. */
const MAY_USE = {
  npm: '.npmrc',
  pnpm: '.npmrc',
  yarn: '.npmrc',
  pip: '.config/pip/pip.conf',
  gradle: '.gradle/gradle.properties',
  gradlew: '.gradle/gradle.properties',
  curl: '.netrc',
  git: '.git-credentials',
  mvn: '.m2/settings.xml',
};
const MAX_NAMED = 5;
const MAX_WORDS = 500;
const REFUSED =
  /\b(E?40[13]\b|unauthori[sz]ed|forbidden|not logged in|auth login|(to |failed )authenticat|authentication (failed|required))/i;

const BLAMES_CI = /because process\.env\.CI\b|in CI environments|continuous integration \(CI\)/;
const WITHOUT_CI = 'Checks run with CI=1, so that no test runner watches. To run one without, start it with: unset CI;';

/** What a failed command may have lacked, and how to give it that. It names paths and variables, never what they hold. */
export function hintsFor(failure: Failure, limits: Confinement | undefined, neverShown: string[]): string[] {
  const { command, code, output, cwd, env, live, isLoginless } = failure;
  // A live check may be judged by what it prints, whatever its exit code.
  if (!live && code === 0) return [];
  if (env.CI && process.env.CI === undefined && BLAMES_CI.test(output)) return [WITHOUT_CI];
  const isRefused = (live || limits !== undefined) && REFUSED.test(output);
  if (code === 0 && !isRefused) return [];
  const texts = live ? textsBehind(command, cwd, env) : [command];
  const words = (pattern: RegExp, from: string[]): string[] =>
    [...new Set(from.flatMap((text) => text.match(pattern) ?? []))].slice(0, MAX_WORDS);

  const logins = new Map(Object.entries({ ...((live || isRefused) && LOGIN_OF), ...(isRefused && MAY_USE) }));
  const named = [
    ...pathsNamed([...texts, output].join('\n'), cwd, env).slice(0, MAX_WORDS),
    ...words(/[\w.-]+(?=: (Permission denied|(command )?not found))/g, [output]).flatMap(
      (name) => which(name, env.PATH) ?? [],
    ),
    ...words(/[\w-]+/g, texts)
      .flatMap((word) => logins.get(word) ?? [])
      .map((name) => path.join(homeOf(env), name)),
  ];
  const hidden = named.filter((file) => limits && isHidden(file, limits, neverShown));
  const variables = live ? words(/\b[A-Z][A-Z\d_]+\b/g, [...texts, output]) : withheldIn(output, []);
  const lacking = [
    ...new Set(hidden.map((file) => `~/${path.relative(homeOf(env), file)}`)),
    ...variables.filter((name) => process.env[name] && !(name in env) && !/PWD$/.test(name)).map((name) => `$${name}`),
  ].slice(0, MAX_NAMED);

  const why = live ? "A live check may run the maker's code, so it gets only the credentials that are carried." : '';
  if (lacking.length > 0) {
    const cure = `carry: [${lacking.map((one) => (/^[\w~$./@+-]+$/.test(one) ? one : JSON.stringify(one))).join(', ')}]`;
    const text = `${why} This command could not see ${lacking.join(', ')}. If it needs to, add to the loop  ${cure}`;
    return [`${text.trim()}  or pass --carry '${lacking[0]}'`];
  }
  if (!isRefused) return [];
  if (live) return [`${why} Name them in the loop, as in  carry: [~/.config/gh, $GH_TOKEN]`];
  return isLoginless
    ? ['A command gets the login of an agent that it names. If it starts one unseen, add: # claude']
    : [];
}

/** Whether it exists, and would be shown if it were carried. The innermost rule holds. */
function isHidden(
  file: string,
  { hidden, readOnly, writable, standIns = [] }: Confinement,
  neverShown: string[],
): boolean {
  const place = real(file);
  if (!place || neverShown.some((one) => isWithin(one, place))) return false;
  const depth = (paths: string[]): number =>
    Math.max(0, ...paths.map((one) => real(one) ?? one).map((one) => (isWithin(one, place) ? one.length : 0)));
  const shown = [...readOnly, ...writable];
  // A folder on the way to something that is shown is there.
  const inner = [...shown, ...neverShown, ...standIns.map((one) => one.path).filter((one) => one !== file)];
  if (inner.some((one) => isWithin(file, one) || isWithin(place, one))) return false;
  return depth(hidden) > depth(shown);
}
