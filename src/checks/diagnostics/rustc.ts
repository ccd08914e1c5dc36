import { sha256 } from '../../system/files.ts';
import { detached } from '../reports/cases.ts';
import type { Diagnostic, Reader, Totals } from './totals.ts';

const HEADING = /^(error|warning)(?:\[(E\d+)\])?: (.*)/;
const ARROW = /^ +--> (.*\.rs):(\d+):(\d+)$/;
const SHORT = /^(\S.*?\.rs):(\d+):(\d+): ((?:error|warning)\b.*)/;
const PROGRESS = /^ +(?:(?:Checking|Compiling) (\S+ v\S+)|Finished )/;
const DENIED = /^ += note: .*(`-[DF] |`#\[(deny|forbid)\()/;
const PARSE_ERROR =
  /^(expected|unexpected (?!`cfg`)|unknown start|unterminated|mismatched closing|this file contains an)/;
/** Unresolved imports and modules, and unterminated literals and comments. */
const STOPS_CHECKING = /^E0(43[23]|463|58[345]|748|758|76[1-68])$/;
const MAX_REMEMBERED = 100_000;
const MAX_UNCODED = 1000;

/**
 * rustc and clippy, in the human and short formats. Only a diagnostic with a place counts.
 * Lints are counted apart, as `clippy`: any error of the compiler's own hides them.
 */
export function rustc(totals: Totals): Reader {
  // These hold for one run of cargo, which compiles a file once for the library and again for its tests.
  const seen = new Set<string>();
  let uncoded: Omit<Diagnostic, 'severity'>[] = [];
  let deniesLints = false;

  function isNew(text: string): boolean {
    const key = sha256(text);
    if (seen.has(key)) return false;
    if (seen.size < MAX_REMEMBERED) seen.add(key);
    return true;
  }

  /** A run that fails has no last line, but the next one starts on the same crate again. */
  function onProgress(crate?: string): void {
    if (crate && isNew(crate)) return;
    end();
    if (crate) isNew(crate);
  }

  function end(): void {
    const severity = deniesLints ? 'error' : 'blocking';
    for (const found of uncoded) totals.add(deniesLints ? 'clippy' : 'rustc', { ...found, severity });
    uncoded = [];
    deniesLints = false;
    seen.clear();
  }

  return {
    line(text, previous) {
      const progress = PROGRESS.exec(text);
      if (progress) return onProgress(progress[1]);
      if (DENIED.test(text)) deniesLints = true;
      const [, file = '', line, column, short] = ARROW.exec(text) ?? SHORT.exec(text) ?? [];
      const [, level, code, message = ''] = (file && HEADING.exec(short ?? previous)) || [];
      if (!level || !isNew([file, line, column, message].join())) return;
      const found = { file, line, text: code ? `${code} ${message}` : message };
      const stops = code ? STOPS_CHECKING.test(code) : PARSE_ERROR.test(message);
      if (level === 'warning') totals.add('clippy', { ...found, severity: 'warning' });
      else if (stops) totals.add('rustc', { ...found, severity: 'blocking' });
      else if (code) totals.add('rustc', { ...found, severity: 'error' });
      else if (short || deniesLints || uncoded.length >= MAX_UNCODED)
        totals.add('clippy', { ...found, severity: 'error' });
      // An error without a code is a denied lint, or comes from parsing or a macro. A later note tells which.
      else uncoded.push({ file: detached(file), line, text: detached(message.slice(0, 300)) });
    },
    end,
  };
}
