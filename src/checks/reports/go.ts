import fs from 'node:fs';
import readline from 'node:readline';
import { tried } from '../../system/errors.ts';
import { type Batch, type Case, MAX_REPORT_BYTES, runError } from './cases.ts';
import { walk } from './files.ts';
import { GoPackage } from './go-package.ts';

/** A line of `go test -json`. The shim adds the action `success` when the command exits with 0. */
interface GoEvent {
  Action?: string;
  Package?: string;
  Test?: string;
  Output?: string;
  FailedBuild?: string;
  ImportPath?: string;
}

const EVENT = /^\{"(Time|Action|ImportPath)":/;
/** Before Go 1.24, this line is not JSON. */
const NOT_BUILT = /^FAIL\t(\S+) \[(?:build|setup) failed\]$/;
const MAX_BUILD_OUTPUT = 4000;
const BYTES_PER_EVENT = 40;

/** Reads what the `go` shim logged: one file for each `go test`. */
export async function readGoLogs(folder: string): Promise<Batch[]> {
  const batches: Batch[] = [];
  for (const file of walk(folder, 1).filter((one) => one.endsWith('.go-events'))) {
    const events = new GoEvents();
    for await (const line of readline.createInterface({ input: fs.createReadStream(file) })) events.add(line);
    const cases = events.cases();
    const explained = events.succeeded || cases.some(({ status }) => status === 'fail' || status === 'error');
    if (!explained) cases.push(runError('go test', 'go test failed or was stopped outside of any package.'));
    batches.push({ format: 'go', cases });
  }
  return batches;
}

/** Picks the events of `go test -json` out of a stream of lines, in bounded memory. */
export class GoEvents {
  succeeded = false;
  private readonly packages: GoPackage[] = [];
  private readonly running = new Map<string, GoPackage>();
  private readonly builds = new Map<string, string>();
  private kept = 0;
  private sawEvents = false;

  add(text: string): void {
    if (this.kept > MAX_REPORT_BYTES) return;
    const event = EVENT.test(text) ? parse(text) : undefined;
    if (event) this.addEvent(event);
    if (event?.Action && event.Package) this.sawEvents = true;
    const unbuilt = NOT_BUILT.exec(text)?.[1];
    if (unbuilt) this.addEvent({ Action: 'fail', Package: unbuilt, FailedBuild: unbuilt });
  }

  cases(): Case[] {
    if (this.kept > MAX_REPORT_BYTES) return [runError('go test', 'Its results are larger than 200 MB.')];
    return this.packages.flatMap((one) => one.cases());
  }

  batches(): Batch[] {
    return this.sawEvents ? [{ format: 'go', cases: this.cases() }] : [];
  }

  private addEvent({ Action: action, Package: name, Test: test, Output: output = '', ...build }: GoEvent): void {
    if (action === 'success') this.succeeded = true;
    if (action === 'build-output' && build.ImportPath) this.addBuildOutput(build.ImportPath, output);
    if (!name || !action) return;
    const current = this.running.get(name) ?? this.open(name);
    if (action === 'output') this.kept += current.print(test, output);
    else this.kept += BYTES_PER_EVENT + (test ?? name).length;
    if (test !== undefined && (action === 'run' || action === 'pause' || action === 'cont')) current.step(test, action);
    if (action !== 'pass' && action !== 'fail' && action !== 'skip') return;
    if (test !== undefined) {
      this.kept -= current.endTest(test, action);
      return;
    }
    current.end(action, build.FailedBuild && (this.builds.get(build.FailedBuild) ?? 'See the output.'));
    this.running.delete(name);
  }

  private addBuildOutput(name: string, output: string): void {
    const before = this.builds.get(name) ?? '';
    if (before.length > MAX_BUILD_OUTPUT) return;
    this.builds.set(name, before + output);
    this.kept += BYTES_PER_EVENT + output.length;
  }

  private open(name: string): GoPackage {
    const opened = new GoPackage(name);
    this.packages.push(opened);
    this.running.set(name, opened);
    this.kept += 10 * BYTES_PER_EVENT;
    return opened;
  }
}

function parse(text: string): GoEvent {
  const event: GoEvent = tried(() => JSON.parse(text)) ?? {};
  const texts = [event.Action, event.Package, event.Test, event.Output];
  return texts.every((value) => value === undefined || typeof value === 'string') ? event : {};
}
