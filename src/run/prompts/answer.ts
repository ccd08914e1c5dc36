import type { Result } from '../../core/results.ts';
import { type Finding, TEST_LIMITS } from '../../core/verdict/review.ts';
import { fenced } from './fit.ts';

// How a checker is asked to answer.

const MAX_TOLD_BYTES = 16_000;

const TEST_SCHEMA = {
  type: 'object',
  properties: { path: { type: 'string' }, text: { type: 'string' } },
  required: ['path', 'text'],
  additionalProperties: false,
};

export const REVIEW_SCHEMA = {
  type: 'object',
  properties: {
    verdict: { type: 'string', enum: ['pass', 'fail', 'blocked'] },
    findings: {
      type: 'array',
      items: {
        type: 'object',
        properties: { text: { type: 'string' }, blocking: { type: 'boolean' }, test: TEST_SCHEMA },
        required: ['text', 'blocking'],
        additionalProperties: false,
      },
    },
  },
  required: ['verdict', 'findings'],
  additionalProperties: false,
};

const REPLY = `# Your reply

End with one line of JSON:

{"verdict": "pass" | "fail" | "blocked", "findings": [{"text": "the file, the fault and how to see it", "blocking": true}]}

A blocking finding vetoes the work, and goes to the agent that must rework it. Matters of taste do not block. Give
missing evidence and your doubts as findings that do not block. Say "blocked" only if you cannot judge.`;

const TESTS = `Where a test can show a fault, add it to that finding: "test": {"path": "from the project's root", "text": "the whole file"}.
It must be a new file that the checks run, placed, named and styled as the project's tests are. It must load, fail each time,
touch no other test, and ask only what the goal asks. Pawl runs it. If it fails, the work must pass it from then on, and the
user gets it. Give at most ${TEST_LIMITS.inReply}, of up to ${TEST_LIMITS.bytes / 1000} kB each.`;

/** Only a check that names its tests can tell a failing one from a broken one. */
export function replyForm(results: Result[]): string {
  return results.some(({ tests }) => tests) ? `${REPLY}\n\n${TESTS}` : REPLY;
}

/** Follows the question, where a veto came with a test that Pawl has set aside. */
export function onceMore(findings: Finding[]): string {
  const lines = findings.map(({ text, test }) => `${text}${test ? ` (Its test ${test.path} fails, and stands.)` : ''}`);
  return `
# Once more

You have answered this before, and Pawl has run your tests:

${fenced(lines.join('\n'))(MAX_TOLD_BYTES)}

A test that passes speaks against its finding. Mend a test that was set aside, or give the finding without one, or withdraw it.
This answer is the last, and takes the place of that one. End with the same form of JSON.
`;
}
