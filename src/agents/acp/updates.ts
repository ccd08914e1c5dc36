import type { Progress, Resumed } from '../adapter.ts';
import { amountOf, type Json, objectOf, sumOf, textOf } from '../json.ts';
import { MAX_OBJECT } from '../reply.ts';

const ANSWERS = ['agent_message_chunk', 'tool_call', 'tool_call_update'];
/** Copilot and goose tell of a failed request as if the model had said it, and then end the turn as usual. */
const COMPLAINT = /^\n*(Ran into this error|Network error|Error): /;

/** Takes the updates of one turn into its progress. An agent may send anything, so nothing is taken on trust. */
export class Updates {
  /** Set while the last thing that it said was an error. */
  complaint?: string;
  private tool?: { id: unknown; kind?: unknown };
  private messageId: unknown;

  constructor(
    private readonly progress: Progress,
    private readonly resumed?: Resumed,
  ) {}

  /** Whether the model has had its say, which shows that the session holds the brief. */
  isAnswer(update: Json): boolean {
    return ANSWERS.includes(textOf(update.sessionUpdate)) && !this.complaint;
  }

  /** Returns what the agent is doing now. */
  read(update: Json): string | undefined {
    if (update.sessionUpdate === 'agent_message_chunk') this.onText(update);
    if (update.sessionUpdate === 'usage_update') this.onCost(objectOf(update.cost));
    return /^tool_call(_update)?$/.test(textOf(update.sessionUpdate)) ? this.onTool(update) : undefined;
  }

  /** A prompt's response counts all since the program started. */
  onTotal(usage: unknown): void {
    this.progress.usage = { ...this.progress.usage, tokens: Math.max(tokensIn(usage), this.progress.usage.tokens) };
  }

  private onText({ content, messageId, _meta }: Json): void {
    const { progress } = this;
    // Qwen Code counts each request here, and not in its response.
    progress.usage = { ...progress.usage, tokens: progress.usage.tokens + tokensIn(objectOf(_meta).usage) };
    const text = textOf(objectOf(content).text);
    if (!text) return;
    if (messageId !== this.messageId || progress.message.length > 2 * MAX_OBJECT)
      progress.message = messageId === this.messageId ? progress.message.slice(-MAX_OBJECT) : '';
    this.messageId = messageId;
    progress.message += text;
    if (text.trim()) this.complaint = COMPLAINT.test(text) ? text.replace(COMPLAINT, '') : undefined;
  }

  /** The amount is the session's. One that has fallen was begun anew, and is this turn's alone. */
  private onCost({ amount, currency }: Json): void {
    const total = currency === 'USD' ? amountOf(amount) : undefined;
    if (total === undefined) return;
    const before = this.resumed?.counted.cost ?? 0;
    this.progress.usage = { ...this.progress.usage, cost: total < before ? total : total - before };
  }

  private onTool({ sessionUpdate, toolCallId: id, kind, title, rawInput, status }: Json): string | undefined {
    // A call that runs in the background may end after the last message.
    if (sessionUpdate === 'tool_call') {
      this.progress.message = '';
      this.complaint = undefined;
    }
    this.tool = { id, kind: kind ?? (this.tool?.id === id ? this.tool?.kind : undefined) };
    if (sessionUpdate !== 'tool_call' && (status === 'completed' || status === 'failed')) return undefined;
    if (this.tool.kind !== 'execute') return textOf(title);
    // Some announce a call before the model has written its command.
    const input = objectOf(rawInput);
    const isAnnounced = rawInput !== undefined && Object.keys(input).every((key) => key === 'cwd');
    const command = isAnnounced ? '' : textOf(input.command) || textOf(title);
    return command && `$ ${command}`;
  }
}

function tokensIn(usage: unknown): number {
  return Math.max(sumOf(usage, ['totalTokens']), sumOf(usage, ['inputTokens', 'outputTokens']));
}
