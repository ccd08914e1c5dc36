import fs from 'node:fs';
import path from 'node:path';
import { type Json, parseObject } from '../../agents/json.ts';
import { emptyFolder, remove } from '../../system/files.ts';
import { Lines } from '../../system/output.ts';
import { quoted } from '../../system/quote.ts';
import client from './client.cjs?raw';

const POLL_MS = 50;
/** No more of a maker's questions is read at one look. */
const READ_BYTES = 256 * 1024;

/** What the maker's command prints, and how it exits. */
export interface Answer {
  code: number;
  stdout?: string;
  stderr?: string;
}

/**
 * How a command in a sandbox reaches the run: by two files, since no socket gets through every agent's own sandbox.
 * Both are opened before the maker starts, so whatever it does to the folder, Pawl touches no other file.
 */
export class Mailbox {
  /** It has the maker's `pawl`. */
  readonly bin: string;
  /** All that a question needs to write to. */
  readonly inbox: string;
  private readonly questions: number;
  private readonly answers: number;
  private readonly poll: NodeJS.Timeout;
  private isOpen = true;

  constructor(
    private readonly folder: string,
    onQuestion: (question: Json) => Promise<Answer>,
  ) {
    this.bin = path.join(folder, 'bin');
    this.inbox = path.join(folder, 'in');
    for (const one of [folder, this.bin, this.inbox]) emptyFolder(one);
    const script = path.join(folder, 'client.cjs');
    fs.writeFileSync(script, client);
    const launcher = `#!/bin/sh\nNODE_OPTIONS= exec ${quoted(process.execPath)} ${quoted(script)} "$@"\n`;
    fs.writeFileSync(path.join(this.bin, 'pawl'), launcher, { mode: 0o755 });
    this.questions = fs.openSync(path.join(this.inbox, 'questions'), 'wx+');
    this.answers = fs.openSync(path.join(folder, 'answers'), 'ax');

    const lines = new Lines((line) => {
      const question = parseObject(line);
      if (question) void onQuestion(question).then((answer) => this.send({ id: question.id, ...answer }));
    });
    const buffer = Buffer.alloc(READ_BYTES);
    this.poll = setInterval(() => {
      lines.add(Buffer.from(buffer.subarray(0, fs.readSync(this.questions, buffer))));
    }, POLL_MS);
  }

  close(): void {
    this.isOpen = false;
    clearInterval(this.poll);
    fs.closeSync(this.questions);
    fs.closeSync(this.answers);
    // That ends the wait of a command which has outlived the maker.
    remove(this.folder);
  }

  private send(answer: object): void {
    try {
      if (this.isOpen) fs.writeSync(this.answers, `${JSON.stringify(answer)}\n`);
    } catch {
      // The disk is full, and the run's own next write will say so.
    }
  }
}
