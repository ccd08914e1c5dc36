import type { Ending, Turn, Unavailable } from '../core/turn.ts';
import { type Exit, shell } from '../system/process.ts';
import type { TurnRequest } from './adapter.ts';
import { complaintOf, parseObject } from './json.ts';
import { closingObject, MAX_OBJECT, replyOf } from './reply.ts';
import { activityLine, failedExit, refusal, statusIn, unavailable } from './wording.ts';

const ACTIVITY_MS = 100;
/** The last line of an object that is fenced, or spread over lines. */
const CLOSES = /^\}\s*$|`\s*$/;
/** A complaint is often followed by a line or two of advice. */
const LAST_WORDS = 3;
/** A fault in the program itself. Its traceback may well quote a line that handles rate limits. */
const BUG = /^\s*(Attribute|Import|ModuleNotFound|Name|Reference|Syntax|Assertion)Error\b/;

/** One turn of any shell command. */
export async function commandTurn(command: string, request: TurnRequest): Promise<Turn> {
  const { site, env, timeoutMs, silenceMs, signal, scrub = String } = request;
  let lastLines: string[] = [];
  let lastStdout = '';
  let stdout = '';
  let pending: NodeJS.Timeout | undefined;

  const show = (): void => {
    clearTimeout(pending);
    pending = undefined;
    const activity = activityLine(scrub(lastLines.at(-1) ?? ''), site.root);
    if (activity) request.onActivity(activity);
  };
  const onLine = (line: string, stream: 'stdout' | 'stderr'): void => {
    if (!line.trim()) return;
    lastLines = [...lastLines, line].slice(-LAST_WORDS);
    if (stream === 'stdout') {
      lastStdout = line;
      stdout = `${stdout.length > 2 * MAX_OBJECT ? stdout.slice(-MAX_OBJECT) : stdout}\n${line}`;
    }
    // A command can print far faster than anyone reads.
    pending ??= setTimeout(show, ACTIVITY_MS);
  };
  const exit = await site.run({
    argv: shell(command),
    input: request.brief,
    env,
    timeoutMs,
    silenceMs,
    signal,
    onLine,
  });
  if (pending) show();

  const answer = CLOSES.test(lastStdout) ? closingObject(scrub(stdout)) : parseObject(scrub(lastStdout));
  return {
    ending: await endingOf(
      command,
      request,
      exit,
      lastLines.map((line) => scrub(line)),
    ),
    reply: replyOf(answer),
    answer,
    usage: { tokens: 0, cost: null },
    output: exit.output,
  };
}

async function endingOf(command: string, request: TurnRequest, exit: Exit, lastLines: string[]): Promise<Ending> {
  if (request.signal.aborted) return { kind: 'interrupted' };
  if (exit.code === 0 && !exit.cut) return { kind: 'done' };
  const missing = exit.code === 127 && (await missingProgram(command, request));
  if (missing) return unavailable('program', `${missing} was not found`, '', `Install ${missing} or put it on PATH`);
  const outage =
    exit.cut || lastLines.some((line) => BUG.test(line)) ? undefined : lastLines.map(outageIn).findLast(Boolean);
  return outage ?? failedExit('The command', exit, lastLines.at(-1) ?? '');
}

/** A command has no events, so its last words are all that tells an outage from a crash. */
function outageIn(line: string): Unavailable | undefined {
  const said = complaintOf(line);
  const status = statusIn(said);
  return status ? refusal('The command', status, said, 'Log it in') : undefined;
}

/** Exit 127 may also come from deep inside a command that did start, and that is a failure like any other. */
async function missingProgram(command: string, { site, env, signal }: TurnRequest): Promise<string | undefined> {
  const program = /^\s*([\w./-]+)(\s+[^\s(]|\s*$)/.exec(command)?.[1];
  if (!program) return undefined;
  const lookup = await site.run({ argv: shell(`command -v ${program}`), env, signal });
  return lookup.code === 0 || lookup.cut ? undefined : program;
}
