import path from 'node:path';
import { type Profile, profileOf } from '../agents/agents.ts';
import { hostsOf } from '../agents/hosts.ts';
import type { OnActivity } from '../core/activity.ts';
import type { Agent } from '../core/agent.ts';
import type { Baseline, Event } from '../core/events.ts';
import { attemptAt, isFinal, type State } from '../core/state.ts';
import { Evidence } from '../storage/evidence.ts';
import type { Project } from '../storage/home.ts';
import { runFolder, topRun } from '../storage/runs.ts';
import { PawlError } from '../system/errors.ts';
import type { Env } from '../system/process.ts';
import type { Allowlist, Sandbox } from '../system/sandbox/confinement.ts';
import { ANY_HOST } from '../system/sandbox/hosts.ts';
import { type Scrub, scrubber } from '../system/secrets/places.ts';
import type { Site } from '../system/site.ts';
import type { Access } from '../workspace/access.ts';
import { areaOf, storeOf } from '../workspace/area.ts';
import { EditFilter } from '../workspace/candidate.ts';
import { Copies, type Role } from '../workspace/copies.ts';
import type { Supply } from '../workspace/dependencies.ts';
import { emptyFoldersIn } from '../workspace/empty-folders.ts';
import { digestHidden } from '../workspace/hidden.ts';
import type { StoredHistory } from '../workspace/history/history.ts';
import { historyIn } from '../workspace/history/stored.ts';
import { IgnoreRules } from '../workspace/ignore.ts';
import { Slot } from '../workspace/slot.ts';
import type { Store } from '../workspace/store.ts';
import { Dependencies } from './observe/dependencies.ts';
import type { Asker } from './start/confining.ts';
import { keysRead, ownEnv, savedKeys } from './turn/keys.ts';

/** A command could ask for new names without end. */
const MAX_REFUSED = 100;

export interface Hooks extends Asker {
  signal: AbortSignal;
  /** One line on what is happening now. It is shown, never stored. */
  onActivity: OnActivity;
  /** A command asked for a host that the loop does not list. */
  onRefused?(host: string): void;
  /** What an earlier run found may stand for the baseline. */
  remembers?: boolean;
}

/** Records an event. One that comes twice under the same `id` is recorded once. */
export type Emit = (event: Event, id?: string) => void;

/** What the steps of one run work with. */
export class Context {
  readonly hooks: Hooks;
  /** The run's own folder. */
  readonly folder: string;
  /** Takes known keys out of whatever is stored, shown or sent to an agent. */
  readonly scrub: Scrub;
  readonly store: Store;
  readonly evidence: Evidence;
  readonly editFilter: EditFilter;
  readonly rules: IgnoreRules;
  readonly slot: Slot;
  readonly copies: Copies;
  /** The copies for actions, around which no sandbox stands. */
  readonly outside: Copies;
  readonly dependencies: Dependencies;
  /** The holdouts' files, which one copy alone gets. */
  readonly hidden: Supply[];
  /** Read once, since they follow the agents' settings, which a maker outside a sandbox could change. */
  private readonly profiles = new Map<string, Profile>();
  private readonly keys: Env;
  private readonly hosts?: string[];
  private readonly refused: Set<string>;

  constructor(
    readonly project: Project,
    state: State,
    hooks: Hooks,
    readonly sandbox: Sandbox | undefined,
    lane?: number,
  ) {
    const { run, contract, baseline } = state;
    const store = storeOf(project, state);
    this.hosts = contract.hosts;
    this.refused = new Set(state.refusedHosts);
    this.folder = runFolder(project, run);
    this.keys = savedKeys(runFolder(project, topRun(run)));
    this.scrub = scrubber(project.root, contract, [process.env, ...keysRead(contract, this.keys)]);
    this.hooks = { ...hooks };
    this.listen(hooks);
    this.store = store;
    this.evidence = new Evidence(this.folder, this.scrub);
    this.hidden = hiddenSupplies(project, state);
    const rules = new IgnoreRules().add(this.evidence.get(baseline.ignore));
    this.rules = rules;
    this.editFilter = new EditFilter(store, baseline.snapshot, rules, contract.scope, baseline.hidden?.paths);
    this.slot = Slot.take(areaOf(project.folder, baseline.hidden), run, lane);
    const { root, home, originals = [] } = project;
    const unseen = [home, ...originals];
    const layout = { dir: this.slot.dir, project: root, unseen, contract, baseline: baseline.snapshot, store, rules };
    const top = runFolder(project, topRun(run));
    const surroundings = { history: historyOf(top, baseline), emptyFolders: emptyFoldersIn(top) };
    this.copies = new Copies({
      ...layout,
      ...surroundings,
      sandbox,
      allowlistFor: (access) => this.allowlistFor(access),
    });
    this.outside = new Copies({ ...layout, ...surroundings });
    this.dependencies = new Dependencies(state, this);
  }

  /** The steps from here on are stopped by, and tell of themselves to, these. */
  listen({ signal, onActivity, onRefused }: Hooks): void {
    const scrubbed: OnActivity = (text, underway) => onActivity(this.scrub(text), underway);
    Object.assign(this.hooks, { signal, onRefused, onActivity: scrubbed });
  }

  /** Where an agent runs. Token-like variables are withheld from commands, but an agent keeps its own login. */
  placeOf(agent: Agent, copy: Role): { site: Site; env: Env } {
    const own = ownEnv(agent, this.keys);
    const all = { ...process.env, ...own };
    const name = JSON.stringify(agent);
    const profile = this.profiles.get(name) ?? profileOf(agent, all);
    this.profiles.set(name, profile);
    const login = Object.entries(process.env).filter(([variable]) => profile.variables?.test(variable));
    const hosts = this.hosts && [...this.hosts, ...hostsOf(agent, all)];
    const site = this.copies.site(copy, { network: true, hosts, homes: profile.homes(all) });
    return { site, env: { ...Object.fromEntries(login), ...own } };
  }

  private allowlistFor({ hosts = this.hosts }: Access): Allowlist | undefined {
    const onRefused = (host: string): void => {
      if (this.refused.has(host) || this.refused.size >= MAX_REFUSED) return;
      this.refused.add(host);
      this.hooks.onRefused?.(host);
    };
    return hosts && !hosts.includes(ANY_HOST) ? { hosts, onRefused } : undefined;
  }

  /** With the state, it also gives up a workspace whose attempt was recorded just before a kill. */
  close(state?: State): void {
    if (state && (isFinal(state) || attemptAt(state, this.slot.claimed() ?? 0))) this.slot.unclaim();
    this.copies.close();
    this.slot.release();
  }
}

export function hiddenFolder(project: Project, run: string): string {
  return path.join(runFolder(project, topRun(run)), 'holdouts');
}

function historyOf(folder: string, { history }: Baseline): StoredHistory | undefined {
  return history ? historyIn(folder, () => new Evidence(folder).get(history)) : undefined;
}

function hiddenSupplies(project: Project, { run, baseline: { hidden } }: State): Supply[] {
  const root = hiddenFolder(project, run);
  // A worker gets them sealed, and only for the steps that judge by them.
  if (hidden?.contents && digestHidden(root).contents !== hidden.contents) {
    throw new PawlError(`The holdouts in ${root} were altered, so this run cannot be trusted.`, 'Start a new run.');
  }
  return (hidden?.paths ?? []).map((file) => ({ path: file, root, watched: true }));
}
