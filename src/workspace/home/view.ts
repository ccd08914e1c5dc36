import path from 'node:path';
import { AGENT_NAMES } from '../../core/agent.ts';
import type { Contract } from '../../core/contract.ts';
import { isWithin, lstat, outermost, real } from '../../system/files.ts';
import type { Env } from '../../system/process.ts';
import { cachesOf } from '../../system/sandbox/caches.ts';
import type { Confinement } from '../../system/sandbox/confinement.ts';
import { entriesOf, isFolder } from '../../system/sandbox/mounts.ts';
import { agentFolders, loginsIn } from './agent-folders.ts';
import { credentialFiles, isSecret, secretsIn, secretsOfEnvironments } from './credentials.ts';
import { homeOf, pathOf, privateFolders, smallText, xdg } from './folders.ts';
import { Neighbours, type References } from './neighbours.ts';
import { type Cleaned, cleanSettings } from './stand-ins.ts';
import { Tools } from './tools.ts';

export type Rules = Required<Pick<Confinement, 'hidden' | 'readOnly' | 'layered' | 'standIns'>> & { env?: Env };

export interface Place {
  project: string;
  carry: Pick<Contract['carry'], 'home' | 'variables'>;
  /** Nothing in these is shown. */
  unseen: string[];
  /** The repository's other checkouts. A tool's folder in one may be shown. */
  checkouts: string[];
  /** A folder of its own, for the settings that it has cleaned. */
  folder: string;
  remounts: boolean;
}

const TOOL_DEPTH = 1;
const PROJECT_DEPTH = 3;

/** What the commands of a run see of the user's own folders. It is worked out once. */
export class HomeView {
  /** As the loop names them. */
  readonly carried: string[];
  private readonly env: Env = process.env;
  /** Hidden, but for what is needed of them. */
  private readonly closed: string[];
  private readonly logins: string[];
  private readonly tools: Tools;
  private readonly neighbours: Neighbours;
  private readonly read = new Set<string>();
  private readonly secrets = new Map<string, string[]>();
  private readonly settings: Cleaned;
  /** The words of the loop and its scripts. A program that they name is needed, whatever it holds. */
  private named = new Set<string>();
  private common?: Rules;

  constructor(private readonly place: Place) {
    const { env } = this;
    const { project, carry, checkouts } = place;
    this.carried = [
      ...carry.home.map((name) => path.join(homeOf(env), name)),
      // Such as a socket's address, or a file of credentials.
      ...carry.variables.flatMap(
        (name) => env[name]?.match(/(?<=^|:(?!\/\/)|^unix:\/\/|^unix:path=)\/(?!\/)[^:,]+/g) ?? [],
      ),
    ];
    this.logins = credentialFiles(env);
    this.closed = [...privateFolders(env), ...checkouts, ...this.logins].flatMap((one) => real(one) ?? []);
    this.tools = new Tools(env, this.closed).addInstalled();
    this.neighbours = new Neighbours(project, env, (file) => this.mayShow(file));
    this.settings = cleanSettings(env, place.folder, place.remounts, (file) => this.isCarried(file));
    const versions = entriesOf(path.join(env.PYENV_ROOT || path.join(homeOf(env), '.pyenv'), 'versions'));
    this.addInstalled([...this.tools.found, ...versions, env.VIRTUAL_ENV ?? []].flat());
    for (const word of smallText(path.join(project, '.mcp.json')).match(/(?<=")~?\/[^"]+/g) ?? [])
      this.tools.addProgram(pathOf(word, project, env));
  }

  /** The project's files, and what its code names. */
  addProject(references: References): void {
    this.neighbours.addProject(references);
    this.common = undefined;
  }

  /** The loop's own commands. A maker must be able to run them too. */
  addCommands(commands: string[], cwd: string, loop: string): void {
    const texts = [loop, ...AGENT_NAMES, ...commands.map((command) => this.tools.addUsedBy(command, cwd))];
    this.named = new Set(texts.join('\n').match(/[\w.+-]+/g));
    this.addInstalled([...this.tools.found]);
  }

  /** Folders of installed packages, which may lead to more. */
  addInstalled(folders: string[]): void {
    for (const folder of folders.filter((one) => !this.read.has(one))) {
      this.read.add(folder);
      this.neighbours.addInstalled(folder);
      if (isWithin(this.place.project, folder))
        for (const file of entriesOf(`${folder}/bin`)) this.tools.addProgram(file);
      this.common = undefined;
    }
  }

  /** For a command that a maker's code may run in. It may start its `programs` too. */
  rules(programs: string[]): Rules {
    this.common ??= this.shared();
    const own = new Tools(this.env, this.closed);
    for (const program of programs) own.addProgram(program);
    const { shown, hidden } = this.withoutSecrets([...own.found], TOOL_DEPTH);
    const { readOnly, layered } = this.common;
    return {
      ...this.common,
      hidden: [...this.common.hidden, ...hidden.filter((file) => !this.isCarried(file))],
      readOnly: [...readOnly, ...shown],
      layered: [...layered, ...shown],
    };
  }

  /** For a command that runs nothing of a maker's, and needs the user's credentials. An agent's login is still lent. */
  open(): Rules {
    const agents = agentFolders(this.env).filter(({ logins, of }) => logins && of !== 'aws');
    const shown = this.inSharedCaches(['/']);
    return { hidden: agents.map((folder) => folder.path), readOnly: shown, layered: shown, standIns: [] };
  }

  isCarried(file: string): boolean {
    return this.carried.some((one) => isWithin(one, file) || isWithin(real(one) ?? one, file));
  }

  private shared(): Rules {
    const { env, settings } = this;
    const scripts = this.unnamedWithKeys();
    const programs = [...this.tools.found].filter((file) => !scripts.includes(real(file) ?? file));
    const tools = this.withoutSecrets(programs, TOOL_DEPTH);
    const neighbours = this.withoutSecrets([...this.neighbours.found], PROJECT_DEPTH);
    const caches = cachesOf(env).flatMap((cache) => (cache.kind === 'shared' ? [] : cache.path));
    // A dotfile or a login may be a link that leads out of the home folder.
    const secrets = [...entriesOf(homeOf(env)).filter(isSecret), ...agentFolders(env).flatMap(loginsIn)];
    const linked = secrets.filter((file) => lstat(file)?.isSymbolicLink());
    const hidden = [...this.closed, ...this.logins, ...linked, ...scripts, ...tools.hidden, ...neighbours.hidden];
    // A refresh of a login that is merely shown would be lost, so an agent's is always lent.
    const lent = agentFolders(env).filter(({ logins }) => logins);
    const isLent = (file: string): boolean =>
      lent.some(
        (one) => file === one.path || (path.dirname(file) === one.path && one.logins?.test(path.basename(file))),
      );
    const carried = [...this.carried.filter((file) => !isLent(file)), ...this.inSharedCaches(this.carried)];
    const shown = [...tools.shown, ...neighbours.shown, ...carried];
    return {
      hidden: [...new Set(hidden)].filter((file) => !this.isCarried(file)).concat(lent.map(({ path }) => path)),
      readOnly: [...shown, ...caches, ...settings.readOnly],
      layered: [...shown, this.place.folder],
      standIns: settings.standIns,
      env: settings.env,
    };
  }

  private unnamedWithKeys(): string[] {
    const all = [...this.tools.withKeys];
    const needed = all.filter((file) => this.named.has(path.basename(file))).map(real);
    return all.flatMap((file) => real(file) ?? []).filter((file) => !needed.includes(file));
  }

  /** The sandbox shows only the caches in a shared folder, so the rest of one that is to be seen must be named. */
  private inSharedCaches(outers: string[]): string[] {
    const shared = cachesOf(this.env).filter(({ kind }) => kind === 'shared');
    return shared.flatMap((cache) => (outers.some((one) => isWithin(one, cache.path)) ? entriesOf(cache.path) : []));
  }

  private withoutSecrets(found: string[], depth: number): { shown: string[]; hidden: string[] } {
    const { project, unseen } = this.place;
    const isOpen = (file: string): boolean => ![project, ...unseen].some((one) => isWithin(one, real(file) ?? file));
    // What lies in a shown folder needs no rule of its own, unless it leads out of it or a hidden one lies between.
    const outer = outermost(found.filter(isFolder).flatMap((one) => real(one) ?? []));
    const isCovered = (file: string): boolean =>
      outer.some(
        (one) =>
          one !== file &&
          isWithin(one, file) &&
          isWithin(one, real(file) ?? file) &&
          !this.closed.some((closed) => isWithin(one, closed)),
      );
    const shown = found.filter((file) => !isCovered(file) && isOpen(file));
    const inside = (folder: string): string[] => {
      const key = `${depth} ${folder}`;
      // A program on PATH may lie in another project of the user's.
      const levels = lstat(path.join(folder, '.git')) ? PROJECT_DEPTH : depth;
      if (!this.secrets.has(key))
        this.secrets.set(key, [...secretsIn(folder, levels), ...secretsOfEnvironments(folder)]);
      return this.secrets.get(key) ?? [];
    };
    return { shown, hidden: shown.flatMap(inside) };
  }

  private mayShow(file: string): boolean {
    const isIn = (folders: string[]): boolean => folders.some((one) => isWithin(real(one) ?? one, file));
    if (!this.closed.some((folder) => isWithin(folder, file)) || this.closed.includes(file)) return false;
    return !isIn([...this.logins, ...this.place.checkouts, xdg(this.env, 'XDG_CONFIG_HOME')]) && !isSecret(file);
  }
}
