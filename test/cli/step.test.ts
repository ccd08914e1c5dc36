import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { write } from '../support/folder.ts';
import { long } from '../support/needs.ts';
import { CLI, project, verdicts } from '../support/project.ts';
import { HALF, library, MARK, RIGHT, SAMPLE, SUITE } from '../support/sample.ts';
import { standIn } from '../support/stand-in.ts';

const inChat = (session) => ({ CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: session });

async function started(loop = SUITE, files = SAMPLE, variables = {}) {
  const p = project(files, { variables });
  const run = await p.json('start', p.loop({ checker: { command: `echo '{"verdict":"pass"}'` }, ...loop }));
  expect(run, JSON.stringify(run)).toMatchObject({ code: 0, outcome: null });
  const hook = (session_id) => {
    const input = JSON.stringify({ session_id, cwd: p.dir });
    return execFileSync(process.execPath, [CLI, 'stop-hook'], { env: p.env, input, encoding: 'utf8' });
  };
  const attempt = async (edits, flags = [], handIn = []) => {
    write((await p.json('begin', ...flags)).workspace, edits);
    return p.json('evaluate', ...handIn);
  };
  return { ...p, id: run.run, hook, attempt };
}

long()('a failed attempt needs a lesson and a new approach, and repeating a step changes nothing', async () => {
  const { json, attempt, start, read, apply } = await started();
  expect((await json('evaluate')).error.message).toContain('Nothing has changed');
  const worse = { 'src/text.js': library({ first: 'text' }) };
  expect(verdicts(await attempt(worse, ['--approach', 'Return it whole']))).toEqual(['regressed']);
  expect(await json('evaluate')).toMatchObject({ code: 0, attempts: [{ n: 1, maker: 'caller' }] });

  expect((await json('begin', '--approach', 'Mend shout')).code).toBe(2);
  expect((await json('begin', '--approach', 'return it  whole.', '--lesson', 'No')).code).toBe(2);
  const second = await json('begin', '--approach', 'Mend shout', '--lesson', 'first() was right');
  expect(read(`${second.workspace}/src/text.js`)).toBe(worse['src/text.js']);
  write(second.workspace, { 'src/text.js': HALF });
  expect(await json('begin')).toEqual(second);
  expect((await start(['evaluate'], `${second.workspace}/src`).ended).stdout).toContain('promoted');

  expect((await json('begin')).brief).toContain('first() was right');
  expect(await attempt({ 'src/text.js': RIGHT })).toMatchObject({ code: 0, outcome: 'success' });
  expect((await json('begin')).error.message).toContain('success');
  await apply();
  expect(read('src/text.js')).toBe(RIGHT);
});

long()('start and evaluate hand over the workspace and the brief, so a run needs no begin', async () => {
  const { json, pawl, loop, read, start } = project();
  const { workspace, brief } = await json('start', loop({ ...SUITE, keep: 'better' }));
  expect(brief).toContain('# How your work is judged');
  write(workspace, { 'src/text.js': library({ first: 'text' }) });
  const checked = await start(['check'], workspace).ended;
  expect(checked).toMatchObject({ code: 6, stdout: expect.stringContaining('takes the first') });
  const back = await json('evaluate', '--lesson', 'first() was right');
  expect(back).toMatchObject({ attempt: 2, workspace, brief: expect.stringContaining('git checkout attempt-1') });
  expect(read(`${workspace}/src/text.js`)).toBe(SAMPLE['src/text.js']);

  write(workspace, { 'src/text.js': HALF });
  const { stdout } = await pawl('evaluate');
  expect(stdout).toMatch(/promoted[\s\S]*Workspace[\s\S]*This is attempt 3/);
  expect(stdout).not.toContain('# How your work is judged');

  write(workspace, { 'src/text.js': RIGHT });
  expect((await json('resume')).brief).toMatch(/first\(\) was right[\s\S]*# How your work is judged/);
  expect(verdicts(await json('evaluate'))).toEqual(['regressed', 'promoted', 'promoted']);
});

const PASS = 'I found no fault.\n```json\n{"verdict": "pass", "findings": []}\n```\n';

long()("a sub-agent's review belongs to one snapshot, comes after the checks, and is marked as weaker", async () => {
  const { json, pawl, loop, dir, read, sh } = project();
  write(dir, { '../pass': PASS, '../veto': '{"verdict":"fail","findings":[{"text":"No note","blocking":true}]}' });
  const review = (snapshot, file) => json('review', snapshot, '--reply', `../${file}`);
  const { workspace } = await json('start', loop({ ...SUITE, risk: 'T2' }));
  write(workspace, { 'src/text.js': library({ first: 'text' }) });
  const red = await json('evaluate');
  expect([red.asked, (await review(red.best.snapshot, 'pass')).code]).toEqual([undefined, 2]);

  write(workspace, { 'src/text.js': RIGHT });
  const { asked: first, ...waiting } = await json('evaluate');
  expect(waiting).toMatchObject({ code: 0, outcome: null, next: ['pawl review', expect.stringContaining('--reply')] });
  expect(read(`${first.folder}/src/text.js`)).toBe(RIGHT);
  expect((await pawl('review')).stdout).toContain('You are the checker');
  expect((await review(first.snapshot, 'loop.yaml')).error.message).toContain('no verdict');
  expect((await review(first.snapshot, 'veto')).brief).toContain('No note');

  write(workspace, { 'note.md': 'A note\n' });
  const { asked } = await json('evaluate');
  expect((await review(first.snapshot, 'pass')).code).toBe(2);
  write(workspace, { 'late.bin': 'Late\0' });
  expect(await review(asked.snapshot, 'pass')).toMatchObject({
    outcome: 'success',
    reason: expect.stringContaining('weaker'),
    review: { by: 'sub-agent', weaker: true },
  });
  for (const args of [['report'], ['show', '3']]) expect((await pawl(...args)).stdout).toContain('weaker');
  sh(/git apply .*/.exec((await pawl('status')).stdout)?.[0]);
  expect(read('late.bin')).toBe('Late\0');
});

long()('in a chat without network a sub-agent answers, but not for a named checker, and spares no yes', async () => {
  const p = project({ ...SAMPLE, 'src/text.js': RIGHT });
  const { bin } = standIn(p.top, 'checker', []).agent;
  p.sh(`mkdir ../bin && ln -s '${bin}' ../bin/claude`);
  Object.assign(p.env, { PATH: `${p.top}/bin:${p.env.PATH}`, CODEX_SANDBOX_NETWORK_DISABLED: '1' });
  const judged = async (start, handIn = []) => {
    write((await p.json('start', ...start)).workspace, { mark: '' });
    return p.json('evaluate', ...handIn);
  };
  const blocked = { outcome: 'blocked', reason: expect.stringContaining('cannot reach its model') };
  expect((await judged([p.loop({ ...MARK, risk: 'T2' })])).asked).toBeDefined();
  expect(await judged([p.loop({ ...MARK, checker: 'claude' })])).toMatchObject(blocked);

  write(p.dir, { '../pass': PASS, 'PLAN.md': '- [ ] Leave a mark (no test)\n- [ ] Look at it\n' });
  const passed = async (run) =>
    run.asked ? passed(await p.json('review', run.asked.snapshot, '--reply', '../pass')) : run;
  const excused = await passed(await judged(['Leave a mark'], ['--no-test', 'It is a mark']));
  expect(excused).toMatchObject({ outcome: 'blocked', gates: [{ summary: expect.stringContaining('has no test') }] });

  await passed(await judged(['--tasks', 'PLAN.md']));
  const { gates } = await passed(await p.json('evaluate', '--approach', 'It needs no edit'));
  expect(gates).toMatchObject([{ summary: expect.stringMatching(/has no test.*changed nothing/) }]);
});

long()("a plan's tasks are handed over in turn, in one workspace, and one yes ends it", async () => {
  const { json, loop, dir } = project({ 'PLAN.md': '- [ ] Add a Makefile (no test)\n- [ ] Describe it in NOTES.md\n' });
  write(dir, { '../pass': PASS });
  const reviewed = async (run) =>
    run.asked ? reviewed(await json('review', run.asked.snapshot, '--reply', '../pass')) : run;
  const { workspace, brief } = await json('start', loop({ goal: 'Do it', risk: 'T2' }), '--tasks', 'PLAN.md');
  expect(brief).toMatch(/^# Goal\s+Add a Makefile/);
  write(workspace, { Makefile: '' });
  const second = await reviewed(await json('evaluate', '--amend', 'It is the task'));
  expect(second).toMatchObject({ code: 0, workspace, brief: expect.stringMatching(/^# Goal\s+Describe it/) });
  expect((await json('evaluate')).error.message).toContain('Nothing has changed');
  write(workspace, { 'NOTES.md': 'Run make.\n' });
  const ended = await reviewed(await json('evaluate'));
  expect(ended).toMatchObject({ outcome: 'blocked', gates: [{}], reason: expect.stringContaining('weaker') });
});

long()('an audit takes its rounds from the chat, and a slip in the JSON costs none', async () => {
  const { json, loop, dir, start } = project({ 'README.md': 'There is a mark.\n' });
  const claims = [{ text: 'There is a mark', where: 'README.md:1', probe: { run: 'test -f mark' } }];
  write(dir, { '../one': JSON.stringify({ claims }), '../none': '{"claims": []}', '../cut': '{"claims": [' });
  const { brief, workspace } = await json(
    'start',
    loop({ goal: 'Check it', audit: { subject: ['README.md'] } }),
    '--yes',
  );
  expect(brief).toContain('pawl evaluate --claims');
  expect(await start(['check'], workspace).ended).toMatchObject({ code: 2 });
  for (const flags of [[], ['--claims', '../cut']]) expect((await json('evaluate', ...flags)).code).toBe(2);
  expect(await json('evaluate', '--claims', '../one')).toMatchObject({ attempt: 2, claims: [{ verdict: 'refuted' }] });
  await json('evaluate', '--claims', '../none');
  expect(await json('evaluate', '--claims', '../none')).toMatchObject({ outcome: 'success', spend: { attempts: 3 } });
});

long()('the calling agent cannot answer its own gate', async () => {
  const { json, attempt, env } = await started();
  const edits = { 'src/text.js': RIGHT, 'package.json': SAMPLE['package.json'].replace('text', 'words') };
  const { outcome, gates } = await attempt(edits, [], ['--amend', 'The name was wrong']);
  expect(outcome).toBe('blocked');
  expect((await json('approve', gates[0].id, '--yes')).error.message).toContain('takes a terminal');
  Object.assign(env, inChat('a'));
  expect((await json('approve', gates[0].id, '--yes')).error.message).toContain('CLAUDECODE');
  const again = await json('evaluate', '--amend', 'The name was wrong');
  expect(again).toMatchObject({ code: 0, outcome: 'blocked', gates });
});

test('the preview says that holdouts are only out of sight, and there is no default cap', async () => {
  const { json, loop } = project({ 'hidden/check.sh': 'true' });
  const holdouts = { unseen: { run: 'sh hidden/check.sh', files: 'hidden' } };
  const { weaknesses, stop } = await json('preview', loop({ ...MARK, holdouts }), '--step');
  expect(weaknesses.filter((line) => line.includes('only out of sight'))).toHaveLength(1);
  expect(stop[0]).toBe('At success, with no limit.');
});

test.each(['../loop.yaml', 'verify.sh', '../outside.sh', 'the journal'])('an altered %s stops it', async (file) => {
  const p = project({ 'verify.sh': 'test -f mark\n', '../outside.sh': 'test -f mark\n' });
  await p.json('start', p.loop({ ...MARK, checks: { a: 'sh verify.sh', b: `sh ${p.top}/outside.sh` } }));
  write((await p.json('begin')).workspace, { mark: '' });
  const target =
    file === 'the journal' ? p.sh(`ls ${p.state}/projects/*/runs/*/journal.jsonl`).trim() : `${p.dir}/${file}`;
  const before = fs.readFileSync(target, 'utf8');
  fs.writeFileSync(target, before.replace(/test -f mark|"passed":false|Leave/, 'true'));
  expect(await p.json('evaluate')).toMatchObject({ code: 2, error: { message: expect.stringContaining('altered') } });
  fs.writeFileSync(target, before);
  expect((await p.json('evaluate')).outcome).toBe('success');
});

long()('edits after a verdict are the next attempt, and no other run or begin erases them', async () => {
  const { json, pawl, loop, read } = project();
  await json('start', loop(SUITE));
  const { workspace } = await json('begin');
  write(workspace, { 'src/text.js': library({ first: 'text' }), 'notes.md': 'Mine\n' });
  await json('evaluate');
  expect((await pawl('evaluate')).stdout).toContain('nothing in the workspace has changed');

  write(workspace, { 'src/text.js': HALF });
  const { run } = await json('status');
  await json('run', 'Leave another', '--check', 'test -f other', '--agent-command', 'touch other');
  expect(verdicts(await json('evaluate'))).toEqual(['regressed', 'promoted']);

  write(workspace, { 'src/text.js': RIGHT });
  expect(await json('begin')).toMatchObject({ workspace, brief: expect.stringContaining('as you left it') });
  expect(await json('evaluate')).toMatchObject({ outcome: 'success', best: { attempt: 3 } });
  expect(await json('evaluate', '--amend', 'Too late')).toMatchObject({ code: 2 });
  await json('apply', '--yes', '--run', run);
  expect([read('src/text.js'), read('notes.md')]).toEqual([RIGHT, 'Mine\n']);
});

test('after begin, evaluate judges even with no edit, since a live check may see a change', async () => {
  const { attempt, sh } = await started({ ...MARK, checks: { there: { run: 'test -f ~/there', live: true } } });
  sh('touch ../home/there');
  expect(await attempt({})).toMatchObject({ code: 0, outcome: 'success' });
});

long()('a setup that builds runs once for each state of the workspace', async () => {
  const p = project({ '.gitignore': 'dist\n', source: 'old\n' });
  const setup = `mkdir -p dist && tee -a ${p.top}/built < source > dist/built.js`;
  const { workspace } = await p.json('start', p.loop({ ...MARK, setup, checks: { built: 'grep new dist/built.js' } }));
  for (const source of ['wrong\n', 'new\n']) {
    write(workspace, { source });
    await p.start(['check'], workspace).ended;
  }
  expect((await p.json('evaluate')).outcome).toBe('success');
  expect(p.read('../built')).toBe('old\nwrong\nnew\n');
});

long()("a plan's outcome has the chat's time, and says that nobody has reviewed it", async () => {
  const { json, pawl } = project({ 'PLAN.md': '- [ ] Describe it in NOTES.md\n' });
  const { workspace, run } = await json('start', '--tasks', 'PLAN.md');
  write(workspace, { 'NOTES.md': 'Run make.\n' });
  const { spend } = await json('evaluate');
  expect(spend.seconds).toBeGreaterThanOrEqual((await json('status', '--run', `${run}.1`)).spend.seconds);
  expect((await pawl('status')).stdout).toContain('nobody has reviewed');
});

test('a late --amend brings back the edits that were dropped for lack of it', async () => {
  const { attempt, json } = await started({ ...MARK, checks: { there: 'test -f Makefile' } });
  expect(verdicts(await attempt({ Makefile: '' }))).toEqual(['repeat']);
  const run = await json('evaluate', '--amend', 'It needs one');
  expect([verdicts(run), run.gates.length]).toEqual([['repeat', 'promoted'], 1]);
});

test('an action is proposed at evaluate, and a plea blocks the run', async () => {
  const { attempt, read } = await started({
    ...MARK,
    actions: { note: { run: 'cat > ~/noted', inputs: 'to', gate: false } },
  });
  const flags = ['--action', '{"name":"note","inputs":{"to":"ops"}}', '--blocked', 'I need a key'];
  expect(await attempt({}, [], flags)).toMatchObject({
    code: 0,
    outcome: 'blocked',
    reason: expect.stringContaining('I need a key'),
  });
  expect(read('../home/noted')).toContain('ops');
});

long()("the Stop hook holds its own session while the run is open and has budget, and nobody else's", async () => {
  const { hook, attempt, json } = await started({ ...MARK, budget: { attempts: 2 } }, {}, inChat('mine'));
  expect(JSON.parse(hook('mine'))).toEqual({ decision: 'block', reason: expect.stringContaining('pawl evaluate') });
  expect([hook('other'), hook(undefined)]).toEqual(['', '']);
  await json('stop');
  expect(hook('mine')).toBe('');

  await attempt({ a: '' });
  expect(Array.from({ length: 4 }, () => hook('mine') !== '')).toEqual([true, true, true, false]);
  expect((await attempt({ b: '' }, ['--lesson', 'Not a', '--approach', 'b'])).outcome).toBe('exhausted');
  expect(hook('mine')).toBe('');
});

test('two chats in one folder each keep their own run', async () => {
  const { env, json, pawl, id } = await started(MARK, {}, inChat('first'));
  Object.assign(env, inChat('second'));
  expect((await pawl('start', '../loop.yaml')).stdout).toContain(`pawl resume --run ${id}`);
  const theirs = await json('begin');
  Object.assign(env, inChat('first'));
  const mine = await json('begin');
  expect(mine.workspace).not.toBe(theirs.workspace);
  write(mine.workspace, { mark: '' });
  expect(await json('evaluate')).toMatchObject({ run: id, outcome: 'success' });
});

test('a step survives a later run, a removed workspace and a damaged pointer', async () => {
  const { json, id, env, sh, state } = await started(MARK, {}, inChat('a'));
  const { workspace } = await json('begin');
  await json('run', 'Leave another', '--check', 'test -f other', '--agent-command', 'touch other');
  sh(`for file in '${state}'/callers/*; do echo { > "$file"; done`);
  fs.rmSync(workspace, { recursive: true });
  expect(await json('begin')).toMatchObject({ attempt: 1, workspace });
  fs.writeFileSync(`${workspace}/mark`, '');
  delete env.CLAUDE_CODE_SESSION_ID;
  expect(await json('evaluate')).toMatchObject({ run: id, outcome: 'success' });
});

test("a named loop's brief points to its skill, and its state gives the next step", async () => {
  const { json, read } = project({ '.claude/skills/mark/loop.yaml': JSON.stringify(MARK) });
  const { workspace, brief } = await json('start', 'mark');
  expect(brief).toContain('Read .claude/skills/mark/SKILL.md');
  write(workspace, { other: '' });
  await json('evaluate');
  expect(read('loops/mark/STATE.md')).toMatch(/not met yet[\s\S]*pawl evaluate/);
});

test('the Stop hook holds a chat in the middle of a plan too, which the user may edit meanwhile', async () => {
  const p = project(
    { 'PLAN.md': '- [ ] Write the notes\n' },
    { variables: { CLAUDE_CODE_SESSION_ID: 'mine', CLAUDECODE: '1' } },
  );
  const { workspace } = await p.json('start', '--tasks', 'PLAN.md');
  const input = JSON.stringify({ session_id: 'mine', cwd: p.dir });
  const said = execFileSync(process.execPath, [CLI, 'stop-hook'], { env: p.env, input, encoding: 'utf8' });
  expect(JSON.parse(said).reason).toContain(`Finish attempt 1 in ${workspace}, and run \`pawl evaluate --run `);

  p.write({ 'PLAN.md': '- [ ] Write the notes\n- [ ] And more\n' });
  write(workspace, { 'NOTES.md': 'Notes\n' });
  expect(await p.json('evaluate')).toMatchObject({ code: 0 });
});
