import { createRequire } from 'node:module';
import path from 'node:path';
import { clip } from '../core/words.ts';
import { messageOf, PawlError } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import { quoted } from '../system/quote.ts';

// Temporal's SDK is an optional install of 275 MB, so the little of it that Pawl calls is described here. Activities
// without a workflow are marked experimental there, hence the exact versions.
const VERSIONS = { client: '1.28.0', worker: '1.28.0', envconfig: '1.24.0' };

interface Handle<Result> {
  result(): Promise<Result>;
  cancel(reason: string): Promise<void>;
  describe(options: { includeHeartbeatDetails: true }): Promise<Description>;
}

export interface Description {
  taskQueue: string;
  runState?: string;
  lastWorkerIdentity?: string;
  getHeartbeatDetails<Details>(): Promise<Details | undefined>;
}

export interface Client {
  withAbortSignal<T>(signal: AbortSignal, calls: () => Promise<T>): Promise<T>;
  activity: {
    start<Result>(name: string, options: object): Promise<Handle<Result>>;
    getHandle<Result>(id: string): Handle<Result>;
  };
}

export interface Activity {
  info: { attempt: number; heartbeatDetails?: unknown };
  cancellationSignal: AbortSignal;
  cancellationDetails?: { cancelRequested: boolean };
  heartbeat(details: unknown): void;
}

interface Modules {
  envconfig: { loadClientConnectConfig(): { connectionOptions: { address?: string }; namespace?: string } };
  client: {
    Connection: { connect(options: object): Promise<unknown> };
    Client: new (options: object) => Client;
  };
  worker: {
    Runtime: { install(options: object): void };
    DefaultLogger: new (level: string, log: () => void) => object;
    NativeConnection: { connect(options: object): Promise<{ close(): Promise<void> }> };
    Worker: { create(options: object): Promise<{ runUntil(end: Promise<unknown>): Promise<unknown> }> };
  };
  activity: { Context: { current(): Activity } };
}

/** Where the server is, and how to reach it. */
export interface Settings {
  address: string;
  namespace: string;
  options: object;
}

export function load<Name extends keyof Modules>(home: string, name: Name): Modules[Name] {
  const prefix = path.join(home, 'optional');
  const packages = Object.entries(VERSIONS).map(([part, version]) => {
    const manifest = readText(path.join(prefix, 'node_modules/@temporalio', part, 'package.json'));
    return { wanted: `@temporalio/${part}@${version}`, isThere: JSON.parse(manifest ?? '{}').version === version };
  });
  if (packages.every(({ isThere }) => isThere)) return createRequire(`${prefix}/`)(`@temporalio/${name}`);
  throw new PawlError(
    `A fleet needs version ${VERSIONS.client} of Temporal's SDK, which is not installed.`,
    `npm install --prefix ${quoted(prefix)} --ignore-scripts --save-exact ${packages.map(({ wanted }) => wanted).join(' ')}`,
  );
}

/** Read as every Temporal tool does: from its variables, and from the profile in its settings file. */
export function settingsOf(home: string): Settings {
  const { loadClientConnectConfig } = load(home, 'envconfig');
  try {
    const { connectionOptions: options, namespace = 'default' } = loadClientConnectConfig();
    return { address: options.address ?? 'localhost:7233', namespace, options };
  } catch (error) {
    throw new PawlError(
      `Temporal's settings cannot be read: ${clip(messageOf(error), 300)}`,
      'Mend the TEMPORAL_ variables, or the profile that they name.',
    );
  }
}
