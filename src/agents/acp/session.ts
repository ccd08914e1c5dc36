import path from 'node:path';
import type {
  AgentCapabilities,
  ClientContext,
  McpServer,
  NewSessionResponse,
  RequestPermissionRequest,
  RequestPermissionResponse,
} from '@agentclientprotocol/sdk/unstable';
import type { Unavailable } from '../../core/turn.ts';
import { isCheckerWithShell, type TurnRequest } from '../adapter.ts';
import { listOf, objectOf, textOf } from '../json.ts';
import { shorten, unavailable } from '../wording.ts';
import { endingOfError, wordsOf } from './endings.ts';
import type { AcpLaunch } from './launch.ts';

/** The kinds of tool that Pawl allows when it is asked. A maker may use any. */
const ALLOWED = { checker: ['read', 'search', 'think'], council: ['think'] };
/** The modes in which agents ask Pawl, and neither act unasked nor pay another model to decide. */
const ASKING = { maker: ['default'], other: ['default', 'approve', 'read-only', 'ask'] };
/** Codex's own sandbox may not start inside Pawl's. */
const UNCONFINED = 'agent-full-access';

/** Goes on with the request's session, or starts one. */
export async function openSession(
  agent: ClientContext,
  can: AgentCapabilities,
  { servers }: AcpLaunch,
  request: TurnRequest,
): Promise<NewSessionResponse> {
  const { site, resume } = request;
  const beyond = site.cwd && can.sessionCapabilities?.additionalDirectories && { additionalDirectories: [site.root] };
  const place = { cwd: path.join(site.root, site.cwd), mcpServers: serversFor(can, servers, request), ...beyond };
  if (!resume) return agent.request('session/new', place);
  const method = can.sessionCapabilities?.resume ? 'session/resume' : 'session/load';
  return { ...(await agent.request(method, { ...place, sessionId: resume.id })), sessionId: resume.id };
}

function serversFor(
  { mcpCapabilities }: AgentCapabilities,
  servers: AcpLaunch['servers'],
  { onActivity }: TurnRequest,
): McpServer[] {
  const pairs = (values: Record<string, string>) => Object.entries(values).map(([name, value]) => ({ name, value }));
  return Object.entries(servers).flatMap(([name, server]): McpServer[] => {
    if ('command' in server) return [{ name, ...server, env: pairs(server.env) }];
    if (mcpCapabilities?.[server.type]) return [{ name, ...server, headers: pairs(server.headers) }];
    onActivity(`it takes no MCP server over ${server.type}, so it goes without ${name}`);
    return [];
  });
}

/** An agent that refuses the mode still works, in the one that it has. */
export async function chooseMode(
  agent: ClientContext,
  session: NewSessionResponse,
  { role = 'maker', site }: TurnRequest,
): Promise<void> {
  const { sessionId, modes } = session;
  const offered = listOf(modes?.availableModes).map((mode) => objectOf(mode).id);
  const wanted = role === 'maker' ? [...ASKING.maker, ...(site.isConfined ? [UNCONFINED] : [])] : ASKING.other;
  const modeId = wanted.find((id) => offered.includes(id));
  if (modeId && modeId !== modes?.currentModeId)
    await agent.request('session/set_mode', { sessionId, modeId }).catch(() => {});
}

/** Returns why it cannot use the model. A list need not have every model, so the agent has the last word. */
export async function chooseModel(
  agent: ClientContext,
  { sessionId, configOptions }: NewSessionResponse,
  launch: AcpLaunch,
): Promise<Unavailable | undefined> {
  const { model, title } = launch;
  if (!model) return undefined;
  const option = listOf(configOptions)
    .map(objectOf)
    .find(({ category, id }) => id === 'model' || (category === 'model' && id !== 'provider'));
  const groups = listOf(option?.options).map(objectOf);
  const offered = groups.flatMap((one) => listOf(one.options ?? [one])).map(objectOf);
  const byName = offered.find(({ name }) => textOf(name).toLowerCase() === model.toLowerCase());
  const value = offered.some(({ value }) => value === model) ? model : textOf(byName?.value) || model;
  try {
    if (option) await agent.request('session/set_config_option', { sessionId, configId: textOf(option.id), value });
    else await agent.request('session/set_model', { sessionId, modelId: model });
    return undefined;
  } catch (error) {
    const ending = endingOfError(error, launch);
    if (ending.kind === 'unavailable') return ending;
    const names = shorten(offered.map(({ value }) => textOf(value).replace(/\p{Cc}/gu, '')).join(', '), 300);
    const remedy = names ? `Choose one of ${names}` : 'Choose the model in its own settings instead';
    return unavailable('model', `${title} cannot use its model`, wordsOf(error), remedy);
  }
}

/** Nobody is there to ask. "Always" comes last, since the agent may store it in the user's settings. */
export function permit(
  { toolCall, options }: RequestPermissionRequest,
  { role = 'maker', site }: TurnRequest,
): RequestPermissionResponse & { isDenied: boolean } {
  const mayRun = toolCall.kind === 'execute' && isCheckerWithShell({ role, site });
  const isAllowed = role === 'maker' || mayRun || ALLOWED[role].includes(toolCall.kind ?? '');
  const kinds = isAllowed ? ['allow_once', 'allow_always'] : ['reject_once'];
  const [chosen] = kinds.flatMap((kind) => options.filter((option) => option.kind === kind));
  if (!chosen) return { outcome: { outcome: 'cancelled' }, isDenied: true };
  return { outcome: { outcome: 'selected', optionId: chosen.optionId }, isDenied: !isAllowed };
}
