import { expect } from 'vitest';
import { scriptedModel } from '../support/model.ts';
import { needs } from '../support/needs.ts';
import { verdicts } from '../support/project.ts';
import { stage } from '../system/sandbox/stage.ts';

const LOOP = { checks: { mark: 'test -f mark' }, guards: { stripes: '! test -f blot' } };

for (const agent of ['claude', 'codex', 'gemini', 'opencode']) {
  const hasHook = agent !== 'opencode';

  needs(agent, 'bwrap')(`the real ${agent} hears the verdict within its turn`, async () => {
    const place = stage({ 'source.txt': 'source' });
    const ask = { run: 'touch blot; pawl check; echo "exit" $?' };
    const mend = [{ run: 'rm blot; touch mark' }, { say: 'Done.' }];
    const steps = [ask, ...(hasHook ? [{ say: 'Done.' }] : []), ...mend];
    const requests = [];
    Object.assign(place.env, await scriptedModel(agent, place.home, steps, (request) => requests.push(request)));

    expect(verdicts(await place.succeeds({ ...LOOP, maker: agent, checker: 'none' }))).toEqual(['promoted']);
    expect(requests[1]).toMatch(/worse: this would be refused.*stripes.*exit 6/);
    expect(requests.at(-1).includes('pawl check says')).toBe(hasHook);
    expect(requests).toHaveLength(steps.length);
  });

  if (!hasHook) continue;
  needs(agent, 'bwrap')(`the Stop hook of the real ${agent} reads its reply, and lets go after two times`, async () => {
    const place = stage({ 'package.json': '{}' });
    const amends = { say: 'Done.\n{"amend": "the goal needs a name"}' };
    const tries = ['blot', 'blot smear', 'smudge'].map((files) => ({ run: `unlink blot; touch ${files}` }));
    const steps = [{ run: `echo '{"name":"a"}' > package.json` }, tries[0], amends, tries[1], amends, tries[2], amends];
    const requests = [];
    Object.assign(place.env, await scriptedModel(agent, place.home, steps, (request) => requests.push(request)));

    const guards = { stripes: '! ls blot smear smudge 2>/dev/null | grep .' };
    expect(verdicts(await place.run({ ...LOOP, guards, maker: agent }))).toEqual(['regressed']);
    expect(requests).toHaveLength(steps.length);
    expect(requests.at(-1).split('pawl check says')).toHaveLength(3);
    expect(requests.at(-1)).not.toContain('Dropped  ');
  });
}
