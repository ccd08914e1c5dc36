import fs from 'node:fs';
import path from 'node:path';
import { checkTimeout } from '../../core/budget.ts';
import type { Snapshot } from '../../core/events.ts';
import type { State } from '../../core/state.ts';
import { clip } from '../../core/words.ts';
import { topRun } from '../../storage/runs.ts';
import { readCache, writeCache } from '../../system/cache.ts';
import { PawlError } from '../../system/errors.ts';
import { outermost, remove, sha256 } from '../../system/files.ts';
import { shell } from '../../system/process.ts';
import type { Copies } from '../../workspace/copies.ts';
import type { Supply } from '../../workspace/dependencies.ts';
import { isCache } from '../../workspace/ignore.ts';
import { installFor } from '../../workspace/install.ts';
import { isManifest } from '../../workspace/kinds.ts';
import type { Slot } from '../../workspace/slot.ts';
import type { Store } from '../../workspace/store.ts';

export class SetupError extends PawlError {
  readonly lacks = 'setup';
}

interface Tools {
  store: Store;
  copies: Copies;
  slot: Slot;
  sandbox?: { name: string };
  hooks: { signal: AbortSignal; onActivity(text: string): void };
}

/** Decides what a copy gets beside its snapshot: the project's dependencies and carried files, or what `setup` left. */
export class Dependencies {
  private readonly given: Supply[];
  private made?: { key: string; supplies: Supply[] };

  constructor(
    private readonly state: State,
    private readonly tools: Tools,
  ) {
    const paths = outermost([...state.baseline.dependencies, ...state.contract.carry.files]);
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
    if (this.made?.key === key) return this.made.supplies;

    const setup = contract.setup ?? (await installFor(store, snapshot, manifests, baseline.dependencies, contract.dir));
    if (!setup) return this.given;

    const record = path.join(slot.dir, 'setup.json');
    let paths = readCache<string[]>(record, key);
    if (!paths) {
      remove(record);
      this.made = undefined;
      paths = await this.runSetup(setup, manifests.length > 0 ? snapshot : baseline.snapshot);
      writeCache(record, paths, key);
    }
    this.made = { key, supplies: paths.map((file) => ({ path: file, root: copies.copy('setup').dir })) };
    return this.made.supplies;
  }

  /** Returns the paths that `setup` left beside the snapshot's own. */
  private async runSetup(command: string, snapshot: Snapshot): Promise<string[]> {
    const { copies, hooks } = this.tools;
    hooks.onActivity(`setup: ${command}`);
    const site = await copies.prepare('setup', snapshot, this.given);
    const exit = await site.run({ argv: shell(command), timeoutMs: checkTimeout(this.state), signal: hooks.signal });
    hooks.signal.throwIfAborted();
    if (exit.code !== 0 || exit.cut) {
      const how = exit.cut ? 'did not end' : `exited with ${exit.code}`;
      throw new SetupError(
        `The setup command ${how}: ${clip(exit.output.slice(-600), 600)}`,
        `See that it works in a fresh clone: ${clip(command, 200)}`,
      );
    }
    const { added } = await copies.copy('setup').scan();
    return added.filter((file) => fs.existsSync(path.join(site.dir, file)) && !isCache(site.dir, file));
  }
}
