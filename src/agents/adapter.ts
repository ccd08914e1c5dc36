import type { AgentRole, Ending, Unavailable, Usage } from '../core/turn.ts';
import type { Env, Exit } from '../system/process.ts';
import type { Site } from '../system/site.ts';
import type { Json } from './json.ts';

export interface TurnRequest {
  /** Absent, it is `maker`. A CLI in another role takes no instructions or settings from the project. */
  role?: AgentRole;
  brief: string;
  /** The JSON Schema of a checker's or a council member's answer. */
  schema?: object;
  site: Site;
  /** `PAWL_ROLE` and the like, and the agent's own login. It is laid over `site.env`. */
  env: Env;
  /** Absent, the agent gets no MCP tool. */
  connectors?: Connectors;
  /** For a maker: a folder in the site's scratch folder, in which its session outlasts the turn. */
  store?: string;
  /** The session to go on with. */
  resume?: Resumed;
  /** For a maker: how it gets the verdict before its turn ends. */
  dryRuns?: DryRuns;
  timeoutMs?: number;
  /** How long it may print nothing. */
  silenceMs?: number;
  /** US dollars. */
  costLeft?: number;
  tokensLeft?: number;
  /** The run has a cost budget, which allows extra usage past a subscription. */
  mayBill?: boolean;
  signal: AbortSignal;
  /** Gets one short line whenever the agent does something new. */
  onActivity(text: string): void;
  /** Takes keys out of a line before it is read, since a text that has been shortened could hold half of one. */
  scrub?(line: string): string;
  /** Gets the turn's usage so far, whenever that changes. */
  onUsage?(usage: Usage): void;
  /** Gets the session's id, once the model has answered in it. */
  onSession?(id: string): void;
}

export interface DryRuns {
  /** The folder that `pawl check` must be able to write to. */
  writes: string;
  /** The command to run when the maker means to stop. What it prints may send the maker back to work. */
  stopHook: string;
  stopHookSeconds: number;
}

export interface Resumed {
  id: string;
  /** What has been counted for it so far. Some programs report a session's total. */
  counted: Usage;
}

/** What a maker may use. No other MCP server may start. */
export interface Connectors {
  /** Each may be an MCP server, a skill or neither. */
  names: string[];
  /** The real project, under whose path an agent's own settings may list servers. */
  project: string;
  /** Those of the names that the project's `.mcp.json` defines. They win over the agent's own settings. */
  servers: Record<string, McpServer>;
}

export type McpServer =
  | { command: string; args: string[]; env: Record<string, string> }
  | { url: string; type: 'http' | 'sse'; headers: Record<string, string> };

export interface Profile {
  title: string;
  reportsCost: boolean;
  reportsTokens: boolean;
  /** The names of the token-like variables that are its own login. Pawl withholds the others. */
  variables: RegExp | undefined;
  /** The folders of its login, and of its cloud's, which a sandbox lends it. They may not exist yet. */
  homes(env: Env): string[];
}

/** Who an agent would work as, as far as the program itself tells. It never holds a key. */
export interface Account {
  login: 'yes' | 'no' | 'unknown';
  /** It completes "paid by …": "your subscription", "the API key in $NAME". */
  payer?: string;
  /** A variable whose key would be billed although there is a subscription. */
  strayKey?: string;
  /** What to install or type. */
  hint?: string;
}

export interface Readiness extends Account {
  installed: boolean;
  version?: string;
}

/** What an agent's events have told so far. */
export interface Progress {
  /** Set by the terminal event, or by one after which waiting is pointless. */
  ending?: Ending;
  /** Its latest message. */
  message: string;
  /** Its structured output, where that comes apart from the message. */
  answer?: Json;
  usage: Usage;
  /** The session's id. It is set once the model has answered, which shows that the session holds the brief. */
  session?: string;
}

/** Takes one turn's output into its progress. What a method returns is what the agent is doing now. */
export interface Reader {
  event(event: Json): string | undefined;
  /** A line of standard error. An empty text says that the line is not worth quoting. */
  log?(line: string): string | undefined;
  /** The program has exited by itself, and its code may say more than its events did. */
  exit?(code: number): void;
}

/** Runs the agent's program with these arguments, and calls no model. */
export type Ask = (...args: string[]) => Promise<Exit>;

export interface Launch {
  args: string[];
  /** Laid over the request's. */
  env?: Env;
  /** The brief, where the program needs it escaped. */
  input?: string;
}

/** A request, with the loop's own `model` and `args` for this role, and `env` as the program would get it. */
export type LaunchRequest = TurnRequest & { role: AgentRole; model?: string; args: string[] };

/** All that Pawl knows about one agent CLI. */
export interface Adapter {
  program: string;
  title: string;
  /** The command that installs it. */
  install: string;
  /** The version that the tests run. */
  tested: string;
  /** The variables by which a session of this program marks its children. No agent that Pawl starts inherits them. */
  unset: string[];
  /** The texts of the user's own settings files. */
  settings(env: Env): string[];
  profile(env: Env, model?: string): Omit<Profile, 'title' | 'reportsTokens'>;
  /** For an agent whose events do not tell of extra usage. It is asked before each turn. */
  extraUsage?(program: string, request: LaunchRequest): Promise<Unavailable | undefined>;
  /** How to start it for the request's role. It may write to the site's scratch folder, and to a checker's copy. */
  launch(request: LaunchRequest, ask: Ask): Launch | Promise<Launch>;
  reader(progress: Progress, resume?: Resumed): Reader;
  account(env: Env, ask: Ask, model?: string): Promise<Account>;
  /** Where `account` only reads files: whether the program agrees that it has no login. A wrapper may give it one. */
  lacksLogin?(env: Env, ask: Ask): Promise<boolean>;
}

/** A checker runs what a maker wrote, and so gets a shell only inside Pawl's sandbox. */
export function isCheckerWithShell({ role, site }: Pick<TurnRequest, 'role' | 'site'>): boolean {
  return role === 'checker' && site.isConfined === true;
}
