import type { Tally } from '../../core/results.ts';
import type { Site } from '../../system/site.ts';
import { watchGlob } from '../reports/files.ts';
import { compare } from '../reports/identify.ts';
import { biome } from './biome.ts';
import { eslint } from './eslint.ts';
import { jsonOutput } from './json-output.ts';
import { mypy } from './mypy.ts';
import { ruff } from './ruff.ts';
import { rustc } from './rustc.ts';
import { countSarifFile } from './sarif.ts';
import { type Reader, Totals } from './totals.ts';
import { tsc } from './tsc.ts';

export interface Counter {
  line(text: string, stream: 'stdout' | 'stderr'): void;
  /** Throws a `PawlError` when a SARIF or JSON report is stale, missing, truncated or too large. */
  finish(): Promise<Tally[]>;
}

/** The lines of one stream that share a prefix, and so come from one program. */
interface Channel {
  previous: string;
  readers?: Reader[];
}

const FORMATS = [tsc, eslint, biome, ruff, mypy, rustc];
/** Every line that a format needs matches one of these, and nearly no other does. */
const MIGHT_MATTER = /^ +(?:\d+:\d|--> |[×✖!⚠=] |Checking |Compiling |Finished )|^Found |^✖|error TS|: error:/;
const HAS_PLACE = /\.[a-z]+(?::\d|:cell |: line \d)|━$/;
/** As in `web:lint: ` (turbo), `packages/web lint: ` (pnpm) and `[lint] ` (concurrently). */
const PREFIX = /^(?:[@a-z./][\w./-]{0,100}[: ][a-z][\w:-]{0,50}:(?: |$)|\[[\w:.-]{1,50}\](?: |$))/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: colours and terminal links start with an escape
const ESCAPES = /\u001b(?:\[[\d;]*[A-Za-z]|\][^\u0007\u001b]*(?:\u0007|\u001b\\))/g;
const MAX_LINE = 2000;
const MAX_PREFIXES = 500;

/** Counts what compilers and linters report in one run of a command. Call it just before the command starts. */
export function countDiagnostics(site: Site, sarifGlob?: string): Counter {
  const printed = new Totals(site.root);
  const json = jsonOutput(printed, sarifGlob === undefined);
  const sarifFiles = sarifGlob === undefined ? undefined : watchGlob(sarifGlob, site);
  const channels = { stdout: new Map<string, Channel>(), stderr: new Map<string, Channel>() };
  return {
    line(raw, stream) {
      const plain = raw.includes('\u001b') ? raw.replace(ESCAPES, '') : raw;
      const prefix = PREFIX.exec(plain)?.[0] ?? '';
      const whole = plain.slice(prefix.length);
      if (stream === 'stdout') json.line(whole);
      const channel = channelFor(prefix.trimEnd(), channels[stream]);
      const text = whole.slice(0, MAX_LINE);
      if (MIGHT_MATTER.test(text) || HAS_PLACE.test(text)) {
        channel.readers ??= FORMATS.map((format) => format(printed));
        for (const reader of channel.readers) reader.line(text, channel.previous);
      }
      channel.previous = text;
    },
    async finish() {
      json.end();
      [...channels.stdout.values(), ...channels.stderr.values()].forEach(end);
      const written = new Totals(site.root);
      for (const file of sarifFiles?.() ?? []) countSarifFile(file, written);
      // A tool that both printed and wrote its findings counts once.
      const byTool = new Map([...printed.tallies(), ...written.tallies()].map((tally) => [tally.tool, tally]));
      return [...byTool.values()].sort((a, b) => compare(a.tool, b.tool));
    },
  };
}

function channelFor(prefix: string, channels: Map<string, Channel>): Channel {
  const known = channels.get(prefix);
  if (known) return known;
  if (channels.size >= MAX_PREFIXES) {
    channels.forEach(end);
    channels.clear();
  }
  const channel = { previous: '' };
  channels.set(prefix, channel);
  return channel;
}

function end({ readers = [] }: Channel): void {
  for (const reader of readers) reader.end?.();
}
