import { messageOf, PawlError } from '../../system/errors.ts';
import { detached } from '../reports/cases.ts';
import { countEslintJson } from './eslint.ts';
import type { Ledger } from './ledger.ts';
import { countSarif, MAX_SARIF_BYTES } from './sarif.ts';

const ESLINT = '[{"filePath":';
const SARIF_START = /^\{\s*"(\$schema|version|runs)"\s*:/;
const SARIF_SIGN = /"\$schema"\s*:\s*"[^"]*sarif|"driver"\s*:/;
const BYTES_PER_LINE = 16;

/** Picks ESLint's JSON and SARIF logs out of standard output. One that is cut off must not pass for a smaller count. */
export class JsonOutput {
  private readonly ledger: Ledger;
  private readonly readsSarif: boolean;
  /** An indented document, from its `{` on. */
  private lines?: string[];
  private size = 0;
  private problem?: string;

  constructor(ledger: Ledger, readsSarif: boolean) {
    this.ledger = ledger;
    this.readsSarif = readsSarif;
  }

  line(text: string): void {
    if (this.lines && this.continues(text, this.lines)) return;
    if (text.startsWith(ESLINT) && text.includes('"messages":[')) this.eslint(text);
    if (!this.readsSarif || !text.startsWith('{')) return;
    if (text === '{') {
      this.lines = [text];
      this.size = 0;
    } else if (SARIF_START.test(text)) {
      this.sarif(text);
    }
  }

  /** Throws if a document could not be read. */
  end(): void {
    this.close();
    if (this.problem)
      throw new PawlError(this.problem, 'Have the tool write SARIF to a file, and name it in `report`.');
  }

  private continues(text: string, lines: string[]): boolean {
    if (lines.length === 1 && !SARIF_START.test(`{${text}`)) {
      this.lines = undefined;
      return false;
    }
    const inside = text === '}' || /^\s/.test(text);
    if (inside) {
      const kept = detached(text.trim());
      lines.push(kept);
      this.size += kept.length + BYTES_PER_LINE;
    }
    if (!inside || text === '}' || this.size > MAX_SARIF_BYTES) this.close();
    return inside;
  }

  private close(): void {
    const text = this.lines?.join('');
    this.lines = undefined;
    if (text) this.sarif(text, this.size > MAX_SARIF_BYTES);
  }

  private sarif(text: string, oversized = false): void {
    if (!text.includes('"runs"') || !SARIF_SIGN.test(text)) return;
    try {
      if (oversized) throw new Error('it is larger than 64 MB');
      countSarif(text, this.ledger);
    } catch (error) {
      this.problem ??= `The SARIF on standard output could not be read: ${messageOf(error)}`;
    }
  }

  private eslint(text: string): void {
    try {
      countEslintJson(JSON.parse(text), this.ledger);
    } catch {
      this.problem ??= "ESLint's JSON could not be read: it is truncated, or longer than 8 MB.";
    }
  }
}
