import { setMaxListeners } from 'node:events';
import fs from 'node:fs';
import { AuditSession } from '../audit/session.ts';
import type { Draft } from '../contract/contract.ts';
import { shortfalls } from '../core/budget.ts';
import type { Item } from '../core/contract.ts';
import type { Entry, Event } from '../core/events.ts';
import { answerTo, waitingGates } from '../core/gates.ts';
import type { Listed, State } from '../core/state.ts';
import type { Step } from '../core/step.ts';
import { clip } from '../core/words.ts';
import { lossOn } from '../delivery/verify.ts';
import { reopened, Session, writer } from '../engine/session.ts';
import { onFleet } from '../fleet/session.ts';
import { journalFile, readJournal } from '../journal/journal.ts';
import { readRun, runFolder } from '../journal/runs.ts';
import { PawlError } from '../system/errors.ts';
import { discoverItems, sorted } from './discovery.ts';
import { itemBudget, itemStart, resultOf } from './item.ts';
import { join, type LossOn, readPlan, rejoin } from './join.ts';
import { hasBoxes, tasksOf } from './plan.ts';

/** The kind of session that works on a contract. A tick has `found` a list's items already. */
export function sessionFor({ discover, audit, fleet }: Draft, found?: Item[]): typeof Session {
  if (fleet) return onFleet(discover ? ListSession : Session);
  if (!found) return discover ? ListSession : audit ? AuditSession : Session;
  const find = async (): Promise<Item[]> => found;
  return class extends ListSession {
    protected override find = find;
  };
}

/** A run of many items. Each has a run of its own, which this one starts, watches and joins. */
class ListSession extends Session {
  private first?: State;

  override get sample(): State {
    return this.first ? { ...this.first, budget: this.state.budget } : this.state;
  }

  /** Before anything is paid, the first item's baseline shows whether the loop is ready at all. */
  override async measureBaseline(): Promise<void> {
    setMaxListeners(0, this.signal);
    await super.measureBaseline();
    const { list } = this.state;
    const [item] = list?.items ?? [];
    if (!item || list?.runs !== 0 || this.signal.aborted) return;
    const child = await this.open(item.id, () => {});
    await child.work((step) => step.kind === 'baseline').finally(() => child.close());
    this.first = child.state;
  }

  protected override async perform(step: Step): Promise<void> {
    const { state, context, project } = this;
    if (step.kind === 'discover')
      return this.emit({ type: 'discovered', ...sorted(await this.find(), project, state.contract) });
    if (step.kind === 'item') return this.workOn(step.id);
    if (step.kind === 'join') return this.emit(await join(this.item(step.id), state, context.store, this.lossOn));
    if (step.kind === 'rejoin') return this.emit(await rejoin(this.item(step.id), state, this.lossOn));
    return super.perform(step);
  }

  protected async find(): Promise<Item[]> {
    const { contract, baseline, project } = this.state;
    const { discover, dir } = contract;
    if (!discover) return [];
    if ('run' in discover) return discoverItems(project, dir, discover.run, this.context.hooks);
    const plan = await readPlan(this.context.store, baseline.snapshot, discover.tasks);
    const text = new TextDecoder().decode(plan);
    if (hasBoxes(text)) return tasksOf(text);
    throw new PawlError(
      `The plan ${discover.tasks} ${plan ? 'has no boxes outside code' : 'is not among the files of the baseline'}.`,
      'It must be a UTF-8 file of the project that is not ignored, with lines such as  - [ ] Add a --quiet flag',
    );
  }

  private readonly lossOn: LossOn = (snapshot, run) => {
    const { context, means } = this;
    const stored = readRun(this.project, run);
    return means.fleet ? means.fleet.lossOn(snapshot, stored.state, context) : lossOn(snapshot, stored, context);
  };

  private async workOn(id: string): Promise<void> {
    const { run: known, isReopened } = this.item(id);
    // A kill may have come between the end of an item's run and the record of that here.
    const stored = known && this.exists(known) && !isReopened ? readRun(this.project, known).state : undefined;
    if (stored?.end) return this.emit({ type: 'closed', run: known, result: resultOf(stored, false) });

    let isOutage = false;
    const child = await this.open(id, (event) => {
      if (event.type !== 'ended' && event.type !== 'returned')
        isOutage = event.type === 'missed' || event.type === 'waited';
    });
    const { run } = child.state;
    try {
      // Nothing more is paid for once the list's budget is spent, or a rejection has made this run void.
      const mayPay = (): boolean => shortfalls(this.state).length === 0 && this.item(id).run === run;
      await child.work(({ kind }) => (kind !== 'make' && kind !== 'consult') || mayPay());
      if (child.state.end || !this.signal.aborted)
        this.emit({ type: 'closed', run, result: resultOf(child.state, isOutage) });
    } catch (error) {
      // An item that is not ready holds up no other. A fault in the middle of its work may be the machine's.
      if (!(error instanceof PawlError) || child.state.best.standing) throw error;
      const reason = `${error.message} ${error.hint}`;
      this.emit({ type: 'closed', run, result: { outcome: 'blocked', reason, attempts: 0, gates: [], isVoid: true } });
    } finally {
      child.close();
    }
  }

  /** Starts an item's run or goes on with it, with all that a human has said to the list. */
  private async open(id: string, watch: (event: Entry) => void): Promise<Session> {
    const { project, context, means, signal } = this;
    const { run: own, list, best } = this.state;
    if (!this.item(id).run)
      this.emit({ type: 'opened', id, run: `${own}.${(list?.runs ?? 0) + 1}`, start: best.snapshot });
    const item = this.item(id);
    const folder = runFolder(project, item.run);
    if (!this.exists(item.run)) writer(project, item.run, await itemStart(item, this.state, context, folder)).close();

    const { checker, checkerNamed, notes } = this.state;
    const journal = reopened(project, item.run, (before) => [
      ...waitingGates(before).flatMap((gate): Event[] => {
        const answer = answerTo(this.state, gate.id);
        return answer ? [{ type: 'answered', answer }] : [];
      }),
      ...notes.filter((text) => !before.notes.includes(text)).map((text): Event => ({ type: 'steered', text })),
      { type: 'resumed', budget: itemBudget(this.state, before.spend), checker: checkerNamed ? checker : undefined },
    ]);
    if (item.isReopened) this.emit({ type: 'opened', id, run: item.run, start: item.start });
    for (const entry of readJournal<Event>(folder).entries) if (entry.type === 'spent') this.relay(entry);
    const onEvent = (event: Entry): void => {
      watch(event);
      this.relay(event);
    };
    const onActivity = (text: string): void => context.hooks.onActivity(`${clip(id, 30)}: ${text}`);
    return new Session(project, journal, means, { signal, onEvent, onActivity });
  }

  /** What an item spends is the list's too, under the same id, and so only once. */
  private relay({ at: _, message, ...event }: Entry): void {
    if (['spent', 'waiting', 'waited', 'refused'].includes(event.type)) this.emit(event, message);
  }

  private item(id: string): Required<Listed> {
    return this.state.list?.items.find((item) => item.id === id) as Required<Listed>;
  }

  private exists(run: string): boolean {
    return fs.existsSync(journalFile(runFolder(this.project, run)));
  }
}
