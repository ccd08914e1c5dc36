import { expect } from 'vitest';
import { scriptedModel, TOKENS_PER_STEP } from '../support/model.ts';
import { needs } from '../support/needs.ts';
import { until } from '../system/alive.ts';
import { stage } from '../system/sandbox/stage.ts';

const GOAL = 'Leave a zebra mark';
const STEERING = 'Mind the stripes';
/** It passes work only if it finds no session, wherever one could be. */
const CHECKER = {
  command: `! grep -RqsF 'said'' once' ~ "$TMPDIR" && echo '{"verdict":"pass","findings":[]}'`,
};

for (const agent of ['claude', 'codex', 'gemini', 'opencode']) {
  needs(agent, 'bwrap')(`the real ${agent} goes on with its session after a kill, and is counted once`, async () => {
    const place = stage({ 'source.txt': 'source' });
    const steps = [
      { run: 'touch half; echo first step "done" # said once' },
      { run: 'touch waits; sleep 1000' },
      { run: 'test -f half && touch mark' },
      { say: 'Done.' },
    ];
    const requests = [];
    Object.assign(place.env, await scriptedModel(agent, place.home, steps, (request) => requests.push(request)));
    const loop = place.loop({ goal: GOAL, checks: { mark: 'test -f mark' }, maker: agent, checker: CHECKER });
    const { child, ended } = place.start(['run', loop, '--yes']);
    // An agent may save a step a while after it has begun the next. Pawl notes the session once it has read of it.
    const has = (search) => place.sh(`${search} 2>/dev/null || true`);
    await until(
      () =>
        has(`find ${place.state} -name waits`) &&
        has(`find ${place.state} -name session.json`) &&
        has(`grep -rlF 'first step done' ${place.state}/projects/*/slots/*/maker.scratch/session*`),
    );
    child.kill('SIGKILL');
    await ended;
    await place.json(['steer', STEERING]);

    const run = await place.json(['resume']);
    expect(run, run.reason).toMatchObject({ outcome: 'success', spend: { attempts: 2 } });
    // Gemini CLI tells nothing of a turn that is killed, and the others may not have told of its last request.
    expect(run.spend.tokens).toBeGreaterThanOrEqual(2 * TOKENS_PER_STEP);
    expect(run.spend.tokens).toBeLessThanOrEqual(4 * TOKENS_PER_STEP);
    expect(requests.at(-1)).toMatch(new RegExp(`${GOAL}.*said once.*${STEERING}`));
    expect(requests.at(-1).split(GOAL)).toHaveLength(2);

    // The run is final, so its conversation is gone, and it never was in the user's own history.
    expect(place.sh(`grep -rlF 'said once' ${place.home} | grep -v -e /evidence/ -e /activity || true`)).toBe('');
  });
}
