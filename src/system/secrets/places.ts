import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { tried } from '../errors.ts';
import { entriesIn } from '../files.ts';
import { fields, plainGitEnv } from '../git.ts';
import type { Env } from '../process.ts';
import { masked, Scanner } from './scanner.ts';
import { isTokenLike, keysByShape, keysWithin, type Secret, secretsIn } from './values.ts';

const MAX_SETTINGS_BYTES = 256 * 1024;
/** A carried folder with more entries than this holds data, not settings. */
const MAX_SETTINGS_FILES = 50;
/** How far into a folder that git does not track an env file is looked for. */
const MAX_DEPTH = 3;
/** A short password of plain words may be a name in the code too, and taking it out of all that a run stores would garble that. */
const DISTINCT = /^(?=.*\d).{8}|.{16}/s;
const ENV_FILE = /(^|\/)(\.env(rc|[._-][\w.-]+)?|[\w.-]+\.env|\.dev\.vars|\.secrets)$/;
const TEMPLATES = ['example', 'sample', 'template', 'dist', 'defaults'];
const CODE = /\.([cm]?[jt]sx?|py|rb|php|go|rs|java|kt|swift|cs|exs?|c|h|cpp)$/;
const NOT_SEARCHED = /(^|\/)(\.git|node_modules|\.?venv|vendor|target|__pycache__)\/?$/;
const LINE_SETTING = /^[^=:\n]*?([\w.-]{1,200})["']?[ \t]{0,40}[=:][ \t]*(?:"(.*?)"|'(.*?)'|(.*))/;

export type Scrub = <T extends object | string>(value: T) => T;
type Carry = Record<'files' | 'variables' | 'home', string[]>;
type Setting = [name: string, value: string];

/** Gives a copy of a value without the keys that a command could have printed: those of `envs` and of carried files. */
export function scrubber(project: string, { carry }: { carry: Carry }, envs: Env[]): Scrub {
  const known = [...envs.flatMap((env) => inVariables(env, carry.variables)), ...inCarriedFiles(project, carry)];
  const keys = known.filter(({ text, isKey }) => isKey && DISTINCT.test(text));
  const scanner = new Scanner(keys);
  const clean = (text: string): string => masked(text, scanner.known(text));
  return (value) => {
    if (keys.length === 0) return value;
    if (typeof value === 'string') return clean(value);
    return JSON.parse(JSON.stringify(value, (_, part) => (typeof part === 'string' ? clean(part) : part)));
  };
}

export function inVariables(env: Env, carried: string[] = []): Secret[] {
  return Object.entries(env).flatMap(([name, value = '']) =>
    secretsIn(name, value, `$${name}`, carried.includes(name)),
  );
}

export function inCarriedFiles(project: string, { files, home }: Pick<Carry, 'files' | 'home'>): Secret[] {
  const inEntry = (file: string, shown: string): Secret[] => {
    const names = entriesIn(file).map(({ name }) => name);
    const inside = names.length > MAX_SETTINGS_FILES ? [] : names;
    return ['', ...inside].flatMap((name) => inFile(path.join(file, name), path.join(shown, name)));
  };
  return [
    ...files.flatMap((name) => inEntry(path.join(project, name), name)),
    ...home.flatMap((name) => inEntry(path.join(os.homedir(), name), `~/${name}`)),
  ];
}

/** The keys in the project's own env files. A value that the template beside one has too is a default. */
export function inEnvFiles(project: string): Secret[] {
  return envFilesOf(project).flatMap((name) => {
    const file = path.join(project, name);
    const templates = TEMPLATES.map((kind) => textOf(path.join(path.dirname(file), `.env.${kind}`))).join('\n');
    return inFile(file, name).filter(({ text, isKey }) => isKey && !templates.includes(text));
  });
}

/** The keys with which agents log in. A maker can read its own. */
export function inLogins(env: Env): Secret[] {
  const home = env.HOME || os.homedir();
  const logins: [agent: string, folder: string, files: string[]][] = [
    ['Claude Code', env.CLAUDE_CONFIG_DIR || `${home}/.claude`, ['.credentials.json', 'settings.json']],
    ['Codex', env.CODEX_HOME || `${home}/.codex`, ['auth.json', 'config.toml']],
    ['Gemini CLI', `${env.GEMINI_CLI_HOME || home}/.gemini`, ['oauth_creds.json', '.env']],
    ['OpenCode', `${env.XDG_DATA_HOME || `${home}/.local/share`}/opencode`, ['auth.json']],
  ];
  return logins.flatMap(([agent, folder, files]) =>
    files
      .flatMap((file) => settingsIn(textOf(path.join(folder, file))))
      // OpenCode's names for its tokens.
      .flatMap(([name, value]) => secretsIn(name.replace(/^(access|refresh|key)$/, 'token'), value, `${agent}'s login`))
      .filter(({ isKey }) => isKey),
  );
}

/** The files like `.env` whose text is not what git has: ignored, untracked or changed. */
export function envFilesOf(project: string): string[] {
  const args = ['-c', 'core.fsmonitor=false', 'ls-files', '-z', '--others', '--modified', '--directory'];
  const { status, stdout } = spawnSync('git', args, { cwd: project, env: plainGitEnv(), maxBuffer: Infinity });
  const visit = (file: string, depth: number): string[] => {
    if (!file.endsWith('/')) return isEnvFile(file) ? [path.normalize(file)] : [];
    const entries = depth > MAX_DEPTH || NOT_SEARCHED.test(file) ? [] : entriesIn(path.join(project, file));
    return entries.flatMap((entry) => visit(`${file}${entry.name}${entry.isDirectory() ? '/' : ''}`, depth + 1));
  };
  return (status === 0 ? fields(stdout) : ['./']).flatMap((file) => visit(file, 0));
}

export function isEnvFile(file: string): boolean {
  return ENV_FILE.test(file) && !TEMPLATES.some((kind) => path.basename(file).includes(kind));
}

function inFile(file: string, shown: string): Secret[] {
  const text = textOf(file);
  const whole = /^\S{16,}\s*$/.test(text) && !/[=:]./.test(text) ? secretsIn('', text, shown, true) : [];
  const named = settingsIn(text, CODE.test(file)).flatMap(([name, value]) => {
    const secrets = secretsIn(name, value, `${name} in ${shown}`, true);
    // Any other file may be data, whose ids look like keys, and which a test may quote.
    const holdsKeys = isEnvFile(file) || isTokenLike(name) || keysWithin(value).length > 0;
    return holdsKeys ? secrets : secrets.map((secret) => ({ ...secret, isKey: false }));
  });
  const netrc = Array.from(text.matchAll(/(?:^|\s)password[ \t]+([^\s=:]\S*)/g), ([, password = '']) => password);
  const passwords = /netrc$/.test(file) ? netrc.flatMap((password) => secretsIn('password', password, shown)) : [];
  const within = keysByShape(text).map((key) => ({ text: key, source: shown, isKey: true }));
  const isNew = ({ text }: Secret): boolean => !named.some((secret) => secret.text === text);
  return [...whole, ...named, ...passwords, ...within.filter(isNew)];
}

/** The named values of a JSON text, or what follows a name on each line of any other. In code, only a literal is a value. */
function settingsIn(text: string, isCode = false): Setting[] {
  const plain = (name: string): string => name.replace(/\W/g, '_');
  const settings: Setting[] = [];
  try {
    JSON.parse(text, (name, value) => typeof value === 'string' && settings.push([plain(name), value]));
    return settings;
  } catch {
    return text.split(/\r?\n/).flatMap((line): Setting[] => {
      const [, name, double, single, bare = ''] = LINE_SETTING.exec(line) ?? [];
      return name ? [[plain(name), double ?? single ?? (isCode ? '' : bare.replace(/\s#.*|,$/, ''))]] : [];
    });
  }
}

/** What Pawl cannot read, no command could print. */
function textOf(file: string): string {
  const stats = tried(() => fs.statSync(file));
  return stats?.isFile() && stats.size < MAX_SETTINGS_BYTES ? (tried(() => fs.readFileSync(file, 'utf8')) ?? '') : '';
}
