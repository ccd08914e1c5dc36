// How much sooner the same attempts are over when their makers race.
import { run } from '../dist/index.js';
import { commit, figure, inScratch, write } from './support.js';

const ATTEMPTS = 8;
const SUITE = `echo 1..${ATTEMPTS}
for n in $(seq ${ATTEMPTS}); do test -f marks/$n && echo "ok $n - mark $n" || echo "not ok $n - mark $n"; done`;

/** Each attempt makes one more test pass, so a race's every gain but one is merged and measured again. */
function seconds(candidates, pause) {
  return inScratch(async (cwd) => {
    write(cwd, { 'marks/.keep': '' });
    commit(cwd);
    const loop = {
      goal: 'Be measured',
      checks: { marks: { run: SUITE, report: 'tap' } },
      maker: { command: `sleep ${pause}; touch "marks/$PAWL_ATTEMPT"` },
      candidates,
    };
    const start = performance.now();
    const { outcome, reason, spend } = await run(loop, { cwd });
    if (outcome !== 'success' || spend.attempts !== ATTEMPTS) throw new Error(reason);
    return (performance.now() - start) / 1000;
  });
}

// Measuring is serial, so the gain depends on how long a maker takes. A real one takes minutes.
for (const [pause, least] of [[5], [15, 3.2]]) {
  const [one, four] = [await seconds(1, pause), await seconds(4, pause)];
  figure(`Four candidates against one, waiting ${pause} s`, one / four, 'x', {
    least,
    detail: `${four.toFixed(1)} s for ${ATTEMPTS} attempts`,
  });
}
