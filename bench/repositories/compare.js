// Compares what `pawl preview` shows with a run by hand.
const NO_SUITE = /no test command/i;
const UNCOUNTED = /exit code only/i;
const LEFT_OUT = /\bskip|did not run|not run|\black\b|not tested/i;
const RED = /which is tolerated|exit code \d|\bfail|\b0 of \d+ checks/;

export function countsText({ passed, failed, skipped }) {
  return `${passed} of ${passed + failed} pass${skipped ? `, ${skipped} skip` : ''}`;
}

/** `result` is 'same', 'said' or 'silent'. `lines` are Pawl's words about a difference. */
export function compare(project, hand, preview) {
  if (preview.error) return { result: 'said', shown: 'did not start', lines: [preview.error.message] };
  const { done, evidence, baseline, weaknesses } = preview;
  const counts = countsIn(baseline.join('\n'));
  const isRed = baseline.some((line) => RED.test(line));
  const shown = counts ? countsText(counts) : isRed ? 'red' : 'green';
  const isSameCommand = done.some((line) => line.includes(`${project.test} `));
  const hasSameTests = hand.counts ? counts && isEqual(counts, hand.counts) : isSameCommand;
  if (hasSameTests && isRed === (hand.code !== 0)) return { result: 'same', shown, lines: [] };

  const lines = [done[0], evidence[0], ...baseline];
  const says = (pattern) => [...done, ...baseline, ...weaknesses].some((line) => pattern.test(line));
  const [ran, ranByHand] = [counts, hand.counts].map((one) => one && one.passed + one.failed);
  const isSaid =
    says(NO_SUITE) ||
    (isRed && hand.code === 0) ||
    counts?.failed > hand.counts?.failed ||
    (!counts && isSameCommand && says(UNCOUNTED)) ||
    (ran < ranByHand && says(LEFT_OUT) && !(counts.skipped <= hand.counts.skipped)) ||
    (ran > ranByHand && !isSameCommand);
  return { result: isSaid ? 'said' : 'silent', shown, lines };
}

/** `skipped` is absent unless the preview gives it. */
function countsIn(text) {
  const [, passed, ran] = text.match(/(\d+) of (\d+) tests/)?.map(Number) ?? [];
  const skipped = text.match(/(\d+) (?:tests? )?(?:(?:are|were|is|was) )?(?:skip|did not run)/)?.[1];
  return ran && { passed, failed: ran - passed, skipped: skipped && Number(skipped) };
}

function isEqual(counts, byHand) {
  return Object.keys(byHand).every((key) => counts[key] === undefined || counts[key] === byHand[key]);
}
