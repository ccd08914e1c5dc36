import { sandboxOf } from '../agents/environment.ts';
import type { Draft } from '../core/contract.ts';
import type { Event } from '../core/events.ts';
import type { Item } from '../core/list/item.ts';
import { some } from '../core/words.ts';
import type { Project } from '../storage/home.ts';
import { newRunId, runFolder, type StoredRun } from '../storage/runs.ts';
import { remember, secretsHere } from '../storage/secrets.ts';
import { PawlError } from '../system/errors.ts';
import { remove } from '../system/files.ts';
import { environmentFor, type RunEnvironment, withChecker } from './environment.ts';
import { type Machine, type Observer, reopened, Session, writer } from './session.ts';
import { type Asker, confinedBy, fitForAgents, requireEnforced } from './start/confining.ts';
import { startEvent } from './start/start.ts';
import { savedKeys, saveKeys } from './turn/keys.ts';

export interface OpenOptions extends Observer {
  /** No agent will start, and the run is not kept. */
  isPreview?: boolean;
  /** The baseline is measured, whatever an earlier run found. */
  isFresh?: boolean;
  /** A list's items, where a tick has found them already. */
  found?: Item[];
  /** Finds workers, for a loop that names a fleet. */
  connect?(project: Project, loop: Draft, isNew: boolean): Promise<RunEnvironment>;
}

/** What a human may change when a run goes on. */
type Changes = Omit<Extract<Event, { type: 'resumed' }>, 'type'>;

/** Starts a run and measures its baseline. A loop that is not ready throws, and leaves no run behind. */
export async function startRun(project: Project, draft: Draft, options: OpenOptions): Promise<Session> {
  const { isPreview = false } = options;
  const found =
    draft.fleet && options.connect
      ? await options.connect(project, draft, true)
      : await withChecker(await environmentFor(project, draft), draft);
  const environment = await admitted(found, draft, isPreview ? undefined : options);
  const { model, ...loop } = draft;
  const withAgents = {
    ...loop,
    makers: environment.makers.map(({ agent }) => (model ? { ...agent, model } : agent)),
    checker: environment.checker?.agent,
    checkerByDefault: (environment.checker && !draft.checkerNamed) || undefined,
  };
  const machine = await machineFor(draft, options);
  const run = newRunId(project, isPreview);
  let session: Session | undefined;
  try {
    options.onActivity?.('taking a snapshot of the project');
    remember(runFolder(project, run), secretsHere(project.root, draft.carry));
    const first = await startEvent(project, run, saveKeys(withAgents, runFolder(project, run)));
    const remembers = !isPreview && !options.isFresh;
    session = new Session(project, writer(project, run, first), environment, { ...options, remembers }, machine);
    await session.measureBaseline();
    return session;
  } catch (error) {
    session?.discard();
    if (session) session.close();
    else remove(runFolder(project, run));
    throw withRefusals(error, session?.state.refusedHosts);
  }
}

export async function resumeRun(stored: StoredRun, changes: Changes, options: OpenOptions): Promise<Session> {
  const { project, folder, state } = stored;
  const loop = { ...state.contract, checker: changes.checker ?? state.checker };
  remember(folder, secretsHere(project.root, loop.carry));
  const found =
    loop.fleet && options.connect
      ? await options.connect(project, loop, false)
      : await environmentFor(project, loop, savedKeys(folder));
  const environment = await admitted(found, loop, options);
  if (changes.checker && environment.checker?.fault) throw environment.checker.fault;
  const machine = await machineFor(loop, options);
  const resumed = { type: 'resumed', ...changes, confined: confinedBy(sandboxOf(environment)) } as const;
  const journal = reopened(project, state.run, () => [resumed]);
  return new Session(project, journal, environment, options, machine);
}

/** A loop needs no more than the session has. */
async function machineFor(loop: Draft, { found }: OpenOptions): Promise<((session: Session) => Machine) | undefined> {
  if (loop.discover) {
    const { ListMachine } = await import('./list/machine.ts');
    return (session) => new ListMachine(session, found);
  }
  if (!loop.audit) return undefined;
  const { AuditMachine } = await import('./audit/machine.ts');
  return (session) => new AuditMachine(session);
}

/** Refuses a run whose sandbox is lacking, before anything is paid. A preview has no `asker`, and starts no agent. */
async function admitted(environment: RunEnvironment, loop: Draft, asker?: Asker): Promise<RunEnvironment> {
  requireEnforced(loop, sandboxOf(environment));
  // A worker has asked its own user.
  if (!asker || loop.mode !== 'unattended' || environment.fleet) return environment;
  return { ...environment, sandbox: await fitForAgents(environment.sandbox, asker) };
}

/** A loop that is not ready leaves no run behind to tell what was refused. */
function withRefusals(error: unknown, hosts: string[] = []): unknown {
  if (!(error instanceof PawlError) || hosts.length === 0) return error;
  return new PawlError(
    error.message,
    `These hosts were refused. If it needs them, list them under "network": ${some(hosts, 12)}\n${error.hint}`,
  );
}
