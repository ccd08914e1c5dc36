import { randomUUID } from 'node:crypto';
import type { Limits } from '../../checks/command.ts';
import type { Probe } from '../../core/audit/claims.ts';
import { simpleCommands } from '../../loop-file/shell.ts';
import { shell } from '../../system/process.ts';
import type { Site } from '../../system/site.ts';
import { type Line, MAX_BYTES, type Ran } from './probe.ts';

const LIGHT =
  /^([ef]?grep|rg|cat|head|tail|wc|sort|uniq|cut|tr|sed|awk|jq|ls|find|stat|cmp|diff|git|test|\[|echo|printf|true|false)$/;
const BACKGROUND = /(?<![&>])&(?!&)/;
const LONGEST = 2000;
const SHARED_MS = 10_000;
const IN_TURN = 'for probe do /bin/sh -c "$probe" </dev/null; echo "$0$?"; echo "$0" >&2; done';

/** It takes less time than Node needs to start a process, and leaves nothing running that could reach the next probe. */
export function isLight({ run }: Probe): boolean {
  if (run.length > LONGEST || BACKGROUND.test(run)) return false;
  return simpleCommands(run).every(([program = '']) => LIGHT.test(program));
}

/** Runs light probes through one shell. If one hangs or floods, there are no results, and each must run alone. */
export async function runLight(probes: Probe[], site: Site, { timeoutMs, signal }: Limits): Promise<Map<Probe, Ran>> {
  if (probes.length < 2) return new Map();
  const mark = randomUUID();
  const runs = probes.map((): Ran => ({ code: 0, lines: [], output: '' }));
  const finished = { stdout: 0, stderr: 0 };
  const onLine = (line: string, stream: Line[1]): void => {
    const ran = runs[finished[stream]];
    if (!ran) return;
    const [text = '', code] = line.split(mark);
    if (text || code === undefined) ran.lines.push([text, stream]);
    ran.output += code === undefined ? `${text}\n` : text;
    if (code) ran.code = Number(code);
    if (code !== undefined) finished[stream]++;
  };
  const argv = [...shell(IN_TURN), mark, ...probes.map(({ run }) => run)];
  const limits = { timeoutMs: Math.min(timeoutMs ?? SHARED_MS, SHARED_MS), maxBytes: MAX_BYTES };
  const { cut } = await site.run({ argv, ...limits, signal, onLine });
  signal.throwIfAborted();
  const whole = cut ? [] : runs.slice(0, Math.min(finished.stdout, finished.stderr));
  return new Map(whole.map((ran, i) => [probes[i] as Probe, ran]));
}
