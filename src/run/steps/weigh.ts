import type { Snapshot } from '../../core/events.ts';
import { disputedIn } from '../../core/loop/vetoes.ts';
import type { Result } from '../../core/results.ts';
import { attemptAt, type LoopState } from '../../core/state.ts';
import { type Finding, type Review, type Said, TEST_LIMITS, type TestFile } from '../../core/verdict/review.ts';
import { assess } from '../../core/verdict/risk.ts';
import { Suite } from '../../core/verdict/suite.ts';
import { PASSES, tryTest } from '../../core/verdict/veto-tests.ts';
import { clip } from '../../core/words.ts';
import { parents } from '../../system/files.ts';
import { folded } from '../../system/spelling.ts';
import { isTest } from '../../workspace/kinds.ts';
import type { Context } from '../context.ts';
import { observe } from '../observe/observer.ts';
import { withFiles } from '../turn/veto-tests.ts';

// A checker's test is untrusted. One that is of no use is set aside, and the finding says why.

/** Git's own folder in any spelling, and names that a tool or a disk reads as something else. */
const ODD_NAME = /^$|^-|^\.?git(~\d+)?$|[. ]$|[\p{C}\\:]/iu;
const RUNS_FOR_ALL = /^func\s+(TestMain|init)\s*\(/m;

/** A reply whose tests have been run. */
export interface Weighed extends Pick<Review, 'passed' | 'findings'> {
  /** A veto came with a test that was set aside, so the checker should answer again. */
  isInDoubt: boolean;
  /** All that it objects to came with a test that passes. */
  isRefuted: boolean;
}

/** Runs the tests of a reply on attempt `n`. Those that failed in a `first` reply stand. */
export async function weigh(
  said: Said,
  { n, snapshot }: { n: number; snapshot: Snapshot },
  state: LoopState,
  context: Context,
  first: Finding[] = [],
): Promise<Weighed> {
  const findings = first.filter(({ test }) => test);
  const standing = findings.map(({ test }) => test?.path);
  const refuted = new Set<Finding>();
  let isInDoubt = false;
  let known: Result[] | undefined;
  let tried = 0;
  let waived = 0;

  for (const { offered, ...finding } of said.findings) {
    const { path, text } = Object(offered);
    if (!offered) {
      if (!findings.some((old) => old.test && old.text === finding.text)) findings.push(finding);
    } else if (disputedIn(state, n).includes(path)) {
      waived += Number(finding.blocking);
      findings.push({ text: `${finding.text} (The maker disputes its test, and a human decides.)`, blocking: false });
    } else if (!standing.includes(path)) {
      const file = { path, text };
      let ids: string[] | string | undefined = countFault(++tried, findings, state) ?? formFault(file);
      ids ??= await placeFault(file, snapshot, findings, state, context);
      if (ids === undefined) {
        context.hooks.onActivity("running the checker's test");
        known ??= await resultsOn(n, snapshot, state, context);
        ids = await observe(tryTest(state, snapshot, file, known), state, context);
      }
      const weighed =
        typeof ids === 'string' ? setAside(finding, ids) : { ...finding, blocking: true, test: { ...file, ids } };
      findings.push(weighed);
      if (ids === PASSES) refuted.add(weighed);
      isInDoubt ||= typeof ids === 'string' && (finding.blocking || !said.passed);
    }
  }
  const blocking = findings.filter((finding) => finding.blocking);
  return {
    passed: blocking.length === 0 && (said.passed || waived > 0),
    findings: [...blocking, ...findings.filter((finding) => !finding.blocking)],
    isInDoubt,
    isRefuted: isInDoubt && (blocking.length > 0 ? blocking : findings).every((finding) => refuted.has(finding)),
  };
}

function setAside(finding: Finding, why: string): Finding {
  return { ...finding, text: `${finding.text} (Pawl set its test aside: ${clip(why, 400).replace(/\.$/, '')}.)` };
}

function countFault(tried: number, findings: Finding[], { vetoTests = [] }: LoopState): string | undefined {
  const { inReply, inRun } = TEST_LIMITS;
  if (tried > inReply) return `a reply may have at most ${inReply} tests`;
  const held = vetoTests.length + findings.filter(({ test }) => test).length;
  return held >= inRun ? `a run takes at most ${inRun} tests` : undefined;
}

function formFault({ path, text }: Record<keyof TestFile, unknown>): string | undefined {
  if (typeof path !== 'string' || typeof text !== 'string') return 'it is not { "path", "text" }';
  if (path.length > 200 || path.split('/').some((name) => ODD_NAME.test(name)))
    return "its path is no plain one from the project's root";
  if (Buffer.byteLength(text) > TEST_LIMITS.bytes) return `it is longer than ${TEST_LIMITS.bytes} bytes`;
  if (text.includes('\0')) return 'it is no text';
  if (!isTest(path)) return `${path} is not named as a test is`;
  if (path.endsWith('.go') && RUNS_FOR_ALL.test(text)) return 'it has code that runs before other tests';
  const [sign] = assess([{ path, kind: 'test', before: '', after: text }]).signs;
  return sign && `it shows a sign of a shortcut: ${sign}`;
}

/** It must be new in each snapshot that it may be laid on, and a file that a maker could have added. */
async function placeFault(
  file: TestFile,
  snapshot: Snapshot,
  findings: Finding[],
  { baseline, best, vetoTests = [] }: LoopState,
  { store, editFilter, rules }: Context,
): Promise<string | undefined> {
  const taken = [...vetoTests, ...findings.flatMap(({ test }) => test ?? [])].map(({ path }) => path);
  const trees = await Promise.all(
    [...new Set([snapshot, best.snapshot, baseline.snapshot])].map((one) => store.files(one)),
  );
  const own = folded(file.path);
  const way = new Set([...parents(own), own]);
  const inTheWay = [...taken, ...trees.flatMap((tree) => [...tree.keys()])].find((other) => {
    const name = folded(other);
    return way.has(name) || name.startsWith(`${own}/`);
  });
  if (inTheWay) return `it must be a new file, and ${inTheWay} is there`;
  const isSupplied =
    baseline.dependencies.some((folder) => way.has(folded(folder))) || /(^|\/)node_modules\//.test(own);
  if (isSupplied || rules.ignores(file.path)) return `the project ignores ${file.path}`;
  const raw = await withFiles(store, snapshot, [file]);
  const { dropped } = await editFilter.filter(snapshot, { raw, ignored: [], links: [] }, { testBase: snapshot });
  return dropped[0] && `${file.path} may not be added, being ${dropped[0].why}`;
}

/** How the reviewed files fare by themselves. Work that is graded before its actions was not yet measured with its new tests. */
async function resultsOn(n: number, snapshot: Snapshot, state: LoopState, context: Context): Promise<Result[]> {
  const { candidate, trial, confirmation } = attemptAt(state, n) ?? {};
  const plain = candidate?.withoutNewTests === snapshot ? trial?.scores : undefined;
  const scores = candidate ? (confirmation?.scores ?? plain) : state.baseline.scores;
  if (scores) return context.evidence.results(scores);
  return (await observe(new Suite(state, 'confirm', snapshot).run([], { skipsLive: true }), state, context)).results;
}
