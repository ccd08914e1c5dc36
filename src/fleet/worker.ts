import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { ProbedAgent } from '../agents/environment.ts';
import type { Hooks } from '../run/context.ts';
import { environmentFor, withChecker } from '../run/environment.ts';
import { fitForAgents } from '../run/start/confining.ts';
import { stayAwake } from '../system/awake.ts';
import { messageOf } from '../system/errors.ts';
import { tryLock } from '../system/lock.ts';
import { chooseSandbox } from '../system/sandbox/sandbox.ts';
import { VERSION } from '../system/version.ts';
import { BEAT_MS, faultOf, runJob } from './job.ts';
import {
  type Answer,
  HANDSHAKE,
  HANDSHAKE_QUEUE,
  type Handshake,
  JOB_QUEUE,
  type Order,
  type SentAgent,
} from './protocol.ts';
import { Remote } from './remote.ts';
import { type Activity, load, settingsOf } from './sdk.ts';
import { noServer, refusal, Server } from './server.ts';
import { WorkerFolder } from './worker-folder.ts';

export interface Started {
  worker: string;
  version: string;
  address: string;
  namespace: string;
  remote: string;
  sandbox: string | null;
  /** Settles once the signal has stopped it. */
  done: Promise<void>;
}

/** Takes jobs from Temporal, one at a time, so that nothing of its own disturbs a measurement. */
export async function startWorker(home: string, url: string, hooks: Hooks): Promise<Started> {
  const { signal, onActivity: say } = hooks;
  const settings = settingsOf(home);
  const { address, namespace } = settings;
  const remote = await Remote.reach(url, process.cwd());
  await Server.connect(home);
  const dir = takeFolder(home);
  const { sandbox } = await fitForAgents(await chooseSandbox(home, dir), hooks);
  const worker = `${os.hostname()}:${process.pid}`;
  const parts = { worker, remote, workerFolder: new WorkerFolder(home, dir, sandbox), say };

  const { Runtime, DefaultLogger, NativeConnection, Worker } = load(home, 'worker');
  const { Context } = load(home, 'activity');
  // The SDK would print a stack trace for each thing that it goes on to mend by itself.
  const silent = { logger: new DefaultLogger('ERROR', () => {}), telemetryOptions: { logging: { forward: {} } } };
  Runtime.install({ ...silent, shutdownSignals: [] });
  const connection = await NativeConnection.connect(settings.options).catch((error: unknown) => {
    throw noServer(settings, error);
  });
  const job = (order: Order): Promise<unknown> =>
    runJob(order, Context.current(), parts).catch((error: unknown) => {
      say(`The step is given back: ${messageOf(error)}`);
      throw new Error(`On worker ${worker}: ${messageOf(error)}`);
    });
  const handshake = (call: Handshake): Promise<Answer> => answer(call, Context.current(), { worker, home, dir });
  const common = { connection, namespace, identity: worker, maxHeartbeatThrottleInterval: BEAT_MS };
  const pollers = await Promise.all([
    Worker.create({ ...common, taskQueue: HANDSHAKE_QUEUE, activities: { [HANDSHAKE]: handshake } }),
    Worker.create({
      ...common,
      taskQueue: JOB_QUEUE,
      activities: { job },
      maxConcurrentActivityTaskExecutions: 1,
    }),
  ]).catch(async (error: unknown) => {
    // An open connection would keep the process alive.
    await connection.close();
    throw refusal(settings, error);
  });

  const wakeLock = await stayAwake();
  const failure = new AbortController();
  const stopped = signal.aborted
    ? Promise.resolve()
    : Promise.race([once(signal, 'abort'), once(failure.signal, 'abort')]);
  const polls = pollers.map((poller) => poller.runUntil(stopped).catch((error: unknown) => failure.abort(error)));
  const done = Promise.all(polls).then(async () => {
    wakeLock.release();
    await connection.close();
    if (failure.signal.aborted) throw refusal(settings, failure.signal.reason);
  });
  return { worker, version: VERSION, address, namespace, remote: remote.url, sandbox: sandbox?.name ?? null, done };
}

/** Workers may share a home. Each has a folder of its own there, which the next finds warm. */
function takeFolder(home: string): string {
  for (let n = 1; ; n++) {
    const dir = path.join(home, 'workers', String(n));
    fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
    if (tryLock(path.join(dir, 'lock'))) return dir;
  }
}

/** What this machine offers a loop. */
async function answer(
  { version, loop, isNew }: Handshake,
  activity: Activity,
  { worker, home, dir }: { worker: string; home: string; dir: string },
): Promise<Answer> {
  if (version !== VERSION) throw new Error(`Worker ${worker} has Pawl ${VERSION}, and this run needs ${version}.`);
  const sent = ({ fault, ...agent }: ProbedAgent): SentAgent => ({ ...agent, fault: fault && faultOf(fault) });
  const heartbeat = setInterval(() => activity.heartbeat(undefined), BEAT_MS);
  try {
    const found = await environmentFor({ root: path.join(dir, 'no-project'), home, folder: dir }, loop);
    const { sandbox, makers, checker, council } = isNew ? await withChecker(found, loop) : found;
    return {
      worker,
      sandbox,
      makers: makers.map(sent),
      checker: checker && sent(checker),
      council: council.map(sent),
    };
  } catch (error) {
    return { worker, fault: faultOf(error) };
  } finally {
    clearInterval(heartbeat);
  }
}
