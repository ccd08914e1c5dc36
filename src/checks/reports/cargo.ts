import fs from 'node:fs';
import path from 'node:path';
import { withoutColours } from '../command.ts';
import { CargoBlock, DOC_TESTS } from './cargo-block.ts';
import { type Batch, type Case, detached, MAX_REPORT_BYTES, runError } from './cases.ts';

const OPENS = /^running (\d+) tests?$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a coloured line starts with an escape
const FROM_CARGO = /^(?:error|\u001b| +[-RDF\u001b])/;
const BINARY = /^ +Running (?:(unittests )?(\S+\.rs) \(|`).*\/deps\/([\w-]+)-[\da-f]{16}(?:\)$|`$| )/;
const COMPILER_ERROR = /^(error(\[E\d+\])?: | +--> )/;
const MAX_LINE = 4000;
const MAX_BINARIES = 100_000;
const BYTES_PER_BLOCK = 500;

/** Reads the output of `cargo test`. Standard error names the binaries, and standard output has a block for each. */
export class CargoOutput {
  private readonly binaries: string[] = [];
  private readonly blocks: CargoBlock[] = [];
  private compilerErrors = '';
  private unbuilt = false;
  private benchmarks = false;
  private kept = 0;

  stdout(raw: string): void {
    if (this.kept > MAX_REPORT_BYTES) return;
    const block = this.blocks.at(-1);
    const planned = block?.explaining ? undefined : OPENS.exec(raw)?.[1];
    if (planned !== undefined) {
      this.blocks.push(new CargoBlock(Number(planned)));
      this.kept += BYTES_PER_BLOCK;
    } else if (block && !block.summary) {
      this.kept += block.add(withoutColours(raw.slice(0, MAX_LINE)));
    }
    // After `2>&1`, cargo's own lines come here too.
    if (!block?.explaining) this.stderr(raw);
  }

  stderr(raw: string): void {
    if (!FROM_CARGO.test(raw)) return;
    const text = withoutColours(raw.slice(0, MAX_LINE));
    if (/^error: (could not compile|failed to run custom build command)/.test(text)) this.unbuilt = true;
    if (this.compilerErrors.length < MAX_LINE && COMPILER_ERROR.test(text))
      this.compilerErrors += detached(`${text}\n`);
    if (!text.startsWith('   ') || this.binaries.length >= MAX_BINARIES) return;
    if (text.startsWith('    Finished `bench`')) this.benchmarks = true;
    if (text.startsWith('   Doc-tests ')) this.binaries.push(DOC_TESTS);
    // Under --verbose, cargo also says that it is running the compiler.
    const [, unit, source, name] = (!text.includes(' --crate-name ') && BINARY.exec(text)) || [];
    if (name) this.binaries.push(detached(unit ? `${name} ${source}` : (source ?? name)));
  }

  /** Only the shim can tell a `cargo test` that did not compile from a `cargo clippy`, or from what a test printed. */
  batches(logFolder: string, besideAnotherRunner: boolean): Batch[] {
    const shimmed = fs.existsSync(path.join(logFolder, 'cargo-test'));
    const evident = this.binaries.length > 0 || this.blocks.some((block) => block.summary);
    if (!shimmed && (besideAnotherRunner || this.benchmarks || !evident)) return [];
    if (this.kept > MAX_REPORT_BYTES) {
      return [{ format: 'cargo', cases: [runError('cargo test', 'Its results are larger than 200 MB.')] }];
    }
    if (this.blocks.length > 0) return [{ format: 'cargo', cases: this.cases() }];
    const error = runError('cargo test', `The tests do not compile.\n${this.compilerErrors}`);
    return this.unbuilt ? [{ format: 'cargo', cases: [error] }] : [];
  }

  /** The two streams keep no order between them, so blocks and binaries are paired by their number. */
  private cases(): Case[] {
    let next = 0;
    return this.blocks.flatMap((block, index) => {
      // One crate's doc-tests may come in two blocks.
      if (block.kind === 'doc-tests') {
        if (this.binaries[next] === DOC_TESTS) next++;
        return block.cases(DOC_TESTS);
      }
      while (block.kind === 'tests' && this.binaries[next] === DOC_TESTS) next++;
      return block.cases(this.binaries[next++] ?? `binary ${index + 1}`);
    });
  }
}
