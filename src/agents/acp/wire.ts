import { PassThrough } from 'node:stream';
import type { AnyMessage, Stream } from '@agentclientprotocol/sdk/unstable';
import type { Json } from '../json.ts';

const MAX_WAITING = 10_000;

/** Joins the SDK to a process that Pawl runs as it does any other, line by line. */
export class Wire {
  /** The agent's standard input. */
  readonly input = new PassThrough();
  readonly stream: Stream;
  private incoming?: ReadableStreamDefaultController<AnyMessage>;
  private readonly asked = new Set<unknown>();
  private unanswered = 0;

  constructor() {
    const readable = new ReadableStream<AnyMessage>({
      start: (controller) => {
        this.incoming = controller;
      },
      cancel: () => {
        this.incoming = undefined;
      },
    });
    this.stream = { readable, writable: new WritableStream({ write: (message) => this.send(message) }) };
  }

  /** It asks faster than it reads the answers, which would pile up. */
  get isFlooded(): boolean {
    return this.unanswered > MAX_WAITING;
  }

  /** Hands the SDK a request, or a response that it waits for. Of anything else it would complain on the terminal. */
  receive(message: Json): void {
    const isRequest = typeof message.method === 'string' && 'id' in message;
    if (isRequest) this.unanswered++;
    if (isRequest ? !this.isFlooded : this.asked.delete(message.id)) this.incoming?.enqueue(message as AnyMessage);
  }

  /** The process has ended. What it sent last is still read. */
  close(): void {
    this.incoming?.close();
    this.incoming = undefined;
  }

  private send(message: AnyMessage): void {
    const isResponse = !('method' in message);
    if (!isResponse && 'id' in message) this.asked.add(message.id);
    if (!this.input.writable) return;
    this.input.write(`${JSON.stringify(message)}\n`, () => {
      if (isResponse) this.unanswered--;
    });
  }
}
