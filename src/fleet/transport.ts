import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { isFinal, type State } from '../core/state.ts';
import { clip } from '../core/words.ts';
import type { Project } from '../storage/home.ts';
import { topRun } from '../storage/runs.ts';
import { scannerOf } from '../storage/secrets.ts';
import { messageOf, PawlError } from '../system/errors.ts';
import { isEnvFile } from '../system/secrets/places.ts';
import { areaOf } from '../workspace/area.ts';
import { leaksIn } from '../workspace/leaks.ts';
import type { Store } from '../workspace/store.ts';
import { snapshotsFor } from './input.ts';
import { lastBase, type Ticket, unwrap, wrap } from './payload.ts';
import { type JobInput, type Order, RESULTS, type Reply, snapshotsIn } from './protocol.ts';
import { NotThere, type Remote } from './remote.ts';

const TIDY_MS = 30_000;

/** A result that is not what its worker said. Nothing of it is recorded. */
export class Refused extends PawlError {}

/** The driver's side of the remote: payloads out, payloads in, and what is left there. */
export class Transport {
  /** Refs whose job is over. They go with the next push, which they still spare what they hold. */
  private readonly stale: string[] = [];

  constructor(
    private readonly project: Project,
    private readonly remote: Remote,
  ) {}

  async send(id: string, input: JobInput, store: Store, signal: AbortSignal): Promise<Order> {
    const { job, state } = input;
    const isFirst = job.kind === 'baseline' && !state.contract.item;
    const base = isFirst ? await this.withoutSecrets(state, store) : undefined;
    const payload = { ref: `${this.prefix(state)}${id}`, body: input, snapshots: snapshotsFor(input), base };
    const ticket = await wrap(store, payload, ({ ref, commit }) =>
      this.remote.push(store, [`+${commit}:${ref}`, ...deleting(this.stale.splice(0))], signal),
    );
    // It stays there, so that the next run sends only what differs.
    if (base) await this.remote.push(store, [`+${base}:refs/pawl/${this.area(state)}/base`], signal);
    return { area: this.area(state), ticket };
  }

  /** Fetches a worker's reply, and keeps its snapshots if they are what it says. */
  async receive(worker: string, ticket: Ticket, state: State, store: Store, signal: AbortSignal): Promise<Reply> {
    const refuse = (why: unknown): never => {
      throw new Refused(
        `The result from worker ${worker} is refused, since a snapshot does not match its id: ${clip(messageOf(why), 400)}`,
        'Look at that worker and at the remote. pawl resume has the step done again.',
      );
    };
    await this.remote.fetch(store, ticket.ref, await lastBase(store), signal).catch((error: unknown) => {
      if (!(error instanceof NotThere)) throw error;
      if (error.isDamaged) refuse(error);
      throw new Refused(error.message, error.hint);
    });
    const { body: reply, snapshots } = await unwrap<Reply>(store, ticket).catch(refuse);
    const made = [...new Set(snapshotsIn(reply.events))];
    const stray = made.find((snapshot) => !snapshots.includes(snapshot));
    if (stray) refuse(`${stray} did not come with it`);
    const [odd] =
      reply.events.find(([{ type }]) => type !== 'refused' && !RESULTS[reply.kind as 'make']?.includes(type)) ?? [];
    if (odd)
      throw new Refused(`Worker ${worker} sent an event that is not its to send: ${odd.type}`, 'Look at that worker.');
    const input = made.map((snapshot) => `update refs/runs/${topRun(state.run)}/${snapshot} ${snapshot}\n`).join('');
    if (input) await store.git(['update-ref', '--stdin'], { input });
    return reply;
  }

  finish(id: string, state: State, reply?: Ticket): void {
    this.stale.push(`${this.prefix(state)}${id}`, ...(reply ? [reply.ref] : []));
  }

  /** Removes a run's payloads. While jobs may be out, for a resume to collect, only those known to be over go. */
  async tidy(state: State, store: Store): Promise<void> {
    const signal = AbortSignal.timeout(TIDY_MS);
    const known = this.stale.splice(0);
    const mayBeOut = state.list ? !isFinal(state) : Object.keys(state.dispatched).length > 0;
    const refs = mayBeOut ? known : await this.remote.refs(store, this.prefix(state), signal);
    if (refs.length > 0) await this.remote.push(store, deleting(refs), signal);
  }

  /** What of the baseline may lie on the remote in the clear. The rest travels sealed, so no finding refuses anything. */
  private async withoutSecrets(state: State, store: Store): Promise<Snapshot> {
    const { snapshot } = state.baseline;
    const files = await store.files(snapshot);
    const scanner = scannerOf(this.project, state);
    const leaks = await leaksIn(store, [...files], scanner);
    const leaky = new Set(leaks.flatMap(({ place }) => [place, place.replace(/:\d+$/, '')]));
    const isSecret = (file: string): boolean => leaky.has(file) || isEnvFile(file) || scanner.find(file).length > 0;
    const deletions = [...files.keys()].filter(isSecret).map((file) => ({ path: file, blob: undefined }));
    return store.write(snapshot, deletions);
  }

  private area({ baseline }: State): string {
    const { folder } = this.project;
    return path.relative(path.dirname(folder), areaOf(folder, baseline.hidden)).replace('/', '-');
  }

  private prefix(state: State): string {
    return `refs/pawl/${this.area(state)}/${topRun(state.run)}/`;
  }
}

function deleting(refs: string[]): string[] {
  return refs.map((ref) => `:${ref}`);
}
