import { Cron } from 'croner';
import { messageOf, succeeds } from '../system/errors.ts';
import { limitsOf } from './budget.ts';
import type { LoopTrigger } from './loop.ts';

const FIELDS = ['minute', 'hour', 'day', 'month', 'weekday'];
const RANGES = ['0-59', '0-23', '1-31', '1-12 or jan-dec', '0-7 or sun-sat'];
/** Croner also reads forms such as `L` and `5#2`, which no other scheduler would. */
const PART = /^(\*(\/\d+)?|(\d+|[a-z]{3})(-(\d+|[a-z]{3})(\/\d+)?)?)$/i;

/** What is wrong with a cron line, if anything. */
export function cronFault(line: string): string | undefined {
  const fields = line.trim().split(/\s+/);
  if (fields.length !== FIELDS.length) return `it needs 5 fields (${FIELDS.join(', ')}), and has ${fields.length}`;
  const wrong = fields.findIndex((field, i) => {
    const alone = FIELDS.map((_, j) => (i === j ? field : '*')).join(' ');
    return !field.split(',').every((part) => PART.test(part)) || refusal(alone) !== undefined;
  });
  if (wrong < 0) return refusal(fields.join(' '));
  return `its ${FIELDS[wrong]} is ${fields[wrong]}, and takes ${RANGES[wrong]}, as in *, 1,5 or 1-5, or a step such as */2`;
}

function refusal(line: string): string | undefined {
  try {
    return new Cron(line).nextRun() ? undefined : 'that day never comes';
  } catch (error) {
    return messageOf(error);
  }
}

export function isTimeZone(timeZone: string): boolean {
  return succeeds(() => new Intl.DateTimeFormat('en', { timeZone }));
}

export function intervalMs(every: string): number {
  return limitsOf({ time: every }).timeMs ?? 0;
}

export function isOneKind({ cron, timezone, every, watch, webhook }: LoopTrigger): boolean {
  const kinds = [cron, every, watch, webhook].filter((kind) => kind !== undefined);
  return kinds.length === 1 && (timezone === undefined || cron !== undefined);
}
