/** What a maker may say in its last line. None of it ends a run well by itself. */
export interface Reply {
  hypothesis?: string;
  approach?: string;
  lesson?: string;
  /** Why tests or configuration must change. */
  amend?: string;
  /** Why no test can show the work. */
  no_test?: string;
  /** Why the tests that failed before have nothing to do with the goal. */
  unrelated?: string;
  blocked?: string;
}

export interface Usage {
  /** Input, cached input and output, each counted once. */
  tokens: number;
  /** US dollars, or null when the agent does not say. */
  cost: number | null;
}

/** Why an agent could not work. A `limit` and a `server` error pass by themselves, and the others need a human. */
export type Lack = 'program' | 'login' | 'credit' | 'model' | 'limit' | 'server';

/** No fault of the work. `until` is when a limit resets, in milliseconds since 1970, if the agent says. */
export interface Unavailable {
  kind: 'unavailable';
  cause: Lack;
  why: string;
  hint: string;
  /** The hint without its last step, for a command that goes on in another way. */
  remedy?: string;
  until?: number;
  /** The agent could go on past this limit for money, and a try may be billed. A cost budget allows that. */
  billable?: boolean;
}

/** How a turn ended. `denied` names the tools that were refused on the way. `interrupted` means that Pawl was stopped. */
export type Ending =
  | { kind: 'done'; denied?: string[] }
  | { kind: 'interrupted' }
  | { kind: 'failed'; cause: 'crash' | 'cap' | 'time' | 'silence'; why: string }
  | Unavailable;

export type AgentRole = 'maker' | 'checker' | 'council';

/** One turn of an agent. */
export interface Turn {
  ending: Ending;
  reply: Reply;
  /** The JSON object that ended the turn, whatever the role. Nothing has validated it. */
  answer?: Record<string, unknown>;
  usage: Usage;
  /** What it printed. */
  output: string;
  /** It was to resume a session, and failed before the model had answered. */
  isSessionLost?: boolean;
}

/** A maker's place in the contract's list, or the checker. */
export type AgentId = number | 'checker';

/** Why an agent cannot work. Without `retry`, waiting will not help. */
export interface Outage {
  ending: Unavailable;
  /** How many turns in a row it has missed. */
  missed: number;
  retry?: number;
}

export interface Wait {
  until: number;
  why: string;
}
