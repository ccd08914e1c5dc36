import {
  type ClientContext,
  client,
  type InitializeResponse,
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type Stream,
} from '@agentclientprotocol/sdk/unstable';
import type { Ending } from '../../core/turn.ts';
import { VERSION } from '../../system/version.ts';
import type { Progress, TurnRequest } from '../adapter.ts';
import { complaintOf, type Json, objectOf, textOf } from '../json.ts';
import { closingObject } from '../reply.ts';
import { done, failed, unavailable } from '../wording.ts';
import { endingOfComplaint, endingOfError, endingOfStop, wordsOf } from './endings.ts';
import type { AcpLaunch } from './launch.ts';
import { chooseMode, chooseModel, openSession, permit } from './session.ts';
import { Updates } from './updates.ts';

/** Pawl runs outside the sandbox, so it reads, writes and runs nothing for an agent. */
const NO_CAPABILITIES = { fs: { readTextFile: false, writeTextFile: false }, terminal: false };
const REMINDER = 'That tool is not allowed here. Go on without it, and end with the JSON object that was asked for.';
const MAX_REMINDERS = 5;

/** Pawl's side of the protocol, for one turn. */
export class Client {
  phase: 'greeting' | 'opening' | 'working' = 'greeting';
  private agent?: ClientContext;
  private sessionId = '';
  private canResume = false;
  private hasReplayed = false;
  private isCancelled = false;
  private readonly denied: string[] = [];
  private readonly updates: Updates;

  constructor(
    private readonly launch: AcpLaunch,
    private readonly request: TurnRequest,
    private readonly progress: Progress,
  ) {
    this.updates = new Updates(progress, request.resume);
  }

  /** Returns how the agent ended its turn, or nothing if it went away first. */
  async run(stream: Stream): Promise<Ending | undefined> {
    try {
      return await client({ name: 'pawl' })
        .onRequest('session/request_permission', ({ params }) => this.onPermission(params))
        .connectWith(stream, (agent) => this.converse(agent));
    } catch (error) {
      if (!(error instanceof RequestError)) return undefined;
      const ending = endingOfError(error, this.launch);
      const isCause = ending.kind === 'unavailable' && !(this.phase === 'opening' && this.request.resume);
      return this.phase === 'working' || isCause ? ending : this.unstarted(wordsOf(error));
    }
  }

  /** Returns what the agent is doing now. What comes before the prompt is history, and no part of this turn. */
  onUpdate({ sessionId, update: given }: Json): string | undefined {
    const update = objectOf(given);
    this.hasReplayed ||= this.updates.isAnswer(update);
    if (this.phase !== 'working' || sessionId !== this.sessionId) return undefined;
    const doing = this.updates.read(update);
    if (this.canResume && this.updates.isAnswer(update)) this.progress.session = this.sessionId;
    return doing;
  }

  /** Asks it to end its turn. Returns whether it has one. */
  cancel(): boolean {
    this.isCancelled = true;
    if (this.phase !== 'working') return false;
    this.agent?.notify('session/cancel', { sessionId: this.sessionId }).catch(() => {});
    return true;
  }

  /** It failed before it had its brief, as it would in the next attempt. A fresh session may yet work, or tell why not. */
  unstarted(said: string): Ending {
    const { title, logIn } = this.launch;
    if (this.phase === 'greeting') return this.noProtocol(said);
    if (this.request.resume) return failed(`${title} could not resume its session`, said);
    return unavailable(
      'program',
      `${title} did not open a session`,
      said,
      `It may lack a setting or a login. ${logIn}`,
    );
  }

  private noProtocol(said: string): Ending {
    const { title, mend } = this.launch;
    return unavailable('program', `${title} did not answer as an ACP agent`, said, mend);
  }

  private async converse(agent: ClientContext): Promise<Ending> {
    const { launch, request } = this;
    this.agent = agent;
    const hello: InitializeResponse = await agent.request('initialize', {
      protocolVersion: PROTOCOL_VERSION,
      clientCapabilities: NO_CAPABILITIES,
      clientInfo: { name: 'pawl', version: VERSION },
    });
    const version = objectOf(hello).protocolVersion;
    if (version !== PROTOCOL_VERSION)
      return this.noProtocol(`protocol version ${version}, and not ${PROTOCOL_VERSION}`);

    this.phase = 'opening';
    const can = hello.agentCapabilities ?? {};
    this.canResume = Boolean(can.loadSession || can.sessionCapabilities?.resume);
    const session = await openSession(agent, can, launch, request);
    this.sessionId = textOf(objectOf(session).sessionId);
    if (!this.sessionId) return this.noProtocol('a session without an id');
    await chooseMode(agent, session, request);
    const refused = await chooseModel(agent, session, launch);
    if (refused) return refused;
    // A session that is loaded is told again. An empty one would get a verdict without its goal.
    if (request.resume && !can.sessionCapabilities?.resume && !this.hasReplayed) return this.unstarted('');

    this.phase = 'working';
    return this.prompt(agent, request.brief, MAX_REMINDERS);
  }

  private async prompt(agent: ClientContext, text: string, reminders: number): Promise<Ending> {
    const { sessionId, denied } = this;
    const before = denied.length;
    const response = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    const ending = this.finish(objectOf(response));
    // Copilot and Qwen Code end their turn at a refusal, and wait for a human to say what to do instead.
    const isWaiting = denied.length > before && !closingObject(this.progress.message) && ending.kind !== 'unavailable';
    return isWaiting && reminders > 0 && !this.isCancelled ? this.prompt(agent, REMINDER, reminders - 1) : ending;
  }

  private finish({ stopReason, usage }: Json): Ending {
    const { launch, updates, progress } = this;
    updates.onTotal(usage);
    if (stopReason !== 'end_turn') return endingOfStop(stopReason, launch.title);
    // A model may open its reply with that word too. A server's error may end in an object, but not in a reply.
    const object = closingObject(progress.message);
    if (updates.complaint === undefined || (object && !('error' in object))) return done(new Set(this.denied));
    return endingOfComplaint(complaintOf(updates.complaint), launch);
  }

  private onPermission(asked: RequestPermissionRequest): RequestPermissionResponse {
    if (this.isCancelled) return { outcome: { outcome: 'cancelled' } };
    const { outcome, isDenied } = permit(asked, this.request);
    if (isDenied) this.denied.push(asked.toolCall.kind ?? 'other');
    return { outcome };
  }
}
