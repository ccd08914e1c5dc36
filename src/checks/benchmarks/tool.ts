import type { Amount } from '../../core/units.ts';

/** One result that a tool has reported. */
export interface Benchmark {
  name: string;
  /** Its package, file or class. It tells apart two of one name. */
  group?: string;
  /** The tool's own headline comes first. There is none where the benchmark failed. */
  figures: Amount[];
}

/** The reader of one benchmark tool. Each half gives nothing for what is not that tool's. */
export interface Tool {
  name: string;
  /** A name that comes again is the same benchmark, run once more. */
  repeats?: boolean;
  /** Its names are the user's own commands, which may hold a seed or a temporary path. So their order tells them apart. */
  isOrdered?: boolean;
  /** Its text picks a unit to suit each result. */
  scales?: boolean;
  /** The lines are trimmed, and without colours. */
  text(lines: string[]): Benchmark[];
  json?(documents: unknown[]): Benchmark[];
}

/** No figure, or one. */
export function figure(value: unknown, unit: unknown): Amount[] {
  return typeof value === 'number' && Number.isFinite(value) && typeof unit === 'string' ? [{ value, unit }] : [];
}

/** What lies under some keys of any JSON. */
export function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((parent, key) => Object(parent)[key], value);
}

export function listAt(value: unknown, ...keys: string[]): unknown[] {
  const found = at(value, ...keys);
  return Array.isArray(found) ? found : [];
}

export function textAt(value: unknown, ...keys: string[]): string | undefined {
  const found = at(value, ...keys);
  return typeof found === 'string' && found ? found : undefined;
}

/** "parse (size=10, kind=a)". */
export function withParameters(name: string, parameters: string[]): string {
  return parameters.length > 0 ? `${name} (${parameters.join(', ')})` : name;
}
