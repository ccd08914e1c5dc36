import path from 'node:path';
import { isWithin, list, readText } from '../system/files.ts';
import { AGENT_LOGINS, credentialFiles } from '../system/sandbox/credentials.ts';

/** What an agent reads at its next start, outside any sandbox. A maker that could write these would get out. */
const AGENT_SETTINGS = [
  'settings.json',
  'settings.local.json',
  'config.toml',
  'hooks.json',
  'CLAUDE.md',
  'AGENTS.md',
  'agents',
  'commands',
  'hooks',
  'local',
  'plugins',
  'rules',
  'skills',
];

/** An agent's records of the user's own conversations, which may quote any file of the project, holdouts included. */
const AGENT_RECORDS = ['projects', 'file-history', 'history.jsonl', 'sessions', 'archived_sessions'];

/** The same for one agent's folders, by their name. Another agent may use these names for something else. */
const SETTINGS_IN: Record<string, string[]> = {
  '.gemini': [
    'GEMINI.md',
    '.env',
    'acknowledgments',
    'extensions',
    'policies',
    'trustedFolders.json',
    'trusted_hooks.json',
  ],
  opencode: ['bin', 'repos'],
};
const RECORDS_IN: Record<string, string[]> = {
  '.gemini': ['tmp', 'history'],
  opencode: [
    'opencode.db',
    'opencode.db-shm',
    'opencode.db-wal',
    'log',
    'plans',
    'prompt-history.jsonl',
    'prompt-stash.jsonl',
    'snapshot',
    'storage',
    'tool-output',
    'worktree',
  ],
};

/** What a command may reach beyond its copy. */
export interface Access {
  network: boolean;
  /** An agent's own hosts, which it may reach whatever the loop lists. */
  hosts?: string[];
  /** It gets the user's credentials and sockets. */
  live?: boolean;
  /** For a maker: the folders that hold its login. None are known for a command, which may wrap any agent. */
  homes?: string[];
}

/** The paths in the user's home folder that a sandbox hides, leaves writable, and protects. */
export function homeRules(
  { live, homes }: Access,
  carried: string[],
): Record<'hidden' | 'writable' | 'readOnly', string[]> {
  const inHome = (name: string): string => path.join(process.env.HOME ?? '/', name);
  const own = homes?.length === 0 ? AGENT_LOGINS.map(inHome) : (homes ?? []);
  const shown = [...own.flatMap((folder) => [folder, `${folder}.json`]), ...carried.map(inHome)];
  const secret = live ? [] : credentialFiles(process.env);
  const records = own.flatMap((folder) => inFolder(folder, AGENT_RECORDS, RECORDS_IN));
  return {
    hidden: [...secret.filter((file) => !shown.some((outer) => isWithin(outer, file))), ...records],
    writable: homes ?? [],
    readOnly: [
      ...(homes ?? []).flatMap((folder) => inFolder(folder, AGENT_SETTINGS, SETTINGS_IN)),
      ...carried.map(inHome).filter((file) => secret.some((outer) => outer !== file && isWithin(outer, file))),
    ],
  };
}

function inFolder(folder: string, common: string[], own: Record<string, string[]>): string[] {
  return [...common, ...(own[path.basename(folder)] ?? [])].map((name) => path.join(folder, name));
}

/** The repository's history and its other worktrees, which are the real project too. */
export function otherCheckouts(project: string): string[] {
  const gitDir = readText(path.join(project, '.git'))?.match(/^gitdir: (.*)/)?.[1];
  const own = path.resolve(project, gitDir ?? '.git');
  const common = path.resolve(own, readText(path.join(own, 'commondir'))?.trim() ?? '.');
  const linked = list(path.join(common, 'worktrees')).flatMap((name) => {
    const record = path.join(common, 'worktrees', name);
    const link = readText(path.join(record, 'gitdir'))?.trim();
    return link ? path.resolve(record, link) : [];
  });
  const checkouts = [common, ...linked].filter((git) => path.basename(git) === '.git').map(path.dirname);
  return [common, ...checkouts].filter((one) => !isWithin(project, one) && !isWithin(one, process.env.HOME ?? '/'));
}
