import os from 'node:os';
import path from 'node:path';
import { expect } from 'vitest';
import { fleet, onFleet } from '../support/fleet.ts';
import { long, needs } from '../support/needs.ts';
import { project, verdicts } from '../support/project.ts';
import { FIX, library, RIGHT, SAMPLE, SUITE, save, say, turns } from '../support/sample.ts';
import { until } from '../system/alive.ts';
import { checkerOf, NARROW, narrow, OWN, vetoWith } from './veto-sample.ts';

const NARROWER = save({ 'src/text.js': narrow(2) });

long()('a kill while the test runs, and one while it is worked on, lose nothing, and the bundle verifies', async () => {
  const p = project();
  const waits = `if (!fs.existsSync('${p.top}/runs')) { fs.writeFileSync('${p.top}/runs', ''); while (true); }`;
  const veto = vetoWith({ ...OWN, text: `const fs = require('fs');\n${waits}\n${OWN.text}` });
  const second = `if [ -f ~/works ]; then ${FIX}; else rm ${OWN.path}; touch ~/works; sleep 100; fi`;
  const loop = p.loop({ ...SUITE, maker: turns(NARROW, second, second), checker: checkerOf(p, veto, veto) });
  for (const [args, mark] of [
    [['run', loop, '--yes'], '../runs'],
    [['resume'], '../home/works'],
  ]) {
    const { child, ended } = p.start(args);
    await until(() => p.has(mark));
    child.kill('SIGKILL');
    await ended;
  }
  expect(await p.json('resume')).toMatchObject({ outcome: 'success', gates: [] });
  await p.json('report', '--bundle', `${p.top}/run.tgz`);
  expect(await project({}, { git: false }).json('verify', `${p.top}/run.tgz`, '--yes')).toMatchObject({ code: 0 });
  await p.apply();
  expect(p.read(OWN.path)).toBe(veto.findings[0].test.text);
});

long()('a test that comes at apply holds the resumed run', async () => {
  const p = project();
  const half = save({ 'src/text.js': library({ shout: "'A'", trim: 'text' }) });
  const checker = checkerOf(p, vetoWith(OWN));
  await p.run({ ...SUITE, maker: turns(half, NARROW, FIX), checker, budget: { attempts: 1 } });
  expect((await p.json('apply', '--yes')).error.message).toContain('Fault 1');
  expect(p.has(OWN.path)).toBe(false);
  expect(verdicts(await p.json('resume', '--attempts', '3'))).toEqual(['promoted', 'rejected', 'promoted']);
  await p.apply();
  expect([p.read(OWN.path), p.read('src/text.js')]).toEqual([OWN.text, RIGHT]);
});

long()("an item's test is joined with its work", async () => {
  const p = project();
  const discover = { run: `echo '{"id":"a"}'` };
  const maker = turns(NARROW, NARROWER, FIX);
  const run = await p.run({ ...SUITE, discover, maker, checker: checkerOf(p, vetoWith(OWN)) });
  expect(run).toMatchObject({ outcome: 'success', spend: { attempts: 3 } });
  await p.apply();
  expect([p.read(OWN.path), p.read('src/text.js')]).toEqual([OWN.text, RIGHT]);
});

long(onFleet)('workers run the test, hold the work to it, and let none take the place of a holdout', async () => {
  const { worker, driver } = await fleet();
  await worker('one');
  const p = driver({ ...SAMPLE, 'test/held/a.test.js': '' });
  const holdouts = { held: { run: 'node test/held/a.test.js', files: ['test/held'] } };
  const checker = checkerOf(p, vetoWith({ ...OWN, path: 'test/held/a.test.js' }), vetoWith(OWN));
  const run = await p.run({ ...SUITE, holdouts, maker: turns(NARROW, NARROWER, FIX), checker });
  expect(verdicts(run)).toEqual(['rejected', 'rejected', 'promoted']);
  expect(p.read('../asked-2')).toContain('may not be added');
  await p.apply();
  expect([p.read(OWN.path), p.read('test/held/a.test.js')]).toEqual([OWN.text, '']);
});

long(needs('pytest', 'bwrap'))('under pytest a test must load and be collected, and stays in the sandbox', async () => {
  const test = (call, expected) => `from text import shout\n\ndef test_it():\n    assert ${call} == "${expected}"\n`;
  const shout = (body) => ({ 'text.py': `def shout(text):\n    return ${body}\n` });
  const files = { ...shout('text.upper()'), 'test_text.py': test('shout("a")', 'A') };
  const p = project(files, { variables: { PAWL_SANDBOX: 'require' } });
  p.write(shout('text.replace("a", "A")'));
  const text = test('shout("b")', 'B');
  const veto = vetoWith(
    { path: 'test_lacks.py', text: `import not_there\n${text}` },
    { path: 'tests/helper.py', text },
    { path: 'test_other.py', text: `import os\nos.system("touch ${p.top}/out ${p.dir}/out")\n${text}` },
  );
  const once = `if grep -q "# Once more"; then ${say({ verdict: 'blocked' })}; else ${say(veto)}; fi`;
  const { review } = await p.json('check', 'Shout any text', '--check', 'pytest', '--checker-command', once);
  expect(review.findings).toMatchObject([
    { text: expect.stringContaining('does not load') },
    { text: expect.stringContaining('no check reports') },
    { test: { path: 'test_other.py' } },
  ]);
  expect(['../out', 'out'].filter(p.has)).toEqual([]);
});

const STOPPING = {
  pytest: {
    check: 'pytest -x',
    files: { 'test_text.py': 'from text import first\n\ndef test_one():\n    assert first("a") == "a"\n' },
    work: (body) => ({ 'text.py': `def first(text):\n    return ${body}\n` }),
    bodies: ['text + "?"', 'text[0]', 'text[0] + ""', 'text[:1]'],
    test: { path: 'test_none.py', text: 'from text import first\n\ndef test_none():\n    assert first("") == ""\n' },
  },
  go: {
    check: 'go test ./...',
    files: { 'go.mod': 'module text\n\ngo 1.21\n', 'text_test.go': goTest('One', 'a') },
    work: (body) => ({ 'text.go': `package text\n\nfunc First(text string) string { return ${body} }\n` }),
    bodies: ['text + "?"', 'text[:1]', 'text[0:1]', 'text[:min(1, len(text))]'],
    test: { path: 'none_test.go', text: goTest('None', '') },
  },
};

function goTest(name, text) {
  const body = `if First("${text}") != "${text}" { t.Fail() }`;
  return `package text\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) { ${body} }\n`;
}

for (const [runner, { check, files, work, bodies, test }] of Object.entries(STOPPING))
  long(needs(runner))(`a test counts though its failure stops ${runner} before the others`, async () => {
    const [old, ...made] = bodies.map(work);
    const p = project({ ...files, ...old }, { variables: { GOCACHE: path.join(os.tmpdir(), 'pawl-test-go-cache') } });
    const [maker, checker] = [turns(...made.map(save)), checkerOf(p, vetoWith(test))];
    const run = await p.run({ goal: 'Give the first letter', checks: { check }, maker, checker });
    expect(verdicts(run)).toEqual(['rejected', 'rejected', 'promoted']);
    expect(run.attempts[1].summary).toMatch(/^the checker's test still fails: .*none/i);
    await p.apply();
    expect(p.read(test.path)).toBe(test.text);
  });
