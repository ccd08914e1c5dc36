import path from 'node:path';
import { real } from '../../system/files.ts';
import type { Env } from '../../system/process.ts';
import { holdsSecret } from './credentials.ts';
import { homeOf, pathOf, smallText, xdg } from './folders.ts';

/** A file of settings, and its text without logins. */
export interface Settings {
  file: string;
  text: string;
  /** Whether git reads it by itself, or because another includes it. */
  git?: 'global' | 'included';
}

const IN_HOME = [
  '.npmrc',
  '.yarnrc',
  '.yarnrc.yml',
  '.bunfig.toml',
  '.pip/pip.conf',
  '.condarc',
  '.gemrc',
  '.bazelrc',
  '.testcontainers.properties',
  '.m2/toolchains.xml',
];
const IN_CONFIG = ['pip/pip.conf', 'uv/uv.toml', 'pypoetry/config.toml', 'pnpm/rc', 'go/env', 'mise/config.toml'];
const MOVED_BY = ['NPM_CONFIG_USERCONFIG', 'npm_config_userconfig', 'PIP_CONFIG_FILE', 'UV_CONFIG_FILE', 'GOENV'];

/** Other programs keep their keys in sections of their own. */
const GIT_SECTIONS = new Set(
  `add advice alias am apply author blame branch checkout clean clone color column commit committer core diff feature
  fetch filter format gc grep http include includeif index init interactive lfs log maintenance merge pack protocol pull
  push rebase receive remote rerere safe stash status submodule tag transfer uploadpack url user worktree`.split(/\s+/),
);
/** Without the user's key, each commit that is to be signed would fail. */
const GIT_SIGNING = /^\s*(gpgsign|forcesignannotated)\b/i;
export const GIT_INCLUDE = /^[ \t]*path\s*=\s*"?([^"\n]*?)"?[ \t\r]*$/gim;
const GIT_FILES =
  /^\s*(?:excludesfile|attributesfile|template|templatedir|hookspath|sslcainfo)\s*=\s*"?([^"\n]*?)"?\s*$/gim;
const GRADLE_SETTING = /^(org\.gradle\.|android\.|kotlin\.|systemProp\.https?\.(proxyHost|proxyPort|nonProxyHosts))/;

/** The settings without which git and the package managers would act otherwise than in the user's shell. */
export function toolSettings(env: Env): { settings: Settings[]; named: string[] } {
  const inHome = (name: string): string => path.join(homeOf(env), name);
  const inConfig = (name: string): string => path.join(xdg(env, 'XDG_CONFIG_HOME'), name);
  const read = (files: (string | undefined)[], clean: (text: string) => string): Settings[] =>
    files.flatMap((file) =>
      file && smallText(file) ? { file: path.resolve(file), text: clean(smallText(file)) } : [],
    );

  const global = env.GIT_CONFIG_GLOBAL ? [env.GIT_CONFIG_GLOBAL] : [inConfig('git/config'), inHome('.gitconfig')];
  const git = read(global, cleanGit).map((one): Settings => ({ ...one, git: 'global' }));
  for (const { file, text } of git) {
    for (const one of read(pathsIn(text, GIT_INCLUDE, file, env), cleanGit))
      if (!git.some((other) => real(other.file) === real(one.file))) git.push({ ...one, git: 'included' });
  }
  const cargo = ['config.toml', 'config'].map((name) => path.join(env.CARGO_HOME || inHome('.cargo'), name));
  const settings = [
    ...git,
    ...read(
      [...IN_HOME.map(inHome), ...IN_CONFIG.map(inConfig), ...MOVED_BY.map((name) => env[name]), ...cargo],
      clean,
    ),
    ...read([inHome('.m2/settings.xml')], cleanMaven),
    ...read([path.join(env.GRADLE_USER_HOME || inHome('.gradle'), 'gradle.properties')], cleanGradle),
  ];
  const named = [
    ...['git/ignore', 'git/attributes'].map(inConfig),
    ...git.flatMap(({ file, text }) => pathsIn(text, GIT_FILES, file, env)),
    ...settings.flatMap(({ file, text }) => pathsIn(text, /^\s*(?:cafile|cert|cainfo)\s*=\s*"?([^"\n]*)/gm, file, env)),
  ];
  return { settings, named };
}

function pathsIn(text: string, pattern: RegExp, file: string, env: Env): string[] {
  return [...text.matchAll(pattern)].flatMap(([, word]) => (word ? pathOf(word, path.dirname(file), env) : []));
}

/** A registry's address stays, without the login in it. Comments go, since an old key may lie in one. */
function clean(text: string): string {
  const sections = text.split(/^(?=\s*\[)/m).filter((section) => !/^\s*\[env\]/.test(section));
  return keepLines(sections.join('').replace(/(https?:\/\/)[^/\s@]+@/g, '$1'), (line) => !/^\s*(#|;)/.test(line));
}

function cleanGit(text: string): string {
  const sections = text.replace(/\\\r?\n/g, '').split(/^(?=[ \t]*\[)/m);
  const isKept = ([header = '']: string[]): boolean =>
    GIT_SECTIONS.has(/^\s*\[(\w+)/.exec(header)?.[1]?.toLowerCase() ?? '') && !holdsSecret(header);
  const kept = sections.filter((section) => isKept(section.split('\n'))).join('');
  return keepLines(kept, (line) => !GIT_SIGNING.test(line) && !/^\s*(#|;)/.test(line));
}

function cleanGradle(text: string): string {
  return keepLines(text, (line) => GRADLE_SETTING.test(line));
}

function cleanMaven(text: string): string {
  const kept = text.replace(/<!--.*?-->/gs, '').match(/<(mirrors|offline)>.*?<\/\1>/gs) ?? [];
  return `<settings>${kept.join('').replace(/(https?:\/\/)[^/\s@]+@/g, '$1')}</settings>\n`;
}

function keepLines(text: string, isKept: (line: string) => boolean): string {
  return text
    .split('\n')
    .filter((line) => isKept(line) && !holdsSecret(line))
    .join('\n');
}
