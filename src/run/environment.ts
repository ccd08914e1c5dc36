import path from 'node:path';
import type { Environment, ProbedAgent } from '../agents/environment.ts';
import { AGENT_NAMES, type Agent } from '../core/agent.ts';
import type { Draft } from '../core/contract.ts';
import type { Snapshot } from '../core/events.ts';
import type { State } from '../core/state.ts';
import type { Step } from '../core/step.ts';
import { RISK, startingTier } from '../core/verdict/risk.ts';
import { createFolder, type Project } from '../storage/home.ts';
import { callingAgent } from '../system/caller.ts';
import { again } from '../system/command-line.ts';
import { PawlError } from '../system/errors.ts';
import type { Env } from '../system/process.ts';
import { type Choice, chooseSandbox } from '../system/sandbox/sandbox.ts';
import type { Context, Emit } from './context.ts';
import { defaultMaker, firstReady, probe } from './turn/agent.ts';

export interface RunEnvironment extends Environment {
  fleet?: Fleet;
}

/** As much of a loop as decides which agents it needs. */
export type AgentConfig = Pick<Draft, 'dir' | 'mode' | 'audit' | 'makers' | 'checker' | 'checkerNamed' | 'council'> &
  Pick<Draft, 'model' | 'takesSubAgent' | 'checkerDeclined'> &
  Parameters<typeof startingTier>[0];

/** Other machines, which do in this one's place what needs an agent or a check. */
export interface Fleet {
  worker: string;
  sandbox: Choice;
  perform(step: Step, state: State, context: Context, emit: Emit): Promise<void>;
  lackingUses(maker: Agent, state: State, context: Context): Promise<string[]>;
  lossOn(merged: Snapshot, state: State, context: Context): Promise<string | undefined>;
  /** Takes what is no longer needed off the remote. */
  tidy(state: State, context: Context): Promise<void>;
}

/** Looks at a loop's agents. One maker that can work is enough, since the others are fallbacks. */
export async function environmentFor(project: Project, loop: AgentConfig, keys: Env = {}): Promise<RunEnvironment> {
  createFolder(project);
  const sandbox = await chooseSandbox(project.home, project.folder);
  const cwd = path.join(project.root, loop.dir);
  const [named, [checker], council] = await Promise.all([
    Promise.all(loop.makers.map((agent) => probe(agent, cwd, keys))),
    Promise.all([loop.checker ?? []].flat().map((agent) => probe(agent, cwd, keys))),
    Promise.all(loop.council.map((agent) => probe(agent, cwd, keys))),
  ]);
  const makers = named.length > 0 || loop.mode !== 'unattended' ? named : [withModel(await defaultMaker(), loop)];
  if (makers.length > 0 && makers.every(({ fault }) => fault)) throw makers[0]?.fault;
  return { sandbox, makers, checker, council };
}

function withModel(found: ProbedAgent, { model }: AgentConfig): ProbedAgent {
  return model ? { ...found, agent: { ...found.agent, model } } : found;
}

/** For a new run. Without a checker that the loop needs, nothing starts. */
export async function withChecker(environment: RunEnvironment, draft: AgentConfig): Promise<RunEnvironment> {
  if (draft.mode === 'ops' || draft.audit) return environment;
  if (environment.checker?.fault) throw environment.checker.fault;
  const checker = environment.checker ?? (await defaultFor(draft, environment.makers));
  const tier = startingTier(draft);
  if (checker || draft.takesSubAgent || (tier < 'T2' && !draft.checkerNamed)) return { ...environment, checker };
  throw noChecker(`it is ${RISK[tier]}-risk work`);
}

async function defaultFor(
  { mode, checkerDeclined }: AgentConfig,
  makers: ProbedAgent[],
): Promise<ProbedAgent | undefined> {
  if (checkerDeclined) return undefined;
  return mode === 'step' ? callersChecker() : defaultChecker(makers);
}

export function noChecker(why: string): PawlError {
  return new PawlError(
    `This loop needs a checker, since ${why}, and it has none.`,
    `Name an agent that is logged in here, or give any other reviewer with --checker-command:\n${again(['--checker', 'claude'])}`,
  );
}

/** Another model family errs in other ways, so another installed agent comes before a fresh session of the maker's. */
async function defaultChecker(makers: ProbedAgent[]): Promise<ProbedAgent | undefined> {
  const [maker, ...fallbacks] = makers.flatMap(({ agent, readiness, fault }) =>
    // A maker's arguments may grant what a checker must not have.
    'agent' in agent && !fault ? { agent: { ...agent, args: undefined }, readiness } : [],
  );
  if (!maker) return undefined;
  const named = fallbacks.find(({ agent }) => agent.agent !== maker.agent.agent);
  // OpenCode is of no one family, and would pick up whatever key lies in the environment.
  const others = AGENT_NAMES.filter((name) => name !== maker.agent.agent && name !== 'opencode');
  return named ?? (await firstReady(others)).found ?? maker;
}

async function callersChecker(): Promise<ProbedAgent | undefined> {
  const isOwn = (name: string): number => Number(name === callingAgent()?.agent);
  return (await firstReady(AGENT_NAMES.toSorted((a, b) => isOwn(a) - isOwn(b)))).found;
}
