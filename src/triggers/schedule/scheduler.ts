import { CronPattern } from 'croner';
import type { KnownName } from '../../core/agent.ts';
import type { Draft } from '../../core/contract.ts';
import { agentsNamedIn } from '../../core/named-agents.ts';
import { clip } from '../../core/words.ts';
import type { LoopTrigger } from '../../loop-file/loop.ts';
import { intervalMs } from '../../loop-file/trigger.ts';
import type { Project } from '../../storage/home.ts';
import type { TriggerTarget } from '../../storage/ticks.ts';
import { PawlError } from '../../system/errors.ts';
import { runProcess } from '../../system/process.ts';
import { noTrigger } from '../trigger.ts';

export interface Subject {
  project: Project;
  target: TriggerTarget;
  draft: Draft;
  trigger?: LoopTrigger;
  /** The script that ticks on this machine. */
  launcher: string;
}

/** A file, or the lines that go into one. */
export interface Piece {
  path: string;
  text: string;
}

export interface Scheduler {
  /** It starts the launcher: by the clock, or at an event. */
  local?: 'clock' | 'event';
  notes: string[];
  pieces(subject: Subject): Piece[] | Promise<Piece[]>;
  /** In place of writing each piece as a file, and of removing it. */
  write?(piece: Piece, key: string): Promise<void> | void;
  erase?(file: string, key: string): Promise<void> | void;
  start?(key: string, files: string[]): Promise<unknown>;
  stop?(key: string): Promise<unknown>;
}

/** The values of each field of a cron line. A field that takes every value is undefined. */
export type Fields = Partial<Record<'minute' | 'hour' | 'day' | 'month' | 'weekday', number[]>>;

/** The agent programs that a tick may start. A loop that names no maker most likely gets Claude Code. */
export function agentsOf({ makers, checker, council, mode }: Draft): KnownName[] {
  const named = [...makers, checker, ...council].flatMap((agent) => {
    if (!agent || 'command' in agent) return [];
    return agent.agent === 'acp' ? agentsNamedIn(agent.acp) : agent.agent;
  });
  return makers.length === 0 && mode !== 'ops' ? ['claude', ...named] : named;
}

export function clockOf({ trigger, target }: Subject, scheduler: string): LoopTrigger {
  if (!trigger) throw noTrigger(`Nothing in ${target.loop}`);
  if (trigger.cron || trigger.every) return trigger;
  throw new PawlError(`The trigger of ${target.loop} is an event, and ${scheduler} takes a time.`, 'Use: pawl serve');
}

export function cronLine({ cron, every = '' }: LoopTrigger, scheduler: string): string {
  if (cron) return withPlainWeekdays(cron.trim().replace(/\s+/g, ' '));
  const minutes = intervalMs(every) / 60_000;
  const divides = (part: number, whole: number): boolean => Number.isInteger(part) && whole % part === 0;
  if (minutes === 24 * 60) return '0 0 * * *';
  if (divides(minutes / 60, 24)) return `0 */${minutes / 60} * * *`;
  if (divides(minutes, 60)) return `*/${minutes} * * * *`;
  throw new PawlError(
    `"every: ${every}" cannot be said to ${scheduler}.`,
    'Use minutes that divide an hour or hours that divide a day, or else pawl serve.',
  );
}

/** Schedulers differ on Sunday as 7 and on `sat-sun`, and all read a list of 0 to 6. */
function withPlainWeekdays(line: string): string {
  return line.replace(/\S*[7a-z]\S*$/i, () => fieldsOf(line).at(-1)?.weekday?.join() ?? '0-6');
}

/** Cron fires when either its day or its weekday fits, so a line that names both is two sets of times. */
export function fieldsOf(line: string): Fields[] {
  const { minute, hour, day, month, dayOfWeek, starDOM, starDOW } = new CronPattern(line);
  const values = (flags: number[], first = 0): number[] | undefined =>
    flags.every(Boolean) ? undefined : flags.flatMap((flag, i) => (flag ? i + first : []));
  const time = { minute: values(minute), hour: values(hour), month: values(month, 1) };
  const days = [{ day: values(day, 1) }, { weekday: values(dayOfWeek) }];
  return (starDOM || starDOW ? [Object.assign({}, ...days)] : days).map((which) => ({ ...time, ...which }));
}

/** For services, which cannot know this machine's time zone. */
export function portableCron(trigger: LoopTrigger, scheduler: string): { cron: string; timezone: string } {
  return { cron: cronLine(trigger, scheduler), timezone: trigger.timezone ?? (trigger.cron ? zoneOf() : 'UTC') };
}

/** For a scheduler that knows only this machine's time zone. */
export function localClockOf(subject: Subject, scheduler: string): LoopTrigger {
  const trigger = clockOf(subject, scheduler);
  if (zoneOf(trigger.timezone) === zoneOf()) return trigger;
  throw new PawlError(
    `This machine's time is that of ${zoneOf()}, and ${scheduler} cannot follow ${trigger.timezone}.`,
    'Take "timezone" out, or use --on systemd or pawl serve.',
  );
}

function zoneOf(timeZone?: string): string {
  return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
}

/** Runs a scheduler's own program, and returns its standard output. A failure that `harmless` matches is none. */
export async function control(argv: string[], harmless?: RegExp, input?: string): Promise<string> {
  let printed = '';
  const onLine = (line: string, stream: string): void => {
    if (stream === 'stdout') printed += `${line}\n`;
  };
  const env = { ...process.env, LC_ALL: 'C' };
  const { code, output } = await runProcess({ argv, cwd: '/', env, input, onLine, timeoutMs: 60_000 });
  if (code === 0 || harmless?.test(output)) return printed;
  const how = code === 127 ? `${argv[0]} is not installed.` : `${argv.join(' ')} failed: ${clip(output, 300)}`;
  throw new PawlError(how, 'Mend that, choose another --on, or use pawl serve.');
}
