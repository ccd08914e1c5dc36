import path from 'node:path';
import type { Contract } from '../core/contract.ts';
import { agentsNamedIn } from '../core/named-agents.ts';
import { PawlError } from '../system/errors.ts';
import { isWithin, list, readText, real } from '../system/files.ts';
import type { Env } from '../system/process.ts';
import { type AgentFolder, agentFolders, unknownFolders } from './home/agent-folders.ts';
import { credentialFiles } from './home/credentials.ts';
import { privateFolders } from './home/folders.ts';
import { textsBehind } from './home/scripts.ts';
import { commonFolder, linkedFolder } from './worktree.ts';

/** What a command may reach beyond its copy. */
export interface Access {
  network: boolean;
  /** An agent's own hosts, which it may reach whatever the loop lists. */
  hosts?: string[];
  /** It reads the outside world. Where nothing of a maker's can run in it, it gets the user's credentials and sockets. */
  live?: boolean;
  /** For an agent: the folders that hold its login. None are known for a command, which may wrap any agent. */
  homes?: string[];
}

/** Whether the loop's live checks get the user's credentials: it has no maker, or one that may edit nothing. */
export function keepsCredentials({ mode, scope }: Pick<Contract, 'mode' | 'scope'>): boolean {
  return mode === 'ops' || (scope.protect.includes('**') && scope.release.length === 0);
}

interface Command {
  argv: string[];
  /** Where it starts, in the user's own project. */
  cwd: string;
  /** Its environment, without what leads into its scratch folder. */
  env: Env;
  /** It is the user's own, as an agent's command is, so it may borrow the login of an agent that it names. */
  mayWrap: boolean;
  carried: string[];
}

/** The agents' folders that a command borrows: its own, those of the agents that it wraps, and those that are carried. */
export function foldersLent({ homes = [] }: Access, { argv, cwd, env, mayWrap, carried }: Command): AgentFolder[] {
  const all = agentFolders(env);
  const text = mayWrap ? textsBehind(argv.join(' '), cwd, env).join('\n') : '';
  const isCarried = ({ path: folder, logins }: AgentFolder): boolean =>
    carried.some(
      (one) => logins && (isWithin(one, folder) || (path.dirname(one) === folder && logins.test(path.basename(one)))),
    );
  const owners = [
    ...all.filter((folder) => homes.some((home) => path.resolve(home) === folder.path)).map(({ of }) => of),
    ...agentsNamedIn(text),
  ];
  const unknown = homes.filter((home) => !all.some((folder) => folder.path === path.resolve(home)));
  return [
    ...all.filter((folder) => owners.includes(folder.of) || isCarried(folder)),
    ...unknown.flatMap(unknownFolders),
  ];
}

/** Refuses an agent's `home` that holds more than one program's things. `state` is Pawl's own folder. */
export function checkHome(home: string, state: string, env: Env): void {
  if (agentFolders(env).some((folder) => folder.path === home)) return;
  const others = [...privateFolders(env), ...credentialFiles(env), state];
  if (!others.some((other) => isWithin(real(home) ?? home, real(other) ?? other))) return;
  throw new PawlError(
    `An agent's "home" is ${home}, which holds more than its own things.`,
    'Name the folder of its settings and login, such as  home: ~/.kimi  For anything else that it needs, use "carry".',
  );
}

/** The repository's history and its other worktrees, which are the real project too. */
export function otherCheckouts(project: string): string[] {
  const own = linkedFolder(project) ?? path.join(project, '.git');
  const common = commonFolder(own) ?? own;
  const linked = list(path.join(common, 'worktrees')).flatMap((name) => {
    const record = path.join(common, 'worktrees', name);
    const link = readText(path.join(record, 'gitdir'))?.trim();
    return link ? path.resolve(record, link) : [];
  });
  const checkouts = [common, ...linked].filter((git) => path.basename(git) === '.git').map(path.dirname);
  return [common, ...checkouts].filter((one) => !isWithin(project, one) && !isWithin(one, process.env.HOME ?? '/'));
}
