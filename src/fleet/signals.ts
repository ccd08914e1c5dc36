/** How long a driver that is stopped waits for a worker to hand in what it has. A resume collects the rest. */
const GRACE_MS = 10_000;

/** Gives `work` a signal that follows `signal` only after a while. */
export async function withGrace<T>(signal: AbortSignal, work: (late: AbortSignal) => Promise<T>): Promise<T> {
  const late = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const count = (): void => {
    timer = setTimeout(() => late.abort(signal.reason), GRACE_MS);
  };
  if (signal.aborted) count();
  else signal.addEventListener('abort', count);
  try {
    return await work(late.signal);
  } finally {
    signal.removeEventListener('abort', count);
    clearTimeout(timer);
  }
}

/** Not `AbortSignal.timeout`: inside `AbortSignal.any`, Node 20 collects that as garbage, and it never fires. */
export function withTimeout<T>(
  ms: number,
  signal: AbortSignal | undefined,
  work: (limited: AbortSignal) => Promise<T>,
): Promise<T> {
  const limit = new AbortController();
  const reason = new DOMException('The operation was aborted due to timeout', 'TimeoutError');
  const timer = setTimeout(() => limit.abort(reason), Math.min(ms, 2 ** 31 - 1));
  return work(signal ? AbortSignal.any([signal, limit.signal]) : limit.signal).finally(() => clearTimeout(timer));
}
