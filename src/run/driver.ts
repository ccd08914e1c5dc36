export interface Work<S, P extends { key: string }> {
  state(): S;
  next(state: S): P[];
  /** Does a step, and records what came of it before it returns. */
  perform(step: P): Promise<void>;
  signal: AbortSignal;
}

/** Does what a machine asks for, until it asks for nothing or the signal stops it. */
export async function drive<S, P extends { key: string }>({ state, next, perform, signal }: Work<S, P>): Promise<void> {
  const underWay = new Map<string, Promise<void>>();
  try {
    while (!signal.aborted) {
      for (const step of next(state())) {
        if (underWay.has(step.key)) continue;
        const done = perform(step).finally(() => underWay.delete(step.key));
        underWay.set(step.key, done);
      }
      if (underWay.size === 0) return;
      await Promise.race(underWay.values());
    }
  } catch (error) {
    if (error !== signal.reason) throw error;
  } finally {
    await Promise.allSettled(underWay.values());
  }
}
