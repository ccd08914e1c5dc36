import fs from 'node:fs';
import path from 'node:path';
import { checkTimeout } from '../../core/budget.ts';
import type { Snapshot } from '../../core/events.ts';
import type { State } from '../../core/state.ts';
import { clip } from '../../core/words.ts';
import { topRun } from '../../storage/runs.ts';
import { readCache, writeCache } from '../../system/cache.ts';
import { PawlError } from '../../system/errors.ts';
import { list, outermost, remove, sha256 } from '../../system/files.ts';
import { shell } from '../../system/process.ts';
import type { Copies } from '../../workspace/copies.ts';
import type { Supply } from '../../workspace/dependencies.ts';
import { BUILT } from '../../workspace/hint.ts';
import { type IgnoreRules, isCache } from '../../workspace/ignore.ts';
import { installFor } from '../../workspace/install.ts';
import { isManifest } from '../../workspace/kinds.ts';
import type { Slot } from '../../workspace/slot.ts';
import type { Store } from '../../workspace/store.ts';
import { withNews } from './news.ts';

/** Ignored files that a tool writes from the history or a manifest, and from nothing that a maker edits. */
const SOURCELESS = /(^|\/)(_+version_*\.py|Cargo\.lock)$/;
const CODE = /\.([cm]?[jt]sx?|py|go|rs|c|h|cc|cpp|class|jar|css)$/;

/** It is named like a build's output, or is a folder of code. */
export function looksBuilt(root: string, ignored: string): boolean {
  return BUILT.test(ignored) || list(path.join(root, ignored)).some((file) => CODE.test(file));
}

export class SetupError extends PawlError {
  readonly lacks = 'setup';
}

/** What `setup` left beside a snapshot's own files. */
interface Left {
  snapshot: Snapshot;
  paths: string[];
  /** Those that look built from the source, and so fit no other snapshot. */
  products: string[];
}

interface Tools {
  rules: IgnoreRules;
  store: Store;
  copies: Copies;
  slot: Slot;
  sandbox?: { name: string };
  hooks: { signal: AbortSignal; onActivity(text: string): void };
}

/** Decides what a copy gets beside its snapshot: the project's dependencies and carried files, or what `setup` left. */
export class Dependencies {
  readonly given: Supply[];
  private made?: { key: string; left: Left; supplies: Supply[] };

  constructor(
    private readonly state: State,
    private readonly tools: Tools,
  ) {
    const { baseline, contract, project } = state;
    const generated = baseline.ignored.filter(
      (file) => SOURCELESS.test(file) && fs.existsSync(path.join(project, file)),
    );
    const paths = outermost([...baseline.dependencies, ...contract.carry.files, ...(contract.fleet ? [] : generated)]);
    this.given = paths.map((file) => ({ path: file, root: state.project }));
  }

  async suppliesFor(snapshot: Snapshot): Promise<Supply[]> {
    const { run, project, contract, baseline } = this.state;
    const lost = this.given.find((supply) => !fs.existsSync(path.join(project, supply.path)));
    if (lost) throw new PawlError(`This run needs ${lost.path}, and the project has none.`, 'Put it back, and go on.');

    const { store, copies, slot, sandbox } = this.tools;
    const manifests = (await store.diff(baseline.snapshot, snapshot)).filter((change) => isManifest(change.path));
    if (!contract.setup && manifests.length === 0) return this.given;
    const key = sha256(JSON.stringify([topRun(run), baseline.snapshot, contract.setup, manifests, sandbox?.name]));
    const fits = (left: Left): boolean => left.products.length === 0 || left.snapshot === snapshot;
    if (this.made?.key === key && fits(this.made.left)) return this.made.supplies;

    const setup = contract.setup ?? (await installFor(store, snapshot, manifests, baseline.dependencies, contract.dir));
    if (!setup) return this.given;

    const record = path.join(slot.dir, 'setup.json');
    let left = readCache<Left>(record, key);
    // An older release recorded the paths alone.
    while (!left?.products || !fits(left)) {
      remove(record);
      this.made = undefined;
      left = await this.runSetup(setup, left || manifests.length > 0 ? snapshot : baseline.snapshot);
      writeCache(record, left, key);
    }
    const { paths, products } = left;
    const root = copies.copy('setup').dir;
    // A layer would change under a copy when `setup` runs for the next snapshot.
    this.made = { key, left, supplies: paths.map((file) => ({ path: file, root, watched: products.includes(file) })) };
    return this.made.supplies;
  }

  private async runSetup(command: string, snapshot: Snapshot): Promise<Left> {
    const { copies, hooks, rules } = this.tools;
    const site = await copies.prepare('setup', snapshot, this.given);
    const job = { argv: shell(command), timeoutMs: checkTimeout(this.state), signal: hooks.signal };
    const exit = await withNews(`setup: ${command}`, hooks.onActivity, (onChunk) => site.run({ ...job, onChunk }));
    hooks.signal.throwIfAborted();
    if (exit.code !== 0 || exit.cut) {
      const how = exit.cut ? 'did not end' : `exited with ${exit.code}`;
      throw new SetupError(
        `The setup command ${how}: ${clip(exit.output.slice(-600), 600)}`,
        `See that it works in a fresh clone: ${clip(command, 200)}`,
      );
    }
    const { added } = await copies.copy('setup').scan();
    const paths = added.filter((file) => fs.existsSync(path.join(site.dir, file)) && !isCache(site.dir, file));
    const isOwn = (file: string): boolean =>
      !this.given.some((supply) => supply.path === file) && rules.exclusion(site.dir, file, true) !== 'dependency';
    const isProduct = (file: string): boolean => isOwn(file) && (CODE.test(file) || looksBuilt(site.dir, file));
    const products = paths.filter(isProduct);
    // An install that builds too must not give a candidate what the baseline's copies lacked.
    if (!this.state.contract.setup)
      return { snapshot, paths: paths.filter((file) => !products.includes(file)), products: [] };
    return { snapshot, paths, products };
  }
}
