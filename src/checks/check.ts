import type { Check } from '../core/contract.ts';
import type { Result, Tally, TestResult } from '../core/results.ts';
import { tallyText } from '../core/verdict/diagnostics.ts';
import { clip, count } from '../core/words.ts';
import { PawlError } from '../system/errors.ts';
import { emptyFolder } from '../system/files.ts';
import { shell } from '../system/process.ts';
import type { Site } from '../system/site.ts';
import { cutShort, type Limits, plainOutput } from './command.ts';
import { type Counter, countDiagnostics } from './diagnostics/count.ts';
import { watchFor } from './fail-rule.ts';
import { collect } from './reports/collect.ts';
import { hasLeftOut, needsWholeRun } from './reports/part.ts';
import { TestCount } from './reports/progress.ts';
import { strictShell } from './strict-shell.ts';

/** Runs a check, guard or holdout, as many times in a row as it must pass. An interrupt is no result, and throws. */
export async function runCheck(check: Check, site: Site, limits: Limits): Promise<Result> {
  const { times } = check;
  for (let run = 1; ; run++) {
    const result = await runPart(check, site, limits);
    if (times === 1) return result;
    if (!result.passed) return { ...result, times, why: `${result.why}, in run ${run} of ${times}` };
    if (run === times) return { ...result, times };
  }
}

async function runPart(check: Check, site: Site, limits: Limits): Promise<Result> {
  const result = await runOnce(check, site, limits);
  const { part, ...whole } = limits;
  return part && needsWholeRun(result, part) ? runOnce(check, site, whole) : result;
}

async function runOnce(check: Check, site: Site, limits: Limits): Promise<Result> {
  const { timeoutMs, signal, env, onChunk, onCount, part } = limits;
  emptyFolder(site.scratch);
  const collector = collect(check.report, site, part);
  const counter = check.report === 'none' && !check.sarif ? undefined : countDiagnostics(site, check.sarif);
  const watcher = check.fail && watchFor(check.fail);
  const tests = onCount && new TestCount(site);
  if (tests) onCount(() => tests.now());
  const strict = await strictShell(check.run, site.scratch, check.fail !== undefined);
  const exit = await site.run({
    argv: shell(strict.text),
    env: { ...collector.env, ...env },
    timeoutMs,
    signal,
    onChunk,
    onLine(line, stream) {
      collector.line(line, stream);
      counter?.line(line, stream);
      watcher?.line(line, stream);
      tests?.line(line);
    },
  });
  signal.throwIfAborted();

  const report = await collector.finish(exit.code);
  const { tallies, fault } = await counted(counter);
  const inner = strict.failures().find(({ code }) => !check.exit.includes(code));
  const code = inner?.code ?? exit.code;
  const exitText = inner ? `exit code ${code} from \`${clip(inner.command, 120)}\`` : `exit code ${code}`;
  const badExit = check.exit.includes(code) ? undefined : (diagnosticsText(tallies) ?? exitText);
  // A tool may write its findings to a SARIF file and still exit with 0.
  const inSarif = check.sarif ? (fault ?? diagnosticsText(tallies.filter(({ errors }) => errors > 0))) : undefined;
  const failure = (report && testFailure(report.tests)) ?? inSarif ?? watcher?.failure() ?? badExit;
  const isStillEmpty = report?.tests.length === 0 && code === check.exitWhenEmpty;
  const why = cutShort(exit, timeoutMs) ?? (isStillEmpty ? undefined : failure);
  // A count that was cut short would look like progress.
  const isCounted =
    (why === undefined ? tallies.some(({ blocking }) => blocking > 0) : tallies.length > 0) &&
    !exit.cut &&
    Math.max(code, exit.code) < 126;
  return {
    name: check.name,
    role: check.role,
    passed: why === undefined,
    why,
    exit: code,
    cut: exit.cut === 'time' || exit.cut === 'output' ? exit.cut : undefined,
    ms: Math.round(exit.ms),
    ...report,
    ...(part && hasLeftOut(site) && { isPartial: true }),
    ...(isCounted && { diagnostics: tallies, chain: check.chain }),
    output: plainOutput(exit.output, site),
  };
}

async function counted(counter: Counter | undefined): Promise<{ tallies: Tally[]; fault?: string }> {
  try {
    return { tallies: (await counter?.finish()) ?? [] };
  } catch (error) {
    if (error instanceof PawlError) return { tallies: [], fault: clip(error.message, 200) };
    throw error;
  }
}

function diagnosticsText(tallies: Tally[]): string | undefined {
  return tallies.map((tally) => `${tallyText(tally)} from ${tally.tool}`).join(', ') || undefined;
}

function testFailure(tests: TestResult[]): string | undefined {
  const having = (status: TestResult['status']): TestResult[] => tests.filter((test) => test.status === status);
  const [failed, passed, [error]] = [having('fail').length, having('pass').length, having('error')];
  if (failed > 0) return `${failed} of ${count(failed + passed, 'test')} ${failed === 1 ? 'fails' : 'fail'}`;
  if (error) return clip(`${error.id}: ${error.message?.trim().split('\n')[0] ?? 'an error'}`, 200);
  return passed === 0 ? 'no test ran' : undefined;
}
