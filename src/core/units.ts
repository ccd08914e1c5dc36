/** A number with its unit, which may be empty. */
export interface Amount {
  value: number;
  unit: string;
}

/** `size` is how many of the kind's base unit it holds. */
interface Scale {
  kind: string;
  size: number;
}

const SECONDS: [RegExp, number][] = [
  [/^ps$/i, 1e-12],
  [/^(ns|nsecs?|nanoseconds?)$/i, 1e-9],
  [/^([uµμ](s|secs?)|microseconds?)$/i, 1e-6],
  [/^(ms|msecs?|millis|milliseconds?)$/i, 1e-3],
  [/^(s|secs?|seconds?)$/i, 1],
  [/^(mins?|minutes?)$/i, 60],
  [/^(h|hrs?|hours?)$/i, 3600],
];
const BYTES = /^(?:([kKMGT])(i?)B|([kmg])b|B|bytes?)$/;
const OPERATIONS = /^([kKMG]?)(?:ops?|it|iters?|iterations?)$/;
const PER_OPERATION = /\/(op|iter|it)$/;
const UNWANTED = /err|fail|drop|miss|timeout|retr|alloc|fault/i;
/** In `ops_per_sec` and `tokens_sec`, the last word is what a rate is taken over. */
const BEFORE_RATE = /^(per|ops|reqs?|requests|tokens|rows|frames|msgs|[kmg]i?b|bytes|rate|throughput)$/i;

/** Undefined where the two measure different things. `ns/op` is a time like `ns`. */
export function convert({ value, unit }: Amount, to: string): number | undefined {
  if (unit === to) return value;
  const [from, into] = [scaleOf(unit), scaleOf(to)];
  // Without the rounding, 900 µs would miss a target of 0.9 ms.
  return from.kind === into.kind ? Number(((value * from.size) / into.size).toPrecision(15)) : undefined;
}

/** Between the time of one operation and operations in a second, whichever this is. */
export function inverted(amount: Amount): Amount | undefined {
  const [seconds, rate] = [convert(amount, 's'), convert(amount, 'ops/s')];
  if (seconds) return { value: 1 / seconds, unit: 'ops/s' };
  return rate ? { value: 1 / rate, unit: 's' } : undefined;
}

/** A time or a cost for each operation should fall, and a rate of anything but trouble should rise. Other units do not say. */
export function directionOf(unit: string): 'lower' | 'higher' | undefined {
  const { kind } = scaleOf(unit);
  if (kind === 'time' || PER_OPERATION.test(unit)) return 'lower';
  return kind.endsWith('/time') && !UNWANTED.test(unit) ? 'higher' : undefined;
}

/** The unit that a name such as `ms` or `wall_seconds` tells of. */
export function unitIn(name: string): string | undefined {
  const [last = '', before = ''] = name.split(/[_.\s-]+/).reverse();
  if (BEFORE_RATE.test(before)) return undefined;
  // Alone, these are as often a minimum, a height or a label.
  return !/^(min|h|s|b)$/i.test(last) && ['time', 'bytes'].includes(scaleOf(last).kind) ? last : undefined;
}

/** A number as a user types it: `200`, `1.5ms` or `3000 ops/s`. */
export function typedAmount(typed: string | number): Amount | undefined {
  const parts = /^([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?) ?([\p{L}%][\p{L}/]{0,19})?$/iu.exec(`${typed}`.trim());
  return parts && Number.isFinite(Number(parts[1])) ? { value: Number(parts[1]), unit: parts[2] ?? '' } : undefined;
}

function scaleOf(unit: string): Scale {
  if (/^hz$/i.test(unit)) return { kind: 'operations/time', size: 1 };
  const [top = '', ...under] = unit.replace(PER_OPERATION, '').split('/');
  const scale = simpleScale(top);
  if (under.length === 0) return scale;
  const per = simpleScale(under.join('/'));
  return { kind: `${scale.kind}/${per.kind}`, size: scale.size / per.size };
}

function simpleScale(unit: string): Scale {
  const seconds = SECONDS.find(([name]) => name.test(unit))?.[1];
  if (seconds) return { kind: 'time', size: seconds };
  const [isBytes, prefix, binary, small] = BYTES.exec(unit) ?? [];
  if (isBytes) return { kind: 'bytes', size: (binary ? 1024 : 1000) ** powerOf(prefix ?? small) };
  const [isOperations, multiple] = OPERATIONS.exec(unit) ?? [];
  return isOperations ? { kind: 'operations', size: 1000 ** powerOf(multiple) } : { kind: `"${unit}"`, size: 1 };
}

function powerOf(prefix: string | undefined): number {
  return prefix ? 1 + 'KMGT'.indexOf(prefix.toUpperCase()) : 0;
}
