import { setMaxListeners } from 'node:events';
import fs from 'node:fs';
import type { OnActivity } from '../../core/activity.ts';
import { spentBudgets } from '../../core/budget.ts';
import type { Entry, Event } from '../../core/events.ts';
import { answerTo, waitingGates } from '../../core/gates.ts';
import type { Found, Item } from '../../core/list/item.ts';
import type { ListItem, State } from '../../core/state.ts';
import type { Step } from '../../core/step.ts';
import { clip } from '../../core/words.ts';
import { journalFile, readJournal } from '../../storage/journal.ts';
import { readRun, runFolder } from '../../storage/runs.ts';
import { PawlError } from '../../system/errors.ts';
import { lossOn } from '../observe/recheck.ts';
import { type Machine, reopened, Session, writer } from '../session.ts';
import { agendaOf } from './agenda.ts';
import { discoverItems } from './discovery.ts';
import { itemBudget, itemStart, resultOf } from './item.ts';
import { join, type LossOn, rejoin } from './join.ts';
import { findTasks } from './plan.ts';

/** A run of many items. Each has a run of its own, which this one starts, watches and joins. */
export class ListMachine implements Machine {
  private readonly working = new Set<Session>();

  constructor(
    private readonly session: Session,
    private readonly found?: Item[],
  ) {
    setMaxListeners(0, session.signal);
  }

  private get state(): State {
    return this.session.state;
  }

  /** The first item's baseline shows whether the loop is ready at all. */
  async ready(): Promise<State | undefined> {
    const { list } = this.state;
    const [item] = list?.items ?? [];
    if (!item || list?.runs !== 0) return undefined;
    const child = await this.open(item.id, () => {});
    await child.work((step) => step.kind === 'baseline').finally(() => child.close());
    return child.state;
  }

  async perform(step: Step): Promise<void> {
    const { state, context, project, emit } = this.session;
    if (step.kind === 'discover') {
      const { items, unworked } = await this.find();
      return emit({ type: 'discovered', ...agendaOf(items, project, state.contract), unworked });
    }
    if (step.kind === 'item') return this.workOn(step.id);
    if (step.kind === 'join') return emit(await join(this.item(step.id), state, context.store, this.lossOn));
    if (step.kind === 'rejoin') return emit(await rejoin(this.item(step.id), state, this.lossOn));
    return this.session.perform(step);
  }

  onMessage(): void {
    for (const child of this.working) for (const event of this.unheardBy(child.state)) child.emit(event);
  }

  /** What a human has said to the list, and an item's run has yet to hear. */
  private unheardBy(item: State): Event[] {
    const answers = waitingGates(item).flatMap((gate) => answerTo(this.state, gate.id) ?? []);
    const notes = this.state.notes.filter((text) => !item.notes.includes(text));
    return [
      ...answers.map((answer): Event => ({ type: 'answered', answer })),
      ...notes.map((text): Event => ({ type: 'steered', text })),
    ];
  }

  private async find(): Promise<Pick<Found, 'items' | 'unworked'>> {
    const { contract, baseline, project } = this.state;
    const { discover, dir } = contract;
    const { store, hooks } = this.session.context;
    if (discover && 'tasks' in discover) return findTasks(store, baseline.snapshot, discover.tasks);
    return { items: this.found ?? (discover ? await discoverItems(project, dir, discover.run, hooks) : []) };
  }

  private readonly lossOn: LossOn = (snapshot, run) => {
    const { context, environment } = this.session;
    const stored = readRun(this.session.project, run);
    return environment.fleet
      ? environment.fleet.lossOn(snapshot, stored.state, context)
      : lossOn(snapshot, stored, context);
  };

  private async workOn(id: string): Promise<void> {
    const { run: known, isReopened } = this.item(id);
    // A kill may have come between the end of an item's run and the record of that here.
    const stored = known && this.exists(known) && !isReopened ? readRun(this.session.project, known).state : undefined;
    if (stored?.end) return this.session.emit({ type: 'closed', run: known, result: resultOf(stored, false) });

    let isOutage = false;
    const child = await this.open(id, (event) => {
      if (event.type !== 'ended' && event.type !== 'returned')
        isOutage = event.type === 'missed' || event.type === 'waited';
    });
    const { run } = child.state;
    this.working.add(child);
    try {
      // Nothing more is paid for once the list's budget is spent, or a rejection has made this run void.
      const mayPay = (): boolean => spentBudgets(this.state).length === 0 && this.item(id).run === run;
      const { chat, signal } = this.session;
      await (chat ? chat(child) : child.work(({ kind }) => (kind !== 'make' && kind !== 'consult') || mayPay()));
      if (child.state.end || !(chat || signal.aborted))
        this.session.emit({ type: 'closed', run, result: resultOf(child.state, isOutage) });
    } catch (error) {
      // An item that is not ready holds up no other. A fault in the middle of its work may be the machine's.
      if (!(error instanceof PawlError) || child.state.best.scores) throw error;
      const reason = `${error.message} ${error.hint}`;
      this.session.emit({
        type: 'closed',
        run,
        result: { outcome: 'blocked', reason, attempts: 0, gates: [], isVoid: true },
      });
    } finally {
      this.working.delete(child);
      child.close();
    }
  }

  /** Starts an item's run or goes on with it, with all that a human has said to the list. */
  private async open(id: string, watch: (event: Entry) => void): Promise<Session> {
    const { project, context, environment, signal } = this.session;
    const { run: own, list, best } = this.state;
    if (!this.item(id).run)
      this.session.emit({ type: 'opened', id, run: `${own}.${(list?.runs ?? 0) + 1}`, start: best.snapshot });
    const item = this.item(id);
    const folder = runFolder(project, item.run);
    if (!this.exists(item.run)) writer(project, item.run, await itemStart(item, this.state, context, folder)).close();

    const { checker, checkerNamed } = this.state;
    const journal = reopened(project, item.run, (before) => [
      ...this.unheardBy(before),
      { type: 'resumed', budget: itemBudget(this.state, before.spend), checker: checkerNamed ? checker : undefined },
    ]);
    if (item.isReopened) this.session.emit({ type: 'opened', id, run: item.run, start: item.start });
    for (const entry of readJournal<Event>(folder).entries) if (entry.type === 'spent') this.relay(entry);
    const onEvent = (event: Entry): void => {
      watch(event);
      this.relay(event);
    };
    const onActivity: OnActivity = (text, underway) => context.hooks.onActivity(`${clip(id, 30)}: ${text}`, underway);
    return new Session(project, journal, environment, { signal, onEvent, onActivity });
  }

  /** What an item spends is the list's too, under the same id, and so only once. */
  private relay({ at: _, message, ...event }: Entry): void {
    if (['spent', 'waiting', 'waited', 'refused'].includes(event.type)) this.session.emit(event, message);
  }

  private item(id: string): Required<ListItem> {
    return this.state.list?.items.find((item) => item.id === id) as Required<ListItem>;
  }

  private exists(run: string): boolean {
    return fs.existsSync(journalFile(runFolder(this.session.project, run)));
  }
}
