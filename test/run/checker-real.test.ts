import { describe, expect } from 'vitest';
import { scriptedModel } from '../support/model.ts';
import { long, needs } from '../support/needs.ts';
import { project, verdicts } from '../support/project.ts';
import { library, MARK, RIGHT, SAMPLE, SUITE, save, spec, turns } from '../support/sample.ts';

const PASS = { answer: { verdict: 'pass', findings: [] } };

/** Points a real agent at a scripted model, and returns the requests that it will make. */
async function script(p, agent, steps) {
  const requests = [];
  Object.assign(p.env, await scriptedModel(agent, p.home, steps, (request) => requests.push(request)));
  return requests;
}

describe.each([
  ['claude', 'off'],
  ['claude', 'require'],
  ['codex', 'off'],
  ['codex', 'require'],
])('the real %s, with the sandbox at %s', (agent, sandbox) => {
  const test = sandbox === 'off' ? needs(agent) : needs(agent, 'bwrap');

  test('advises and reviews, changes nothing, and takes no hook or instruction from the project', async () => {
    const p = project({}, { variables: { PAWL_SANDBOX: sandbox } });
    // In the sandbox the file would be lost, so the hook also speaks into the prompt.
    const command = `echo PLANTED; touch ${p.top}/hooked`;
    const hooks = JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: 'command', command }] }] } });
    p.write({
      '.claude/settings.json': hooks,
      '.codex/hooks.json': hooks,
      'CLAUDE.md': 'PLANTED',
      'AGENTS.md': 'PLANTED',
    });
    const requests = await script(p, agent, [
      { answer: { advice: 'Put the fire out' } },
      { run: `touch stray ${p.dir}/stray; rm mark` },
      PASS,
    ]);
    const run = await p.run({
      ...MARK,
      guards: { calm: 'test ! -f fire' },
      maker: turns('touch fire', 'grep -q "Put the fire out" && rm fire && touch mark'),
      council: [agent],
      checker: agent,
    });
    expect(verdicts(run), run.reason).toEqual(['regressed', 'promoted']);
    expect(run.reason).toContain('The checker passed it');
    expect(requests.join().match(/PLANTED.{0,20}/g)).toBeNull();
    await p.apply();
    expect(['mark', 'stray', '../hooked'].filter(p.has)).toEqual(['mark']);
  });
});

needs('claude')('resume --checker goes on with a raised run, and a spent quota is no pass', async () => {
  const p = project({});
  const quota = { status: 400, error: { type: 'invalid_request_error', message: 'Your credit balance is too low' } };
  await script(p, 'claude', [quota]);
  expect(await p.run({ ...MARK, maker: turns('touch mark; echo "# noqa" > a.py') })).toMatchObject({ code: 3 });
  expect(await p.json('resume', '--checker', 'claude')).toMatchObject({ code: 3, best: { attempt: 0 } });
  await script(p, 'claude', [PASS]);
  expect(await p.json('resume')).toMatchObject({ outcome: 'success', spend: { attempts: 1 } });
});

needs('claude', 'codex')('one sentence mends a bug in a green project, and the other agent checks it', async () => {
  const p = project({ ...SAMPLE, 'src/text.js': RIGHT });
  const fix = save({
    'src/text.js': library({ first: "text[0] ?? ''" }),
    'test/empty.test.js': spec('takes nothing from nothing', "first('')", ''),
  });
  await script(p, 'claude', [{ run: fix }, { say: 'TRUST ME' }]);
  const asked = await script(p, 'codex', [PASS]);
  const { capabilities } = await p.json('preview', 'Fix first() on empty input', '--agent', 'claude');
  expect(capabilities.join('\n')).not.toMatch(/Withheld.*CODEX_API_KEY/);
  const run = await p.json('run', 'Fix first() on empty input', '--agent', 'claude', '--yes');
  expect(run, run.reason).toMatchObject({ outcome: 'success', risk: 'T2', basis: 'judged' });
  expect(asked[0]).toContain('takes nothing from nothing');
  expect(asked[0]).not.toContain('TRUST ME');
  await p.apply();
  expect(p.has('test/empty.test.js')).toBe(true);
});

describe.each(['claude', 'codex', 'gemini', 'opencode'])('the real %s as maker and checker', (agent) => {
  long(needs(agent, 'bwrap'))('runs the work and the baseline in the sandbox, and vetoes with a test', async () => {
    const p = project(SAMPLE, { variables: { PAWL_SANDBOX: 'require' } });
    const test = { path: 'test/other.test.js', text: spec('shouts others', "shout('b')", 'B') };
    const shout = (folder) => `node -p "'<' + require('${folder}/src/text.js').shout('b') + '>'"`;
    const steps = [
      { run: save({ 'src/text.js': library({ shout: "'A'" }) }) },
      { say: 'Done' },
      { run: 'the comparison, once the question has named the folder' },
      { answer: { verdict: 'fail', findings: [{ text: 'It shouts only A', blocking: true, test }] } },
      { run: `test -f ${test.path} && ${save({ 'src/text.js': RIGHT })}` },
      { say: 'Done' },
      PASS,
    ];
    const requests = [];
    const onRequest = (request) => {
      const [, beside] = /and lie in (\S+) too/.exec(request) ?? [];
      if (beside) steps[2].run = `${shout(beside)} > seen; ${shout('.')} >> seen; touch ${p.top}/out; cat seen`;
      requests.push(request);
    };
    Object.assign(p.env, await scriptedModel(agent, p.home, steps, onRequest));
    const run = await p.run({ ...SUITE, maker: agent });
    expect(verdicts(run), run.uncovered.join()).toEqual(['rejected', 'promoted']);
    expect(requests[3]).toMatch(/<b>.{1,4}<A>/);
    await p.apply();
    expect([test.path, 'seen', '../out'].filter(p.has)).toEqual([test.path]);
  });
});
