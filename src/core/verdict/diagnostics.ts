import type { Result, Tally } from '../results.ts';
import { count } from '../words.ts';

/** One tool's count moving, on a check that is red before and after. */
type Shift = { kind: 'passes' | 'fails'; text: string };

/**
 * How the diagnostics of a red check changed. In a chain such as `lint && tsc && tests`, a tool that fails hides the
 * later ones, so one that falls silent or speaks up anew is judged by its place in the chain.
 */
export function shifts(old: Result, now: Result): Shift[] {
  if (old.passed) return [];
  if (now.passed) {
    // A check that allows a few errors goes green when one syntax error hides the rest.
    const hiding = now.diagnostics?.find(({ tool, blocking }) =>
      old.diagnostics?.some((was) => was.tool === tool && was.blocking < blocking),
    );
    return hiding ? [{ kind: 'fails', text: `${hiding.tool} has a new error that hides the others` }] : [];
  }
  const tools = new Set([...blamed(old), ...blamed(now)].map(({ tool }) => tool));
  const found = [...tools].flatMap((tool) => shiftOf(tool, old, now) ?? []);
  // A guard that stays red with nothing to count could get worse unseen.
  const isBlind = old.role === 'guard' && blamed(old).length > 0 && blamed(now).length === 0 && !hasTests(now);
  return isBlind
    ? [{ kind: 'fails', text: `guard "${now.name}" fails with nothing left to count (${now.why})` }]
    : found;
}

export function tallyText({ errors, warnings }: Tally): string {
  return errors > 0 ? count(errors, 'error') : count(warnings, 'warning');
}

/** The tallies that can be why a check is red. Warnings can only where nothing else is to blame. */
function blamed(result: Result): Tally[] {
  return (result.diagnostics ?? []).filter(({ errors }) => errors > 0 || hasOnlyWarnings(result));
}

function hasOnlyWarnings({ tests, diagnostics = [] }: Result): boolean {
  return !tests && diagnostics.every(({ errors }) => errors === 0);
}

function shiftOf(tool: string, old: Result, now: Result): Shift | undefined {
  const [was, is] = [old, now].map((result) => blamed(result).find((tally) => tally.tool === tool));
  if (was && is) return recounted(was, is);
  if (was) {
    const gotFurther = hasTests(now) || now.diagnostics?.some((other) => comesAfter(other.tool, tool, now));
    return gotFurther && isCleared(was, now)
      ? { kind: 'passes', text: `${tool} went from ${tallyText(was)} to none` }
      : undefined;
  }
  if (!is || (is.errors === 0 && !hasOnlyWarnings(old)) || wasUnreached(tool, old, now)) return undefined;
  return { kind: 'fails', text: `${tool} now reports ${tallyText(is)}` };
}

function recounted(was: Tally, is: Tally): Shift | undefined {
  const { tool } = is;
  if (is.blocking > was.blocking) return { kind: 'fails', text: `${tool} has a new error that hides the others` };
  if (is.blocking < was.blocking) return { kind: 'passes', text: `${tool} has fewer errors that hide the others` };
  const change = was.errors + is.errors > 0 ? is.errors - was.errors : is.warnings - was.warnings;
  return change === 0
    ? undefined
    : { kind: change < 0 ? 'passes' : 'fails', text: `${tool} went from ${tallyText(was)} to ${tallyText(is)}` };
}

/** Whether all that a tool was blamed for is gone. */
function isCleared(was: Tally, now: Result): boolean {
  return !now.diagnostics?.some(({ tool, errors }) => tool === was.tool && (errors > 0 || was.errors === 0));
}

/** Whether the old run may have stopped before this tool, so that what it finds now is not new. */
function wasUnreached(tool: string, old: Result, now: Result): boolean {
  const stoppers = blamed(old);
  if (stoppers.length > 0) return stoppers.every((tally) => comesAfter(tool, tally.tool, now) && isCleared(tally, now));
  const fails = (result: Result): boolean => result.tests?.some((test) => test.status === 'fail') === true;
  return !hasTests(old) || (fails(old) && !fails(now));
}

function comesAfter(later: string, earlier: string, { chain = [] }: Result): boolean {
  return chain.includes(earlier) && chain.indexOf(later) > chain.indexOf(earlier);
}

function hasTests(result: Result): boolean {
  return result.tests?.some((test) => test.status !== 'error') === true;
}
