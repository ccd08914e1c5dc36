import { setTimeout as delay } from 'node:timers/promises';
import { clip } from '../core/words.ts';
import { messageOf, PawlError } from '../system/errors.ts';
import { type Client, type Description, load, type Settings, settingsOf } from './sdk.ts';

const CONNECT_MS = 4000;
const PAUSE_MS = 500;
/** gRPC's codes for a fault that passes: cancelled, unknown, too late, too busy, internal and unavailable. */
const TRANSIENT = [1, 2, 4, 8, 13, 14];
const WRONG_STATE = 9;

/** An activity's end without a result. `timeout` names the limit, if one ran out. */
export class Failed extends Error {
  readonly timeout?: string;
  readonly isCancelled: boolean;

  constructor(cause: Error & { timeoutType?: string }) {
    super(cause.message);
    this.timeout = cause.timeoutType;
    this.isCancelled = cause.name === 'CancelledFailure' || cause.name === 'ActivityNotFoundError';
  }
}

/** A Temporal server, as its client sees it. */
export class Server {
  static async connect(home: string): Promise<Server> {
    const settings = settingsOf(home);
    const { Connection, Client } = load(home, 'client');
    try {
      const connection = await Connection.connect({ ...settings.options, connectTimeout: CONNECT_MS });
      return new Server(settings, new Client({ connection, namespace: settings.namespace }));
    } catch (error) {
      throw noServer(settings, error);
    }
  }

  private constructor(
    readonly settings: Settings,
    private readonly client: Client,
  ) {}

  /** Starting an id a second time does nothing. */
  async start(name: string, options: { id: string } & Record<string, unknown>, signal: AbortSignal): Promise<void> {
    const once = { idReusePolicy: 'REJECT_DUPLICATE', idConflictPolicy: 'USE_EXISTING' };
    await this.call(signal, () =>
      this.client.activity.start(name, { ...options, ...once }).catch((error: Error) => {
        if (error.name !== 'ActivityExecutionAlreadyStartedError') throw error;
      }),
    );
  }

  /** Cancelling what is over, or is cancelled already, does nothing. */
  cancel(id: string, signal: AbortSignal): Promise<void> {
    const handle = this.client.activity.getHandle(id);
    return this.call(signal, () =>
      handle.cancel('The run no longer wants it').catch((error: Error & { cause?: { code?: number } }) => {
        if (error.name !== 'ActivityNotFoundError' && error.cause?.code !== WRONG_STATE) throw error;
      }),
    );
  }

  describe(id: string, signal: AbortSignal): Promise<Description> {
    return this.call(signal, () => this.client.activity.getHandle(id).describe({ includeHeartbeatDetails: true }));
  }

  result<Result>(id: string, signal: AbortSignal): Promise<Result> {
    return this.call(signal, () => this.client.activity.getHandle<Result>(id).result());
  }

  /** Tries again after a fault that passes. A signal that times out means that there is no server. */
  private async call<T>(signal: AbortSignal, calls: () => Promise<T>): Promise<T> {
    while (!signal.aborted) {
      try {
        return await this.client.withAbortSignal(signal, calls);
      } catch (error) {
        const { name, cause } = error as Error & { cause?: Error & { code?: number } };
        if (name === 'ActivityNotFoundError') throw new Failed(error as Error);
        if (name === 'ActivityExecutionFailedError') throw new Failed(cause ?? (error as Error));
        if (signal.aborted) break;
        if (!TRANSIENT.includes(cause?.code ?? 0)) throw refusal(this.settings, error);
      }
      await delay(PAUSE_MS);
    }
    throw signal.reason?.name === 'TimeoutError' ? noServer(this.settings, signal.reason) : signal.reason;
  }
}

export function noServer({ address }: Settings, error: unknown): PawlError {
  return new PawlError(
    `No Temporal server answers at ${address}: ${causeOf(error)}`,
    'Set TEMPORAL_ADDRESS, and any TLS or API key settings that it needs. To try one here: temporal server start-dev',
  );
}

export function refusal({ address, namespace }: Settings, error: unknown): PawlError {
  return new PawlError(
    `The Temporal server at ${address} refuses namespace "${namespace}": ${causeOf(error)}`,
    'Check TEMPORAL_NAMESPACE and TEMPORAL_API_KEY. The server must be 1.31 or later, with activity.enableStandalone set to true in its dynamic configuration.',
  );
}

function causeOf(error: unknown): string {
  const text = messageOf((error as Error).cause ?? error);
  // The worker's half of the SDK prints the server's whole answer, bytes and all.
  return clip(/Status \{.*?message: "(.+?)", /.exec(text)?.[1] ?? text, 300);
}
