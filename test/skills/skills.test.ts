import fs from 'node:fs';
import path from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { write } from '../support/folder.ts';
import { github } from '../support/github.ts';
import { long, needs } from '../support/needs.ts';
import { CHECKOUT, CLI, project } from '../support/project.ts';
import { BROKEN, FIX, HALF, library, quoted, RIGHT, SAMPLE } from '../support/sample.ts';
import { standIn, verdict } from '../support/stand-in.ts';
import { machine, SKILLS } from './host.ts';

const read = (file) => fs.readFileSync(path.resolve(CHECKOUT, 'skills', file), 'utf8');

function pagesOf(skill) {
  const files = fs.readdirSync(path.join(CHECKOUT, 'skills', skill), { recursive: true });
  return files.filter((file) => file.endsWith('.md')).map((file) => path.join(skill, file));
}

function tokensOf(pages, ...types) {
  const found = [];
  for (const page of pages) marked.walkTokens(marked.lexer(read(page)), (token) => found.push({ ...token, page }));
  return found.filter(({ type }) => types.includes(type));
}

const codeOf = (skill) => tokensOf(pagesOf(skill), 'code', 'codespan');

/** Gives a command a script as its maker, in place of an installed agent. */
const by = (script) => (line) => `${line} --agent-command ${quoted(script)}`;

/** Types a skill's commands as an agent would, each found by a part of it. `left` holds those not typed yet. */
async function reader(skill, files = SAMPLE) {
  const m = await machine({ files });
  const checker = standIn(m.top, 'checker', [verdict({ verdict: 'pass', findings: [] })]);
  fs.symlinkSync(checker.agent.bin, `${m.top}/bin/claude`);
  Object.assign(m.env, { CLAUDECODE: '1', PAWL_SANDBOX: 'off', PATH: `${m.top}/bin:${m.env.PATH}` });
  const all = new Set(codeOf(skill).flatMap(({ text }) => text.match(/\bpawl .*/g) ?? []));
  const left = new Set(all);
  const blanks = { 'OWNER/NAME': 'stand-in/tracker', LOOP: '../LOOP.yaml', AUDIT: '../AUDIT.yaml', FILE: '../FILE' };
  async function type(part, around = (line) => line) {
    const found = all.has(`pawl ${part}`) ? [`pawl ${part}`] : [...all].filter((line) => line.includes(part));
    expect(found, part).toHaveLength(1);
    left.delete(found[0]);
    const output = await m.sh(
      around(found[0].replace(/\b(RUN|GATE|LOOP|AUDIT|FILE|SNAPSHOT|OWNER\/NAME)\b/g, (blank) => blanks[blank])),
    );
    blanks.RUN = output.match(/^Run +(\S+)/m)?.[1] ?? blanks.RUN;
    blanks.GATE = output.match(/\bw-\w+/)?.[0] ?? blanks.GATE;
    blanks.SNAPSHOT = output.match(/pawl review (\w+)/)?.[1] ?? blanks.SNAPSHOT;
    blanks.workspace = output.match(/^Workspace +(\S+)/m)?.[1] ?? blanks.workspace;
    return output;
  }
  await type('--version');
  return { ...m, type, left, blanks, edit: (edits) => write(blanks.workspace, edits) };
}

test('there are three skills', () => expect(fs.readdirSync(path.join(CHECKOUT, 'skills')).sort()).toEqual(SKILLS));

test.each(SKILLS)('%s has its front matter, metadata and requests, and links to all its pages', (skill) => {
  const text = read(`${skill}/SKILL.md`);
  expect(parse(text.split('---\n')[1])).toEqual({
    name: skill,
    description: expect.stringMatching(/^[^<>]{100,1024}$/),
    license: 'MIT',
  });
  expect(text.split('\n').length).toBeLessThan(200);
  expect(text).toContain('nothing is enforced');
  expect(read('../README.md')).toContain(text.match(/`(npm install .*?)`/)[1]);
  expect(parse(read(`${skill}/agents/openai.yaml`)).interface.default_prompt).toContain(`$${skill}`);
  const requests = parse(read(`${skill}/requests.yaml`));
  for (const list of ['fires', 'does-not-fire']) expect(requests[list].length).toBeGreaterThan(4);

  // A skill is installed by itself, so no link may leave its folder.
  const pages = pagesOf(skill);
  const linked = tokensOf(pages, 'link').map(({ page, href }) => path.join(path.dirname(page), href));
  expect(new Set([`${skill}/SKILL.md`, ...linked])).toEqual(new Set(pages));
  for (const page of pages) expect(read(page)).not.toMatch(/\p{Extended_Pictographic}/u);
});

test('every flag that a skill names exists, and every loop file in one passes lint', async () => {
  const { sh, json, loop } = project();
  const commands = ['start', 'begin', 'evaluate', 'new', 'serve', 'schedule show', 'feedback file'];
  const help = sh(commands.map((command) => `'${process.execPath}' '${CLI}' ${command} --help`).join(';'));
  const code = SKILLS.flatMap(codeOf);
  for (const { text } of code.filter(({ text }) => text.startsWith('--')))
    for (const flag of text.match(/--[a-z-]+/g)) expect(help).toContain(`${flag} `);
  for (const { text } of code.filter(({ lang }) => lang === 'yaml'))
    expect(await json('lint', loop(text)), text).toMatchObject({ code: 0 });
});

long()('every command of pawl-goal runs', { timeout: 400_000 }, async () => {
  const files = { ...SAMPLE, 'README.md': 'It has no dependency.\n', 'PLAN.md': '- [ ] Describe it in NOTES.md\n' };
  const { type, left, edit, read, dir, blanks } = await reader('pawl-goal', files);
  const [audit, loop] = ['audit:', 'checks:'].map(
    (key) => codeOf('pawl-goal').find(({ lang, text }) => lang === 'yaml' && text.includes(key)).text,
  );
  write(dir, { '../LOOP.yaml': loop, '../AUDIT.yaml': audit });
  const evaluate = () => type('--approach "Upper');
  expect(await type('preview --step')).toMatch(
    /Objective.*Done.*Scope.*Risk.*Capabilities.*Roles.*Evidence.*Loop.*Stop/s,
  );
  await type('start "Every');
  edit({ 'src/text.js': library({ first: 'text' }) });
  expect(await type('check', (line) => `cd '${blanks.workspace}' && ! ${line}`)).toContain('takes the first');
  expect(await evaluate()).toContain('regressed');
  expect(await type('show')).toContain('takes the first');
  expect(await type('diff 1')).toContain('+exports.first');
  await type('begin');
  await type('stop');
  expect(await type('status')).toContain(blanks.RUN);
  expect(await type('status --run RUN')).toContain('pawl evaluate');
  edit({ 'src/text.js': HALF });
  expect(await type('resume --run RUN')).toContain('Workspace');
  await evaluate();
  expect(await type('--blocked')).toContain('blocked');
  await type('--attempts');
  await type('--no-test');
  await type('--unrelated');
  edit({ 'src/text.js': RIGHT });
  expect(await evaluate()).toContain('success');
  expect(await type('report')).toContain('Baseline and best');
  await type('verify');
  expect(await type('diff --run')).toContain('toUpperCase');
  await type('apply --run RUN');
  expect(read('src/text.js')).toBe(RIGHT);
  await type('undo');
  expect(await type('--attempt 1')).toContain('regressed');
  await type('undo');
  expect(read('src/text.js')).toBe(BROKEN);

  expect(await type('start LOOP')).toContain('open');
  await type('start "Every');
  edit({ 'src/text.js': RIGHT, 'package.json': SAMPLE['package.json'].replace('text', 'words') });
  expect(await type('--amend')).toContain('pawl approve');
  expect(await type('approve', (line) => `! ${line} 2>&1`)).toContain('Only a human');
  // It serves until it is ended, and an agent's own cannot answer the gate.
  const served = (line) =>
    `${line} --port 0 > ../ui & while kill -0 $! && ! grep -qs Ctrl-C ../ui; do sleep 0.1; done; kill $!; cat ../ui`;
  expect(await type('ui', served)).toContain('cannot answer');
  expect(await type('--checker claude', (line) => `! ${line} 2>&1`)).toContain('Only a human');

  expect(await type('start --tasks')).toContain('Describe it');
  edit({ 'NOTES.md': 'It shouts.\n' });
  expect(await evaluate()).toContain('success');
  expect(await type('run --tasks', (line) => `${by('echo It shouts. > NOTES.md')(line)} --checker claude`)).toContain(
    'success',
  );

  const claims = [{ text: 'It has no dependency', probe: { run: '! grep dependencies package.json' } }];
  write(dir, { '../FILE': JSON.stringify({ claims }) });
  await type('start AUDIT', (line) => `${line} --yes`);
  for (const outcome of ['open', 'open', 'success']) expect(await type('--claims')).toContain(outcome);
  for (const part of ['export', 'recheck']) expect(await type(part)).toContain('confirmed');
  await type('new claims');
  expect(await type('start claims', (line) => `${line} --yes`)).toContain('--claims');

  await type('--rubric', (line) => `CODEX_SANDBOX_NETWORK_DISABLED=1 ${line}`);
  expect(await type('review --run RUN')).toContain('You are the checker');
  write(dir, { '../FILE': '{"verdict": "fail", "findings": [{"text": "There is no essay", "blocking": true}]}' });
  expect(await type('review SNAPSHOT')).toContain('There is no essay');
  expect([...left]).toEqual([]);
});

long()('every command of pawl-loop runs', async () => {
  const { type, left, read } = await reader('pawl-loop', {
    ...SAMPLE,
    'docs/a.md': '[gone](b.md)\n',
    'PLAN.md': '- [ ] Add reverse()\n',
    'pages.sh': `echo '{"id":"docs/a.md"}'`,
    'has-summary.sh': 'grep Summary docs/a.md',
  });
  expect(await type('reuse')).toContain('triage issues');
  expect(await type('--list')).toMatch(/morning-triage:.*verifier:/s);
  for (const part of ['5 --dry-run', '--rubric', 'ralph', '--discover', '--ops'])
    expect(await type(part)).toMatch(/^FAIL/m);
  expect(await type('--tasks')).toContain('The FAIL will be the new test');
  expect(await type('doc-claims')).toContain('its own FAIL');
  expect(await type('dead-links')).toContain('b.md');
  await type('5 --yes', (line) => by(FIX)(`${line} --trigger 'cron:0 8 * * *'`));
  expect(read('.claude/skills/green/HUMAN-GATES.md')).toMatch(/merge/i);
  await type('lint');
  expect(await type('serve')).toContain('success');
  expect(await type('run green')).toContain('success');
  expect(await type('--on cron')).toContain('0 8 * * *');
  expect(await type('--on managed')).toContain('beta');
  expect(await type('schedule list')).toContain('None');
  expect(await type('start')).toContain('pawl evaluate');
  expect([...left]).toEqual([]);
});

long(needs('gh'))('every command of pawl-feedback runs', async () => {
  const { type, left, home, env } = await reader('pawl-feedback');
  delete env.HTTPS_PROXY;
  const filed = { status: 201, json: { html_url: 'https://stand-in.invalid/1' } };
  const { requests } = await github(home, { 'POST /repos/:owner/:name/issues': filed });
  const posts = () => requests.filter(({ method }) => method === 'POST');
  await type('add');
  expect(await type('list')).toContain('apply hangs');
  expect(await type('draft')).toContain('stand-in/tracker');
  expect(posts()).toEqual([]);
  await type('feedback file');
  expect(posts()).toMatchObject([{ body: { title: 'apply hangs on a large file' } }]);
  await type('failure', (line) => `pawl run "Leave a mark" --check false --agent-command true --json | ${line}`);
  await type('mark', (line) => line.replace('1', '2'));
  expect(await type('list')).not.toContain('Leave a mark');
  expect([...left]).toEqual([]);
});
