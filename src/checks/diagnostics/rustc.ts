import { createHash } from 'node:crypto';
import { detached } from '../reports/cases.ts';
import type { Diagnostic, Ledger, Reader } from './ledger.ts';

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

/**
 * rustc and clippy, in the human and short formats. Only a diagnostic with a place counts.
 * Lints are counted apart, as `clippy`: any error of the compiler's own hides them.
 */
export function rustc(ledger: Ledger): Reader {
  const run = new CargoRun(ledger);
  return {
    line(text, previous) {
      const progress = PROGRESS.exec(text);
      if (progress) return run.progress(progress[1]);
      if (DENIED.test(text)) run.deniesLints = true;
      const [, file, line, column, short] = ARROW.exec(text) ?? SHORT.exec(text) ?? [];
      const [, level, code, message = ''] = (file && HEADING.exec(short ?? previous)) || [];
      if (!level || !run.isNew([file, line, column, message].join())) return;
      const found = { file, line, text: code ? `${code} ${message}` : message };
      const stops = code ? STOPS_CHECKING.test(code) : PARSE_ERROR.test(message);
      if (level === 'warning') ledger.add('clippy', { ...found, severity: 'warning' });
      else if (stops) ledger.add('rustc', { ...found, severity: 'blocking' });
      else if (code || short) ledger.add(code ? 'rustc' : 'clippy', { ...found, severity: 'error' });
      else run.addUncoded(found);
    },
    end: () => run.end(),
  };
}

/** One run of cargo, which compiles a file once for the library and again for its tests. */
class CargoRun {
  deniesLints = false;
  private readonly ledger: Ledger;
  private readonly seen = new Set<string>();
  private uncoded: Omit<Diagnostic, 'severity'>[] = [];

  constructor(ledger: Ledger) {
    this.ledger = ledger;
  }

  /** A run that fails has no last line, but the next one starts on the same crate again. */
  progress(crate?: string): void {
    if (crate && this.isNew(crate)) return;
    this.end();
    if (crate) this.isNew(crate);
  }

  isNew(text: string): boolean {
    const key = createHash('sha256').update(text).digest('base64');
    if (this.seen.has(key)) return false;
    if (this.seen.size < MAX_REMEMBERED) this.seen.add(key);
    return true;
  }

  /** An error without a code is a denied lint, or comes from parsing or a macro. A later note tells which. */
  addUncoded({ file = '', line, text }: Omit<Diagnostic, 'severity'>): void {
    const found = { file: detached(file), line, text: detached(text.slice(0, 300)) };
    if (this.deniesLints || this.uncoded.length >= 1000) this.ledger.add('clippy', { ...found, severity: 'error' });
    else this.uncoded.push(found);
  }

  end(): void {
    const severity = this.deniesLints ? 'error' : 'blocking';
    for (const found of this.uncoded) this.ledger.add(this.deniesLints ? 'clippy' : 'rustc', { ...found, severity });
    this.uncoded = [];
    this.deniesLints = false;
    this.seen.clear();
  }
}
