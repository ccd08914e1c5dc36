import type { createLogUpdate } from 'log-update';
import type { OnActivity, Underway } from '../core/activity.ts';
import type { Contract } from '../core/contract.ts';
import type { Entry } from '../core/events.ts';
import type { State } from '../core/state.ts';
import { clip, duration, grouped } from '../core/words.ts';
import { type MarkedRow, present } from '../text/rows.ts';
import { colours, isTerminal, layOut, oneLine, printable } from '../text/terminal.ts';
import { type RunView, viewOf } from './model.ts';
import { adviceText, attemptRow, costText, itemLine, makingRow, scoreText, spentMs, untilText } from './text.ts';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 120;
const LOOK_MS = 400;
const STILL_MS = 10_000;
/** The columns that the run's figures leave to what is happening. */
const MIN_WIDTH = 66;
/** The news of a slow command, whose further lines are its output. */
const SLOW = /^(.*), for [\dhms ]+ now\n/;

/** Shows a run as it works: lasting lines for what happened, and on a terminal a moving one for what is happening. */
export class Live {
  private readonly footer?: ReturnType<typeof createLogUpdate>;
  private timer?: NodeJS.Timeout;
  /** Most events show nothing, so the record is worked out only when it is read. */
  private view?: () => RunView;
  private activity = '';
  private underway?: Underway;
  /** When the activity began, where no command or turn has a time of its own. */
  private since = Date.now();
  private progress?: string;
  private lookedAt = 0;
  private movedAt = 0;
  /** The last output of a slow command, and how often it has been told of. */
  private output: string[] = [];
  private news = 0;

  constructor(private readonly stream: NodeJS.WriteStream) {
    if (!isTerminal(stream)) return;
    // It is slow to start, and a hook or a script has no use for it.
    const library: typeof import('log-update') = require('log-update');
    this.footer = library.createLogUpdate(stream, { showCursor: true });
  }

  readonly onActivity: OnActivity = (text, underway) => {
    const slow = SLOW.exec(text)?.[1];
    const [head = '', ...output] = slow ? text.split('\n') : [text];
    const activity = slow ?? text;
    if (activity !== this.activity) this.since = Date.now();
    if (underway !== this.underway) [this.underway, this.progress] = [underway, undefined];
    [this.activity, this.output, this.news] = [activity, output, slow ? this.news + 1 : 0];
    // A log gets the news ever more seldom.
    if (!this.footer && Number.isInteger(Math.log2(this.news)))
      this.print([['Still', head, ...output.map((line) => `  ${clip(line, 200)}`)]]);
    if (this.footer) this.timer ??= setInterval(() => this.draw(), FRAME_MS).unref();
  };

  readonly onEvent = (event: Entry, state: State): void => {
    let known: RunView | undefined;
    const view = (): RunView => (known ??= viewOf(state, { running: true, alone: true }));
    this.view = view;
    if (event.type === 'began' && !event.plan && !this.footer)
      this.print([makingRow(state, { n: event.n, agent: state.contract.makers[event.maker] })]);
    if (event.type === 'missed')
      this.print([['Outage', `${view().race && event.n ? `attempt ${event.n}: ` : ''}${event.ending.why}`]]);
    if (event.type === 'waiting') this.print([['Waiting', untilText(event.wait)]]);
    const item = event.type === 'closed' && view().items?.find(({ run }) => run === event.run);
    if (item) this.print([['Item', itemLine(item)]]);
    if (event.type === 'advised') this.print([['Council', ...event.advice.map(adviceText)]]);
    const attempt =
      (event.type === 'judged' || event.type === 'probed') && view().attempts.find(({ n }) => n === event.n);
    if (attempt) this.print([attemptRow(attempt)]);
    if (attempt && attempt.verdict === 'promoted' && !view().isGoalMet)
      this.print(view().gates.map(({ id }) => ['Gate', `${id} waits, and the run goes on`, `pawl approve ${id}`]));
    if (event.type === 'answered') this.print([[event.answer.approved ? 'Approved' : 'Rejected', event.answer.gate]]);
    if (event.type === 'steered') this.print([['Steered', clip(event.text, 200)]]);
  };

  /** The baseline comes before the preview, and whoever waits on a slow suite should know which it is. */
  tellGuess({ guessed, checks }: Pick<Contract, 'guessed' | 'checks'>): void {
    const found = checks.find(({ role }) => role === 'check');
    if (!guessed || !found || !this.footer) return;
    this.print([['Found', `${found.run}; for a quicker command, give --check`]]);
  }

  print(rows: MarkedRow[], after = ''): void {
    this.footer?.clear();
    this.stream.write(layOut(rows, this.stream) + after);
  }

  /** Takes the moving line away until the next activity. */
  pause(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.footer?.clear();
  }

  private draw(): void {
    const now = Date.now();
    if (now - this.lookedAt >= LOOK_MS) this.look(now);
    const view = this.view?.();
    const paint = colours(this.stream);
    const width = Math.max(20, this.stream.columns - 3);
    const frame = paint.cyan(FRAMES[Math.floor(now / FRAME_MS) % FRAMES.length]);
    const doing = { activity: this.activity, progress: this.progress, ms: now - (this.underway?.since ?? this.since) };
    const [line, figures] = liveLine(doing, view?.best.scores || view?.items ? view : undefined, width);
    // A command's last output tells why it stands still, and is noise while its tests go by.
    const output = now - this.movedAt < STILL_MS ? [] : this.output.filter((text) => text !== this.progress);
    const below = output.map((text) => `\n  ${paint.dim(oneLine(text, width))}`).join('');
    this.footer?.(`${frame} ${line}${paint.dim(figures)}${below}`);
  }

  private look(now: number): void {
    const progress = this.underway?.progress();
    if (progress !== this.progress) this.movedAt = now;
    [this.progress, this.lookedAt] = [progress, now];
  }
}

/** What is happening and for how long, and then the run's figures. The activity gives way where the width is short. */
export function liveLine(
  { activity, progress, ms }: { activity: string; progress?: string; ms: number },
  view: RunView | undefined,
  width: number,
): [line: string, figures: string] {
  // In a race, some may work while others wait.
  const wait = view?.making.length === 0 && view.wait;
  const what = `${view ? whichText(view) : ''}${wait ? `waiting ${untilText(wait)}` : activity}`;
  const end = `${progress ? `, ${progress}` : ''} (${duration(Math.floor(ms / 1000) * 1000)})`;
  const choices = view ? figureChoices(view).map((text) => ` · ${printable(text)}`) : [];
  const figures = choices.find(({ length }) => length <= width - MIN_WIDTH) ?? '';
  const room = width - figures.length - end.length;
  return [room < 10 ? oneLine(what + end, width) : oneLine(what, room) + end, figures];
}

function whichText(view: RunView): string {
  const { race, spend, budget, items } = view;
  if (items) return `${scoreText(view)}: `;
  const of = budget.attempts === null ? '' : ` of ${grouped(budget.attempts)}`;
  return race ? `Attempts ${race.first} to ${race.last}${of}: ` : `Attempt ${spend.attempts + 1}${of}: `;
}

/** The longest first. */
function figureChoices(view: RunView): string[] {
  const { cost } = view.spend;
  const spent = `${duration(spentMs(view))} in all${cost === null ? '' : `, ${costText(view.spend)}`}`;
  return present([!view.items && `best: ${scoreText(view)} · ${spent}`, spent, cost !== null && costText(view.spend)]);
}
