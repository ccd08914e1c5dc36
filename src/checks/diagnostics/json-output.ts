import { messageOf, PawlError, succeeds } from '../../system/errors.ts';
import { detached } from '../reports/cases.ts';
import { countEslintJson } from './eslint.ts';
import { countSarif, MAX_SARIF_BYTES } from './sarif.ts';
import type { Totals } from './totals.ts';

const ESLINT = '[{"filePath":';
const SARIF_START = /^\{\s*"(\$schema|version|runs)"\s*:/;
const SARIF_SIGN = /"\$schema"\s*:\s*"[^"]*sarif|"driver"\s*:/;
const BYTES_PER_LINE = 16;

/** Picks ESLint's JSON and SARIF logs out of standard output. One that is cut off must not pass for a smaller count. */
export function jsonOutput(totals: Totals, readsSarif: boolean): { line(text: string): void; end(): void } {
  /** An indented document, from its `{` on. */
  let open: { lines: string[]; size: number } | undefined;
  let problem: string | undefined;

  function continues(text: string): boolean {
    if (open?.lines.length === 1 && !SARIF_START.test(`{${text}`)) open = undefined;
    if (!open) return false;
    const inside = text === '}' || /^\s/.test(text);
    if (inside) {
      const kept = detached(text.trim());
      open.lines.push(kept);
      open.size += kept.length + BYTES_PER_LINE;
    }
    if (!inside || text === '}' || open.size > MAX_SARIF_BYTES) close();
    return inside;
  }

  function close(): void {
    if (open) sarif(open.lines.join(''), open.size > MAX_SARIF_BYTES);
    open = undefined;
  }

  function sarif(text: string, oversized = false): void {
    if (!text.includes('"runs"') || !SARIF_SIGN.test(text)) return;
    try {
      if (oversized) throw new Error('it is larger than 64 MB');
      countSarif(text, totals);
    } catch (error) {
      problem ??= `The SARIF on standard output could not be read: ${messageOf(error)}`;
    }
  }

  function eslint(text: string): void {
    if (!succeeds(() => countEslintJson(JSON.parse(text), totals)))
      problem ??= "ESLint's JSON could not be read: it is truncated, or longer than 8 MB.";
  }

  return {
    line(text) {
      if (continues(text)) return;
      if (text.startsWith(ESLINT) && text.includes('"messages":[')) eslint(text);
      if (!readsSarif) return;
      if (text === '{') open = { lines: [text], size: 0 };
      else if (SARIF_START.test(text)) sarif(text);
    },
    /** Throws if a document could not be read. */
    end() {
      close();
      if (problem) throw new PawlError(problem, 'Have the tool write SARIF to a file, and name it in `report`.');
    },
  };
}
