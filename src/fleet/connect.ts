import { randomUUID } from 'node:crypto';
import type { ProbedAgent } from '../agents/environment.ts';
import type { Draft } from '../core/contract.ts';
import { startingTier } from '../core/verdict/risk.ts';
import type { AgentConfig, RunEnvironment } from '../run/environment.ts';
import { createFolder, type Project } from '../storage/home.ts';
import { PawlError } from '../system/errors.ts';
import { quoted } from '../system/quote.ts';
import { chooseSandbox } from '../system/sandbox/sandbox.ts';
import { VERSION } from '../system/version.ts';
import { Dispatcher } from './dispatcher.ts';
import { requirePortable } from './portable.ts';
import { type Answer, faultOn, HANDSHAKE, HANDSHAKE_QUEUE, type Handshake, type SentAgent } from './protocol.ts';
import { Remote } from './remote.ts';
import { Failed, Server } from './server.ts';

const ANSWER_MS = 5000;
const PROBE_MS = 90_000;

/** Finds the remote, the server and a worker that can do the loop, or says which is missing. */
export async function connect(project: Project, loop: Draft, isNew: boolean): Promise<RunEnvironment> {
  requirePortable(loop, project.root);
  createFolder(project);
  const remote = await Remote.reach(loop.fleet?.remote ?? '', project.root);
  // The journal gets the URL, since a name or a relative path may mean another remote at a resume.
  if (isNew) loop.fleet = { remote: remote.url };
  const server = await Server.connect(project.home);
  const [answer, sandbox] = await Promise.all([
    shakeHands(server, remote, { version: VERSION, loop: agentConfigOf(loop), isNew }),
    chooseSandbox(project.home, project.folder),
  ]);
  const { worker } = answer;
  if ('fault' in answer) throw faultOn(worker, answer.fault);
  if (process.env.PAWL_SANDBOX === 'require' && !answer.sandbox.sandbox) {
    throw new PawlError(`PAWL_SANDBOX requires a sandbox, and worker ${worker} has none.`, 'Run pawl doctor there.');
  }
  const probed = ({ fault, ...agent }: SentAgent): ProbedAgent => ({
    ...agent,
    fault: fault && faultOn(worker, fault),
  });
  return {
    sandbox,
    makers: answer.makers.map(probed),
    checker: answer.checker && probed(answer.checker),
    council: answer.council.map(probed),
    fleet: new Dispatcher(project, server, remote, worker, answer.sandbox),
  };
}

/** A handshake is not sealed, and stays in Temporal's records. So it names the agents, and nothing of the work. */
function agentConfigOf(loop: Draft): AgentConfig {
  const { dir, mode, makers, checker, checkerNamed, checkerDeclined, council, prove } = loop;
  return { dir, mode, makers, checker, checkerNamed, checkerDeclined, council, prove, risk: startingTier(loop) };
}

async function shakeHands(server: Server, remote: Remote, call: Handshake): Promise<Answer> {
  const id = `handshake-${randomUUID()}`;
  const signal = AbortSignal.timeout(PROBE_MS + ANSWER_MS);
  // A worker of another version fails the call, so that in a fleet that is half upgraded another may take it.
  const retry = { maximumAttempts: 8, initialInterval: 50, backoffCoefficient: 1 };
  const limits = {
    scheduleToStartTimeout: ANSWER_MS,
    startToCloseTimeout: PROBE_MS,
    heartbeatTimeout: ANSWER_MS,
    retry,
  };
  try {
    await server.start(HANDSHAKE, { id, taskQueue: HANDSHAKE_QUEUE, args: [call], ...limits }, signal);
    return await server.result<Answer>(id, signal);
  } catch (error) {
    if (!(error instanceof Failed)) throw error;
    if (!error.timeout)
      throw new PawlError(error.message, `Install Pawl ${VERSION} on the workers, and start them again.`);
    const { address, namespace } = server.settings;
    throw new PawlError(
      `No worker answers in namespace "${namespace}" of the Temporal server at ${address}.`,
      `Start one, on any machine that reaches that server: pawl worker --fleet ${quoted(remote.url)}`,
    );
  }
}
