import fs from 'node:fs';
import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { PawlError } from '../system/errors.ts';
import { emptyFolder, isNearlyFull, isWithin, list, parents, remove } from '../system/files.ts';
import type { Allowlist, Confinement } from '../system/sandbox/confinement.ts';
import { forgetStrayCaches } from '../system/sandbox/home.ts';
import { holdsForeign, layerable } from '../system/sandbox/mounts.ts';
import type { Site } from '../system/site.ts';
import { type Access, keepsCredentials } from './access.ts';
import type { Capture } from './candidate.ts';
import { Copy } from './copy.ts';
import { hasRoom, provide, type Supply } from './dependencies.ts';
import { editableRoots } from './editable.ts';
import { makeFolders } from './empty-folders.ts';
import { environment, unattended } from './environment.ts';
import type { StoredHistory } from './history/history.ts';
import { type Staging, stagingFor } from './history/staging.ts';
import type { References } from './home/neighbours.ts';
import { exactly, type IgnoreRules } from './ignore.ts';
import { ignoredWork } from './ignored-work.ts';
import { importRoots } from './python.ts';
import { Runner, type Setting } from './runner.ts';
import { clearWayTo, linkSibling } from './siblings.ts';
import { signingSettings, withoutSigning } from './signing.ts';
import { referencesOf, type Siblings, siblingsOf } from './surroundings.ts';
import { Survey } from './survey.ts';

const NAMED_IGNORED = 10;

/** Each use has a copy of its own. `trial` and `confirm` judge, and `action` and `candidate` serve the actions. */
export type Role =
  | 'maker'
  | 'trial'
  | 'confirm'
  | 'holdout'
  | 'setup'
  | 'checker'
  | `${'council' | 'probe'}-${number}`
  | 'action'
  | 'candidate';

/** The copies in which checks run. */
const MEASURES = /^(trial|confirm|holdout|probe-)/;

export interface Layout extends Setting {
  rules: IgnoreRules;
  history?: StoredHistory;
  emptyFolders?: string[];
  /** The hosts that a command with this access may reach, where the loop limits them. */
  allowlistFor?(access: Access): Allowlist | undefined;
}

/** A run's copies of the project. */
export class Copies {
  private readonly layers = new Map<Role, Confinement['layers']>();
  private readonly runner: Runner;
  /** The snapshot that each copy was last prepared at. */
  private readonly held = new Map<Role, Snapshot>();
  private readonly all = new Map<Role, Copy>();
  private readonly closing = new AbortController();
  private shell?: { importRoots: string[]; signing: string[] };
  private references?: Promise<References>;
  private siblings?: Siblings;
  private staging?: Promise<Staging>;

  constructor(private readonly layout: Layout) {
    this.runner = new Runner(layout);
  }

  /** The folder has the project's own name, which some tools read. */
  copy(role: Role): Copy {
    const { dir, project, store, emptyFolders } = this.layout;
    const index = path.join(dir, `${role}.index`);
    const copy =
      this.all.get(role) ?? new Copy(store, path.join(dir, role, path.basename(project)), index, emptyFolders);
    this.all.set(role, copy);
    return copy;
  }

  /** Makes a copy hold exactly a snapshot and its supplies, ready for commands. */
  async prepare(role: Role, snapshot: Snapshot, supplies: Supply[], branches = {}): Promise<Site> {
    const { dir, project, contract, rules } = this.layout;
    const copy = this.copy(role);
    const paths = supplies.map((supply) => supply.path);
    this.held.delete(role);

    const isProject = this.isProject(role, snapshot);
    const history = isProject ? this.layout.history : undefined;
    const installed = supplies.flatMap(({ root, path: file }) => (root === project ? path.join(root, file) : []));
    this.references ??= referencesOf(this.layout);
    const [staging] = await Promise.all([
      history && MEASURES.test(role) && snapshot !== history.committed ? this.stagingOn(history) : undefined,
      copy.moveTo(snapshot, paths),
      this.runner.learn(this.references, installed),
      this.references,
      this.learnShell(),
    ]);
    this.held.set(role, snapshot);
    const exclude = `${rules.text}${paths.map(exactly).join('\n')}\n`;
    await copy.giveGit({ snapshot, branches, exclude, history, staging });
    fs.mkdirSync(path.join(copy.dir, contract.dir), { recursive: true });
    if (isProject) makeFolders(copy.dir, this.layout.emptyFolders ?? []);
    emptyFolder(path.join(dir, `${role}.scratch`));

    const needsSiblings = isProject && !this.layout.sandbox?.remounts;
    if (needsSiblings) this.siblings ??= siblingsOf(this.layout, await this.references, installed);
    await this.supply(role, supplies, needsSiblings ? this.siblings : undefined);
    return this.site(role, { network: true });
  }

  private async supply(role: Role, supplies: Supply[], siblings?: Siblings): Promise<void> {
    const { dir, project, rules, sandbox } = this.layout;
    const copy = this.copy(role);
    // What `setup` makes must be real files, since the other copies get it.
    const isUnmounted = sandbox?.overlays && role !== 'setup' ? layerable() : () => false;
    const canLayer = ({ root, path: file, watched }: Supply): boolean => {
      const source = fs.realpathSync(path.join(root, file));
      return !watched && isUnmounted(source) && fs.statSync(source).isDirectory() && !holdsForeign(source);
    };
    const placed = supplies.filter((supply) => hasRoom(copy.dir, supply.path));
    const beside = siblings?.copied.filter((supply) => fs.existsSync(path.join(project, supply.path))) ?? [];
    const copied = [...placed.filter((supply) => !canLayer(supply)), ...beside];
    // A sandbox promises that no command reaches another copy, even for a moment. Tests write into what is carried.
    const isShared = ({ root, path: file, watched }: Supply): boolean =>
      !sandbox &&
      role !== 'setup' &&
      !watched &&
      (isWithin('..', file) || rules.exclusion(root, file, true) === 'dependency');
    const sharing = { folder: path.join(dir, 'shared'), isShared };
    for (const file of [...beside.map((one) => one.path), ...(siblings?.linked ?? [])]) clearWayTo(copy.dir, file);
    await provide(copy.dir, copied, path.join(dir, `${role}.supplies`), !sandbox?.remounts, sharing);
    for (const file of siblings?.linked ?? []) linkSibling(project, copy.dir, file);

    // What an earlier run left in the caches may no longer fit the user's, which lie beneath.
    remove(path.join(dir, `${role}.sandbox`, this.layers.has(role) ? 'layers' : ''));
    if (role !== 'setup') forgetStrayCaches(path.join(dir, `${role}.sandbox`));
    const layerOf = ({ root, path: file }: Supply) => ({ source: fs.realpathSync(path.join(root, file)), path: file });
    this.layers.set(role, placed.filter(canLayer).map(layerOf));
  }

  private async learnShell(): Promise<void> {
    if (this.shell) return;
    const { project, store, baseline, sandbox } = this.layout;
    const [usual, signing] = await Promise.all([importRoots(store, baseline), signingSettings(sandbox !== undefined)]);
    const editable = editableRoots(project, sandbox?.remounts === true);
    // At the project's own path, whatever led the user's tests to the root leads to the copy.
    const needed = usual.filter((one) => one !== '.' || !sandbox?.remounts);
    this.shell = { importRoots: [...new Set([...needed, ...editable])], signing };
  }

  /** A council is to learn nothing of the project, and an audit tries its probes without it too. */
  private isProject(role: Role, snapshot?: Snapshot): boolean {
    return !role.startsWith('council') && (!role.startsWith('probe') || snapshot === this.layout.baseline);
  }

  private stagingOn(history: StoredHistory): Promise<Staging> {
    this.staging ??= stagingFor(this.layout, history);
    return this.staging;
  }

  /** Starts to write out a copy that is missing, beside other work. */
  makeAhead(role: Role, snapshot: Snapshot): void {
    const copy = this.copy(role);
    copy.makeAhead(snapshot, this.closing.signal);
    if (!this.layout.sandbox) copy.forget();
  }

  /**
   * Gets the copies that judge ready while the maker works. `confirm` is made only when a gain needs it, which many runs
   * never have. Only a sandbox keeps the maker out of them, so that what is found now still holds after the turn.
   */
  cleanAhead(start: Snapshot): void {
    const { sandbox } = this.layout;
    this.makeAhead('trial', start);
    if (!sandbox) return;
    for (const role of ['trial', 'confirm'] as const) {
      // Without a namespace of its own, a command may have left a process behind.
      if (!sandbox.remounts) this.copy(role).forget();
      this.copy(role).cleanAhead(this.closing.signal);
    }
  }

  /** Ends the work that was started ahead, since another run may take the slot. */
  close(): void {
    this.closing.abort();
  }

  /** Outside a sandbox a command reaches every copy. What it does to the workspace, the next capture finds. */
  private forgetScans(role: Role): void {
    for (const [other, copy] of this.all) {
      if (other === role || (!this.layout.sandbox && other !== 'maker')) copy.forget();
    }
  }

  /** A prepared copy, as a place for commands. */
  site(role: Role, access: Access): Site {
    const { project, contract, store, sandbox } = this.layout;
    const { dir } = this.copy(role);
    const root = sandbox?.remounts ? project : dir;
    const scratch = path.join(this.layout.dir, `${role}.scratch`);
    const isPristine = role !== 'maker' && this.held.get(role) === this.layout.baseline;
    // An action runs from the baseline.
    const isTrusted = access.live === true && (role === 'action' || (keepsCredentials(contract) && isPristine));
    const carried = isTrusted ? 'all' : contract.carry.variables;
    const { importRoots = [], signing = [] } = this.shell ?? {};
    const own = environment({ project, dir, root, importRoots }, carried);
    const env = {
      ...(MEASURES.test(role) && unattended(own)),
      ...(isTrusted ? own : withoutSigning(own, signing)),
      PAWL_ITEM: contract.item?.json,
    };
    const history = this.isProject(role, this.held.get(role)) ? this.layout.history : undefined;
    const confinement = {
      dir,
      project,
      cwd: contract.dir,
      env,
      hidden: [],
      writable: [scratch],
      readOnly: [path.join(store.dir, 'objects'), history?.objects ?? []].flat(),
      layers: this.layers.get(role) ?? [],
      state: path.join(this.layout.dir, `${role}.sandbox`),
      inherited:
        (contract.setup || this.layers.has('setup')) && role !== 'setup'
          ? path.join(this.layout.dir, 'setup.sandbox')
          : undefined,
      network: access.network,
      allowlist: sandbox && this.layout.allowlistFor?.(access),
      sockets: isTrusted,
    };
    const place = { access, isTrusted, isHoldout: role === 'holdout', scratch, confinement };
    const run: Site['run'] = async (job) => {
      this.forgetScans(role);
      const running = this.runner.run({ ...job, opensStreams: !access.homes?.length }, place);
      const exit = await running.finally(() => this.forgetScans(role));
      // A failure for lack of room is no verdict on anyone's work. A PawlError would pass for a fault of the loop.
      if (exit.code !== 0 && isNearlyFull(this.layout.dir)) throw new Error('ENOSPC: no room for the command');
      return exit;
    };
    return { dir, root, cwd: contract.dir, scratch, env, run, isConfined: sandbox !== undefined };
  }

  /** The snapshot's own files that commands have written to or removed since the copy was prepared. */
  async disturbed(role: Role): Promise<string[]> {
    const { touched, deleted } = await this.copy(role).scan();
    return [...touched, ...deleted];
  }

  /** Takes a snapshot of the workspace, which was last prepared at `start`. `isInUse`: its maker still works. */
  async capture(start: Snapshot, supplies: Supply[], isInUse = false): Promise<Capture> {
    const { store, rules, project } = this.layout;
    const copy = this.copy('maker');
    const paths = supplies.map((supply) => supply.path);
    const dirt = copy.exists() ? await copy.scan() : undefined;
    if (isInUse) copy.forget();
    const isBare = list(copy.dir).every((name) => name.startsWith('.') || paths.some((file) => isWithin(name, file)));
    if (!dirt || (isBare && dirt.deleted.length > 1 && dirt.deleted.some((file) => !file.startsWith('.')))) {
      throw new PawlError('The maker wiped its workspace.', 'The next attempt gets a new one.');
    }

    const survey = new Survey(copy.dir, paths, rules).track(dirt.touched);
    // A deleted file may have become a folder. One whose folder became a link must not be read through it.
    const added = new Set(dirt.added);
    const replaced = dirt.deleted.filter((file) => ![...parents(file), file].some((above) => added.has(above)));
    for (const file of [...dirt.touched, ...replaced, ...dirt.added]) await survey.visit(file);
    const files = [...survey.files, ...ignoredWork(copy.dir, survey.excluded.ignored, project)];
    const dir = path.join(fs.realpathSync(path.dirname(copy.dir)), path.basename(copy.dir));
    const raw = await store.write(start, [
      ...dirt.deleted.map((file) => ({ path: file, blob: undefined })),
      ...files.map((file) => ({ path: file, file: path.join(dir, file), isInUse })),
    ]);
    return { raw, ignored: survey.excluded.ignored.slice(0, NAMED_IGNORED), links: survey.links };
  }
}
