import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { asLoop, type State } from '../core/state.ts';
import { lossAgainst } from '../core/verdict/recheck.ts';
import { Context, type Emit, type Hooks, hiddenFolder } from '../run/context.ts';
import { observe } from '../run/observe/observer.ts';
import { perform } from '../run/perform.ts';
import { lackingUses } from '../run/turn/uses.ts';
import { Evidence } from '../storage/evidence.ts';
import type { Project } from '../storage/home.ts';
import { runFolder } from '../storage/runs.ts';
import { PawlError } from '../system/errors.ts';
import { isWithin, list, lstat, remove } from '../system/files.ts';
import type { Sandbox } from '../system/sandbox/confinement.ts';
import { Store } from '../workspace/store.ts';
import { unpackFiles } from './files.ts';
import type { JobInput, Reply } from './protocol.ts';

const KEPT_MS = 7 * 24 * 3_600_000;
/** The way to the server is the way to every payload's key. Variables that name a file stay, for the sandbox to hide it. */
const OF_THE_SERVER = /^TEMPORAL_(?!.*_(FILE|PATH)$)/;

/** A worker's folder. For each project it keeps a store and copies, and of a run nothing but the step at hand. */
export class WorkerFolder {
  /** Kept from one step of a run to the next, for what its copies know of themselves. */
  private last?: { run: string; context: Context };

  constructor(
    private readonly home: string,
    private readonly dir: string,
    private readonly sandbox: Sandbox | undefined,
  ) {
    for (const area of this.areas()) this.clear(area);
  }

  store(area: string): Store {
    for (const old of this.areas()) {
      if (old !== area && (lstat(this.folder(old))?.mtimeMs ?? 0) < Date.now() - KEPT_MS) remove(this.folder(old));
    }
    return new Store(this.folder(area), 'job');
  }

  /** The folder in which a step keeps its evidence and its meters. */
  runFolder(area: string, state: State): string {
    return runFolder(this.project(area, state), state.run);
  }

  /** Does a job, as if the run were on this machine. */
  async work(area: string, input: JobInput, hooks: Hooks, emit: Emit): Promise<Reply['answer']> {
    if (input.isSandboxed && !this.sandbox) {
      throw new PawlError("It has no sandbox, and the run's first worker had one.", 'Run pawl doctor there.');
    }
    const { job } = input;
    const originals = input.originals.filter((folder) => !isWithin(folder, os.homedir()));
    const project = { ...this.project(area, input.state), originals };
    const { hidden } = input.state.baseline;
    // The area's folder is this run's alone already, and its dependencies come from `setup`.
    const baseline = {
      ...input.state.baseline,
      dependencies: [],
      hidden: hidden && { ...hidden, names: '', contents: '' },
    };
    const state = { ...input.state, project: project.root, baseline };
    fs.mkdirSync(path.join(project.root, state.contract.dir), { recursive: true });
    unpackFiles(project.root, input.carried);
    unpackFiles(hiddenFolder(project, state.run), input.holdouts);
    const evidence = new Evidence(runFolder(project, state.run));
    for (const text of input.evidence) evidence.put(text);

    const own = process.env;
    const kept = Object.entries(own).filter(([name]) => !OF_THE_SERVER.test(name));
    process.env = { ...Object.fromEntries(kept), ...input.variables };
    try {
      const onRefused = (host: string): void => emit({ type: 'refused', host });
      const context = this.contextFor(project, state, { ...hooks, onRefused });
      if (job.kind === 'loss') return await observe(lossAgainst(job.snapshot, asLoop(state)), state, context);
      if (job.kind === 'uses') return await lackingUses(job.maker, state, context);
      await perform(job, state, context, emit);
      return undefined;
    } finally {
      process.env = own;
    }
  }

  /** Takes away what the next step has no business with: the holdouts above all. */
  clear(area: string): void {
    const slot = path.join(this.folder(area), 'slots', '1');
    for (const name of list(slot)) if (name === 'claim' || name.startsWith('holdout')) remove(path.join(slot, name));
    for (const name of ['runs', 'root', 'store.git/refs/runs']) remove(path.join(this.folder(area), name));
  }

  private contextFor(project: Project, state: State, hooks: Hooks): Context {
    const run = `${project.folder} ${state.run}`;
    if (this.last?.run !== run) {
      this.last?.context.close();
      this.last = undefined;
    }
    this.last ??= { run, context: new Context(project, state, hooks, this.sandbox) };
    this.last.context.listen(hooks);
    return this.last.context;
  }

  /** A stand-in for the project, which holds only the carried files. Some tools read its name. */
  private project(area: string, { project }: State): Project {
    const folder = this.folder(area);
    return { root: path.join(folder, 'root', path.basename(project)), home: this.home, folder };
  }

  private folder(area: string): string {
    return path.join(this.dir, 'projects', path.basename(area));
  }

  private areas(): string[] {
    return list(path.join(this.dir, 'projects'));
  }
}
