import { clip } from '../words.ts';

const MAX_FINDINGS = 30;
export const TEST_LIMITS = { bytes: 16_000, inReply: 3, inRun: 12 };

export interface TestFile {
  path: string;
  text: string;
}

/** A test of the checker's that Pawl has seen fail. `ids` are the failures in it. */
export interface FailingTest extends TestFile {
  ids: string[];
}

export interface Finding {
  text: string;
  blocking: boolean;
  test?: FailingTest;
}

/** A reply as it was given. Nobody has looked at what it has `offered` as tests. */
export interface Said {
  passed: boolean;
  findings: (Finding & { offered?: unknown })[];
}

/** A checker's word on one snapshot. */
export interface Review {
  passed: boolean;
  findings: Finding[];
  /** What the checker was asked, and what it printed, as evidence. */
  question: string;
  output: string;
  /** The maker's own chat gave it, so Pawl did not see who answered. */
  bySubAgent?: boolean;
}

/** Who gave a review, as the start of a sentence. */
export function reviewerOf({ bySubAgent }: Pick<Review, 'bySubAgent'>): string {
  return bySubAgent ? "The chat's own sub-agent, which is weaker than a checker," : 'The checker';
}

/** What one member of the council said. `seat` is its name, and `empty` why it said nothing. */
export interface Advice {
  seat: string;
  text?: string;
  empty?: string;
  /** How many of the others chose it. Only three or more members vote. */
  votes?: number;
}

/** Reads a checker's reply. Whatever is not a clear pass or a clear veto is a reason to block, and never a pass. */
export function readReview(reply: Record<string, unknown> | undefined): Said | string {
  if (!reply) return 'its last line is no JSON object';
  const listed = reply.findings ?? [];
  if (!Array.isArray(listed) || !listed.every(isFinding)) return 'its findings are not a list of { text, blocking }';
  const all = listed.map(({ text, blocking, test }) => ({
    text: clip(text, 1000),
    blocking,
    offered: test || undefined,
  }));
  const findings = all.toSorted((a, b) => Number(b.blocking) - Number(a.blocking)).slice(0, MAX_FINDINGS);
  const verdict = typeof reply.verdict === 'string' ? reply.verdict.toLowerCase() : undefined;
  if (verdict === 'blocked') return `it says that it cannot judge: ${findings[0]?.text ?? 'no reason was given'}`;
  if (verdict !== 'pass' && verdict !== 'fail') return 'its verdict is none of pass, fail and blocked';
  return { passed: verdict === 'pass' && !findings.some((finding) => finding.blocking), findings };
}

/** What a veto rests on. */
export function objections({ findings }: Pick<Review, 'findings'>): string[] {
  const blocking = findings.filter((finding) => finding.blocking);
  return (blocking.length > 0 ? blocking : findings).map(({ text }) => text);
}

/** A finding in one line, with its test if it has one. */
export function findingText({ text, test }: Finding): string {
  return test ? `${text} (shown by its failing test ${test.path})` : text;
}

function isFinding(value: unknown): value is { text: string; blocking: boolean; test?: unknown } {
  const { text, blocking } = Object(value);
  return typeof text === 'string' && typeof blocking === 'boolean';
}

/** A checker's test that is a part of the goal. */
export interface VetoTest extends FailingTest {
  /** What it shows, in the checker's words. */
  finding: string;
  /** The attempt that was best when it came, and which therefore lacks it. */
  best: number;
  /** The first attempt whose workspace has it. */
  since: number;
}
