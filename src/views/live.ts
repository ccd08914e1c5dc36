import type { createLogUpdate } from 'log-update';
import type { Contract } from '../core/contract.ts';
import type { Entry } from '../core/events.ts';
import type { State } from '../core/state.ts';
import { clip } from '../core/words.ts';
import type { MarkedRow } from '../text/rows.ts';
import { colours, isTerminal, layOut, oneLine } from '../text/terminal.ts';
import { type RunView, viewOf } from './model.ts';
import { adviceText, attemptRow, itemLine, makingRow, scoreText, spendText, untilText } from './text.ts';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 120;
/** The news of a slow command, whose further lines are its output. */
const SLOW = /^.*, for [\dhms ]+ now\n/;

/** Shows a run as it works: lasting lines for what happened, and on a terminal two moving ones for what is happening. */
export class Live {
  private readonly footer?: ReturnType<typeof createLogUpdate>;
  private timer?: NodeJS.Timeout;
  /** Most events show nothing, so the record is worked out only when it is read. */
  private view?: () => RunView;
  private activity = '';
  /** The last output of a slow command, and how often it has been told of. */
  private output: string[] = [];
  private news = 0;

  constructor(private readonly stream: NodeJS.WriteStream) {
    if (!isTerminal(stream)) return;
    // It is slow to start, and a hook or a script has no use for it.
    const library: typeof import('log-update') = require('log-update');
    this.footer = library.createLogUpdate(stream, { showCursor: true });
  }

  readonly onActivity = (text: string): void => {
    const [activity = '', ...output] = SLOW.test(text) ? text.split('\n') : [text];
    [this.activity, this.output, this.news] = [activity, output, output.length > 0 ? this.news + 1 : 0];
    // A log gets the news ever more seldom.
    if (!this.footer && Number.isInteger(Math.log2(this.news)))
      this.print([['Still', activity, ...output.map((line) => `  ${clip(line, 200)}`)]]);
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
    this.print([['Found', `${found.run}, which runs first in a copy. To name a quicker command: --check`]]);
  }

  print(rows: MarkedRow[], after = ''): void {
    this.footer?.clear();
    this.stream.write(layOut(rows, this.stream) + after);
  }

  /** Takes the moving lines away until the next activity. */
  pause(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.footer?.clear();
  }

  private draw(): void {
    const view = this.view?.();
    const paint = colours(this.stream);
    const fitted = (text: string): string => oneLine(text, Math.max(20, this.stream.columns - 3));
    const frame = paint.cyan(FRAMES[Math.floor(Date.now() / FRAME_MS) % FRAMES.length]);
    const output = this.output.map((line) => `\n  ${paint.dim(fitted(line))}`).join('');
    if (!view?.best.scores) {
      this.footer?.(`${frame} ${fitted(this.activity)}${output}`);
      return;
    }
    const { race, spend, wait, making } = view;
    const which = race ? `Attempts ${race.first} to ${race.last}` : `Attempt ${spend.attempts + 1}`;
    const figures = paint.dim(fitted(`${scoreText(view)} · ${spendText(view)}`));
    // In a race, some may work while others wait.
    const doing = wait && making.length === 0 ? `waiting ${untilText(wait)}` : this.activity;
    this.footer?.(`${frame} ${fitted(`${which}: ${doing}`)}${output}\n  ${figures}`);
  }
}
