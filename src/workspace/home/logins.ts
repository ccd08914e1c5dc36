import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { tried } from '../../system/errors.ts';
import { isWithin, lstat, readText, real, sha256 } from '../../system/files.ts';
import { inTurn, lending, loanFolder } from '../../system/login/lending.ts';
import type { Loan } from '../../system/login/loan.ts';
import { readLogin, type Store } from '../../system/login/stores.ts';
import type { Env } from '../../system/process.ts';
import type { Confinement, Sandbox } from '../../system/sandbox/confinement.ts';
import { entriesOf, isFolder, may } from '../../system/sandbox/mounts.ts';
import { type AgentFolder, agentFolders, loginsIn, readBeside, sessionStore } from './agent-folders.ts';
import { homeOf, pathOf, smallText } from './folders.ts';

/** What a command gets so that an agent can work in it. */
export interface Lent extends Pick<Confinement, 'env' | 'readOnly' | 'writable'> {
  standIns: NonNullable<Confinement['standIns']>;
  /** Paths that the agent's settings name. Those that are programs are to be shown. */
  named: string[];
}

export interface Borrower {
  folders: AgentFolder[];
  env: Env;
  scratch: string;
  sandbox?: Sandbox;
  /** Where Pawl keeps what it lends. */
  logins: string;
  signal?: AbortSignal;
}

const PATH = /(?<=^|[\s"'=:@])(?:~|\$HOME|\$\{HOME\})?\/[^\s"'\\;&|<>(),}]+/gm;
/** OpenCode's way to keep a key out of its settings, and the way of all four to bring more instructions in. */
const READ_BY_AGENT = /(?<=\{file:)[^}]+|(?<=(?:^|\s)@)[~\w./-]+\.md\b/g;

/**
 * Runs a command with a folder of its own in place of each of an agent's, which holds the settings and a copy of the
 * login. Nothing in it outlasts the command but the login's refresh, and a maker's session.
 */
export function withLogins<T>(borrower: Borrower, run: (lent: Lent) => Promise<T>): Promise<T> {
  const { folders, env, logins, signal } = borrower;
  const lent: Lent = { env: {}, readOnly: [], writable: [], standIns: [], named: [] };
  if (folders.length === 0) return run(lent);
  const stores = new Map(folders.map((folder) => [folder, storesIn(folder, borrower)]));
  const used = folders.filter(({ keys = [] }) => !keys.some((name) => env[name]));

  const start = (): Promise<T> => {
    const top = loanFolder(logins);
    const placed = new Map<string, string>();
    const loans = folders.flatMap((folder, n): Loan[] => {
      // Where a variable leads the agent to a folder, it looks there for the folders within too.
      const outer = borrower.sandbox?.remounts ? undefined : placed.get(path.dirname(folder.path));
      const own =
        borrower.sandbox &&
        (standIn(folder, outer ?? path.join(top, String(n)), borrower, lent) ??
          (outer && path.join(outer, path.basename(folder.path))));
      if (own) placed.set(folder.path, own);
      const place = givenFolder(folder, borrower) ?? own;
      const loanOf = (store: Store, at: string) => ({ ...store, copy: path.join(at, path.basename(store.file)) });
      return place ? (stores.get(folder) ?? []).map((store) => ({ ...loanOf(store, place), lock: folder.lock })) : [];
    });
    const beside = [...new Set(folders.map(({ of }) => of))].flatMap((agent) => readBeside(agent, env));
    for (const file of beside) show(file, lent);
    return lending(top, loans, () => run(lent));
  };
  const spendable = used.flatMap((folder) => stores.get(folder) ?? []);
  return inTurn(logins, spendable, start, signal);
}

/** Gemini CLI's adapter gives each turn a home in the scratch folder. */
function givenFolder({ of }: AgentFolder, { env, scratch }: Borrower): string | undefined {
  const given = agentFolders(env).find((folder) => folder.of === of)?.path;
  return given && isWithin(scratch, given) ? real(given) : undefined;
}

/** Files are copied, so that the agent may rewrite them. Undefined where the agent cannot be led to another folder. */
function standIn(
  folder: AgentFolder,
  parent: string,
  { env, scratch, sandbox }: Borrower,
  lent: Lent,
): string | undefined {
  const own = path.join(parent, path.basename(folder.path));
  const settings = entriesOf(folder.path).filter((file) => folder.shown.test(path.basename(file)) && real(file));
  const variable = folder.movedBy ?? folder.parentBy;
  fs.mkdirSync(own, { recursive: true, mode: 0o700 });
  for (const file of settings) {
    const copy = path.join(own, path.basename(file));
    if (!isFolder(file) && may(file, fs.constants.R_OK) && fs.statSync(file).isFile()) fs.copyFileSync(file, copy);
    else if (!sandbox?.remounts) fs.symlinkSync(file, copy);
    if (isFolder(file) || !sandbox?.remounts) show(file, lent);
    readNames(file, folder.path, env, lent);
  }
  lent.writable.push(parent);
  const store = sessionStore(scratch);
  if (folder.sessions && lstat(store)) fs.symlinkSync(store, path.join(own, folder.sessions));
  if (folder.movedBy === 'CLAUDE_CONFIG_DIR') claudeState(own, env, lent);
  if (folder.of === 'gemini') geminiVariables(folder, parent, lent);

  if (sandbox?.remounts) lent.standIns.push({ source: own, path: folder.path });
  else if (!variable) lent.readOnly.push(...loginsIn(folder));
  else if (!isWithin(scratch, env[variable] ?? '/')) lent.env[variable] = folder.movedBy ? own : parent;
  if (!sandbox?.remounts && variable?.startsWith('XDG_')) {
    // Other programs look there too.
    const others = entriesOf(path.dirname(folder.path)).filter((file) => file !== folder.path);
    for (const file of others) fs.symlinkSync(file, path.join(parent, path.basename(file)));
  }
  return sandbox?.remounts || variable ? own : undefined;
}

/** Installers of skills link them into an agent's folder. */
function show(file: string, lent: Lent): void {
  const linked = entriesOf(file).filter((entry) => lstat(entry)?.isSymbolicLink());
  lent.readOnly.push(file, ...linked);
}

/** Settings name hooks, helpers and servers. They also name what the agent must not read, so only programs are shown. */
function readNames(file: string, folder: string, env: Env, lent: Lent): void {
  const text = smallText(file);
  const paths = (pattern: RegExp): string[] => (text.match(pattern) ?? []).map((word) => pathOf(word, folder, env));
  lent.readOnly.push(...paths(READ_BY_AGENT));
  if (!file.endsWith('.md')) lent.named.push(...paths(PATH));
}

/** Claude Code's account and API key. The file also has the user's prompts, and their servers with their keys. */
function claudeState(own: string, env: Env, lent: Lent): void {
  const file = path.join(env.CLAUDE_CONFIG_DIR || homeOf(env), '.claude.json');
  const source = path.join(own, '.claude.json');
  const state = tried(() => JSON.parse(readText(file) ?? '') as object);
  if (!state) return;
  fs.writeFileSync(source, JSON.stringify({ ...state, projects: undefined, mcpServers: undefined }), { mode: 0o600 });
  if (!env.CLAUDE_CONFIG_DIR) lent.standIns.push({ source, path: file });
}

/** Gemini CLI takes its key from the .env beside its folder, which may hold any other key too. */
function geminiVariables(folder: AgentFolder, parent: string, lent: Lent): void {
  const file = path.join(folder.path, '../.env');
  const lines = smallText(file).match(/^[ \t]*(export +)?(GEMINI|GOOGLE)_.*/gm);
  if (!lines) return;
  fs.writeFileSync(path.join(parent, '.env'), `${lines.join('\n')}\n`, { mode: 0o600 });
  lent.standIns.push({ source: path.join(parent, '.env'), path: file });
}

function storesIn(folder: AgentFolder, { env, sandbox }: Borrower): Store[] {
  const inKeychain = sandbox?.name === 'seatbelt' && folder.movedBy === 'CLAUDE_CONFIG_DIR';
  const item = inKeychain ? keychainItem(folder.path, env) : undefined;
  return item ? [item] : loginsIn(folder).map((file) => ({ file }));
}

/** On macOS Claude Code's login is in the keychain, which stays hidden. Where it finds none, it reads the file. */
function keychainItem(folder: string, env: Env): Store | undefined {
  const suffix = env.CLAUDE_CONFIG_DIR ? `-${sha256(env.CLAUDE_CONFIG_DIR).slice(0, 8)}` : '';
  const keychain = { service: `Claude Code-credentials${suffix}`, account: env.USER || os.userInfo().username };
  const store = { file: path.join(folder, '.credentials.json'), keychain };
  return readLogin(store)?.startsWith('{') ? store : undefined;
}
