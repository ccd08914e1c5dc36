import type { ProbedAgent } from '../agents/environment.ts';
import type { Agent } from '../core/agent.ts';
import type { Event, Snapshot } from '../core/events.ts';
import type { State } from '../core/state.ts';
import type { Step } from '../core/step.ts';
import type { AgentConfig } from '../run/environment.ts';
import { PawlError } from '../system/errors.ts';
import type { Choice } from '../system/sandbox/sandbox.ts';
import { VERSION } from '../system/version.ts';
import type { Ticket } from './payload.ts';

// What a driver and a worker say to each other.

/** Workers of every version answer the handshake, so that a wrong one can be named. Its name, queue and `version` stay. */
export const HANDSHAKE_QUEUE = 'pawl';
export const HANDSHAKE = 'rollCall';
export const JOB_QUEUE = `pawl-${VERSION}`;

export interface Handshake {
  version: string;
  loop: AgentConfig;
  isNew: boolean;
}

export interface Fault {
  message: string;
  hint: string;
}

/** A probed agent, with a fault that survives JSON. */
export type SentAgent = Omit<ProbedAgent, 'fault'> & { fault?: Fault };

export type Answer = { worker: string } & (
  | { fault: Fault }
  | { sandbox: Choice; makers: SentAgent[]; checker?: SentAgent; council: SentAgent[] }
);

/** The steps that workers do, and the events that each may bring beside its spend and the hosts that were refused. */
export const RESULTS: Partial<Record<Step['kind'], Event['type'][]>> = {
  baseline: ['baselined', 'reframed'],
  consult: ['advised'],
  // What `pawl check` measured within the turn comes with it.
  make: ['began', 'missed', 'made', 'remeasured', 'measured', 'trimmed', 'confirmed'],
  measure: ['remeasured', 'measured', 'trimmed'],
  confirm: ['confirmed', 'trimmed'],
  plant: ['planted'],
  resample: ['resampled'],
  hold: ['held'],
  revert: ['reverted'],
  review: ['missed', 'reviewed', 'unreviewed', 'ended'],
};

/** A step, or one of two questions whose answers are no events. */
export type Job = Step | { kind: 'loss'; snapshot: Snapshot } | { kind: 'uses'; maker: Agent };

/** Files that are in no snapshot: by path. */
export type Files = Record<string, { isFolder: true } | { link: string } | { base64: string; mode: number }>;

export interface Order {
  /** The project's folder in the driver's home, and the holdouts' names: what decides which runs may share a store. */
  area: string;
  ticket: Ticket;
}

export interface JobInput {
  job: Job;
  state: State;
  evidence: string[];
  carried: Files;
  holdouts: Files;
  variables: Record<string, string | undefined>;
  /** The driver's own folders, which a worker's sandbox hides. */
  originals: string[];
  /** The preview promised a sandbox. */
  isSandboxed: boolean;
}

export interface Reply {
  kind: Job['kind'];
  /** Each with the id under which it is recorded once. */
  events: [Event, string][];
  evidence: string[];
  answer?: string | string[];
}

/** What the tries at a job have spent, by the id under which each is recorded once. */
export type Spending = Record<string, Extract<Event, { type: 'spent' }>>;

/** The spend is here and not in the reply, so that it counts even if the reply is lost or refused. */
export interface Receipt {
  worker: string;
  spent: Spending;
  ticket?: Ticket;
  fault?: Fault;
}

/** A heartbeat's details. Temporal hands them to the next try, so what a lost worker had spent is not lost with it. */
export interface Progress {
  activity: string;
  spent: Spending;
}

export function faultOn(worker: string, { message, hint }: Fault): PawlError {
  return new PawlError(`On worker ${worker}: ${message}`, hint);
}

export function titleOf(job: Job): string {
  const verbs: Partial<Record<Job['kind'], string>> = {
    baseline: 'measuring the baseline',
    consult: 'asking the council before',
    make: 'making',
    measure: 'measuring',
    confirm: 'confirming',
    plant: 'planting a failure in',
    resample: 'measuring best again',
    hold: 'asking the holdouts about',
    review: 'reviewing',
    loss: 'measuring the merged work',
    uses: 'probing skills and connectors',
  };
  return `${verbs[job.kind]}${'n' in job ? ` attempt ${job.n}` : ''}`;
}

/** The snapshots that a step's events bring into the run. */
export function snapshotsIn(events: [Event, string][]): Snapshot[] {
  return events.flatMap(([event]) => {
    if (event.type === 'missed') return event.left ?? [];
    const candidate = 'candidate' in event ? event.candidate : undefined;
    return candidate ? [candidate.snapshot, candidate.withoutNewTests, candidate.raw] : [];
  });
}
