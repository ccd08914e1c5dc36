const BEAT_MS = 5000;
/** On a Mac even the monotonic clock runs on in sleep. There, only a beat that comes this late shows it. */
const LONGEST_BEAT_MS = 120_000;
const LEAST_JUMP_MS = 1000;

/** Notices when the wall clock moves by other than the time that this process was awake. */
export class Jumps {
  private wall = Date.now();
  private monotonic = performance.now();
  private ms = 0;
  private readonly timer = setInterval(() => this.beat(), BEAT_MS).unref();

  /** How far it has jumped since this was last asked: forward in sleep, or either way when it is set. */
  take(): number | undefined {
    this.beat();
    const ms = Math.round(this.ms);
    this.ms = 0;
    return Math.abs(ms) < LEAST_JUMP_MS ? undefined : ms;
  }

  close(): void {
    clearInterval(this.timer);
  }

  private beat(): void {
    const [wall, monotonic] = [Date.now(), performance.now()];
    const passed = monotonic - this.monotonic;
    this.ms += wall - this.wall - (passed < LONGEST_BEAT_MS ? passed : BEAT_MS);
    [this.wall, this.monotonic] = [wall, monotonic];
  }
}
