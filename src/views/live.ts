import { createLogUpdate } from 'log-update';
import type { Contract } from '../core/contract.ts';
import type { Entry } from '../core/events.ts';
import { waitingGates } from '../core/gates.ts';
import { isDone } from '../core/next.ts';
import { attemptAt, type State } from '../core/state.ts';
import { clip, count } from '../core/words.ts';
import { itemLine } from './items.ts';
import { colours, isTerminal, layOut, printable } from './terminal.ts';
import { adviceRow, attemptRow, makingRow, makingRows, type Row, spendText, standingText, untilText } from './text.ts';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 120;

/** Shows a run as it works: lasting lines for what happened, and on a terminal two moving ones for what is happening. */
export class Live {
  private readonly stream: NodeJS.WriteStream;
  private readonly footer?: ReturnType<typeof createLogUpdate>;
  private timer?: NodeJS.Timeout;
  private state?: State;
  private activity = '';

  constructor(stream: NodeJS.WriteStream) {
    this.stream = stream;
    if (isTerminal(stream)) this.footer = createLogUpdate(stream, { showCursor: true });
  }

  readonly onActivity = (text: string): void => {
    this.activity = text;
    if (this.footer) this.timer ??= setInterval(() => this.draw(), FRAME_MS).unref();
  };

  readonly onEvent = (event: Entry, state: State): void => {
    this.state = state;
    if (event.type === 'began' && !event.plan && !this.footer) this.print([makingRow(state, event)]);
    if (event.type === 'missed') {
      this.print([['Outage', `${state.race && event.n ? `attempt ${event.n}: ` : ''}${event.ending.why}`]]);
    }
    if (event.type === 'waiting') this.print([['Waiting', untilText(event.wait)]]);
    const item = event.type === 'closed' && state.list?.items.find(({ run }) => run === event.run);
    if (item) this.print([['Item', itemLine(item)]]);
    if (event.type === 'advised') this.print([adviceRow(event.advice)]);
    const attempt = (event.type === 'judged' || event.type === 'probed') && attemptAt(state, event.n);
    if (attempt) this.print([attemptRow(attempt)]);
    if (attempt && attempt.verdict === 'promoted' && !isDone(state)) {
      this.print(
        waitingGates(state).map(({ id }) => ['Gate', `${id} waits, and the run goes on`, `pawl approve ${id}`]),
      );
    }
    if (event.type === 'answered') this.print([[event.answer.approved ? 'Approved' : 'Rejected', event.answer.gate]]);
    if (event.type === 'steered') this.print([['Steered', clip(event.text, 200)]]);
  };

  /** The baseline comes before the preview, and whoever waits on a slow suite should know which it is. */
  tellGuess({ guessed, checks }: Pick<Contract, 'guessed' | 'checks'>): void {
    const found = checks.find(({ role }) => role === 'check');
    if (!guessed || !found || !this.footer) return;
    this.print([['Found', `${found.run}, which runs first in a copy. To name a quicker command: --check`]]);
  }

  print(rows: Row[], after = ''): void {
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
    const { state } = this;
    const paint = colours(this.stream);
    const fitted = (text: string): string => printable(clip(text, Math.max(20, this.stream.columns - 3)));
    const frame = paint.cyan(FRAMES[Math.floor(Date.now() / FRAME_MS) % FRAMES.length]);
    if (!state?.best.standing) {
      this.footer?.(`${frame} ${fitted(this.activity)}`);
      return;
    }
    const n = state.attempts.filter((attempt) => attempt.verdict).length + 1;
    const which = state.race ? `Attempts ${state.race.first} to ${state.race.last}` : `Attempt ${n}`;
    const spend = spendText(state, Date.now() - (state.clock ?? Date.now()));
    const standing = state.ledger
      ? count(state.ledger.rows.length, 'claim')
      : standingText(state.best.standing, state.contract.metric);
    const figures = paint.dim(fitted(`${standing} · ${spend}`));
    // In a race, some may work while others wait.
    const doing = state.wait && makingRows(state).length === 0 ? `waiting ${untilText(state.wait)}` : this.activity;
    this.footer?.(`${frame} ${fitted(`${which}: ${doing}`)}\n  ${figures}`);
  }
}
