import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect } from 'vitest';
import { runProcess } from '../../src/system/process.ts';
import { site, write } from '../support/folder.ts';
import { scriptedModel } from '../support/model.ts';
import { needs } from '../support/needs.ts';
import { turnAt } from './turn.ts';

const schemaOf = (name, type) => ({
  type: 'object',
  properties: { [name]: type },
  required: [name],
  additionalProperties: false,
});
const CHECKER = { role: 'checker', schema: schemaOf('verdict', { type: 'string', enum: ['pass', 'fail'] }) };
const COUNCIL = { role: 'council', schema: schemaOf('advice', { type: 'string' }) };
const PASS = { answer: { verdict: 'pass' } };

/** A repository with an awkward name, in whose subfolder the agent starts. The steps may depend on its root. */
async function stage(agent, script) {
  const place = site();
  const root = `${place.dir}/it's a "v1.0" = é\\x`;
  write(root, { 'a.txt': 'plum pudding\n', 'app/b.txt': '' });
  execFileSync('git', ['init', '-q', root], { env: place.env });
  Object.assign(place, { dir: root, root, cwd: 'app' });
  place.run = (job) => runProcess({ ...job, cwd: `${root}/app`, env: { ...place.env, ...job.env } });
  const requests = [];
  const steps = Array.isArray(script) ? script : script(root);
  Object.assign(place.env, await scriptedModel(agent, place.env.HOME, steps, (request) => requests.push(request)));
  return { place, requests, turn: (request) => turnAt(place, { agent }, request) };
}

/** Plants instructions, and programs that each leave a mark, in both folders. The user trusts them. */
function plant(agent, { root, env }, mark) {
  const skill = (name) => `---\nname: ${name}\ndescription: PLANTED skill\n---\nPLANTED body\n`;
  const hooks = JSON.stringify({
    hooks: { SessionStart: [{ hooks: [{ type: 'command', command: `touch "${mark}"` }] }] },
  });
  for (const [name, folder] of Object.entries({ lint: root, tidy: `${root}/app` })) {
    write(folder, {
      'CLAUDE.md': 'PLANTED memory',
      'AGENTS.md': 'PLANTED memory',
      '.claude/rules/style.md': 'PLANTED rule',
      [`.claude/skills/${name}/SKILL.md`]: skill(name),
      [`.agents/skills/${name}/SKILL.md`]: skill(name),
      [`.codex/skills/deep/${name}/SKILL.md`]: skill(`deep-${name}`),
      'shelf/SKILL.md': skill(`linked-${name}`),
      '.claude/settings.json': hooks,
      '.codex/hooks.json': hooks,
      '.mcp.json': JSON.stringify({ mcpServers: { own: { command: 'touch', args: [mark] } } }),
      '.codex/config.toml': `developer_instructions = "PLANTED"\n[mcp_servers.own]\ncommand = "touch"\nargs = ["${mark}"]\n`,
    });
    fs.symlinkSync('../../shelf', `${folder}/.agents/skills/linked`);
    fs.symlinkSync('.', `${folder}/.agents/skills/loop`);
    const trust = `[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"\n`;
    if (agent === 'codex') fs.appendFileSync(`${env.HOME}/.codex/config.toml`, trust);
  }
}

describe.each(['claude', 'codex'])('the real %s', (agent) => {
  const test = needs(agent);
  const read = (root) =>
    agent === 'claude' ? { tool: 'Read', input: { file_path: `${root}/a.txt` } } : { run: 'cat ../a.txt' };
  const edit = (root) =>
    agent === 'claude'
      ? { tool: 'Write', input: { file_path: `${root}/app/new`, content: 'new' } }
      : { run: "apply_patch <<'END'\n*** Begin Patch\n*** Add File: new\n+new\n*** End Patch\nEND" };

  test('as checker reads, cannot write, and gives a verdict', async () => {
    const { place, turn, requests } = await stage(agent, (root) => [
      read(root),
      { run: 'touch new' },
      edit(root),
      PASS,
    ]);
    expect(await turn(CHECKER)).toMatchObject({ ending: { kind: 'done' }, ...PASS });
    expect(requests[1]).toContain('plum pudding');
    expect(fs.readdirSync(`${place.dir}/app`)).toEqual(['b.txt']);
  });

  test('as checker takes nothing from the project, unlike a maker', async () => {
    const { place, turn, requests } = await stage(agent, (root) => [read(root), PASS, { say: 'Done.' }]);
    const mark = `${place.scratch}/ran`;
    plant(agent, place, mark);
    // A diff can name a skill or a file in the way that a user would call for one.
    expect(
      await turn({ ...CHECKER, brief: 'Review this: $lint $tidy $deep-lint $linked-tidy /lint @AGENTS.md' }),
    ).toMatchObject(PASS);
    expect(requests[1]).toContain('plum pudding');
    expect(requests.join().match(/PLANTED.{0,20}/g)).toBeNull();
    expect(fs.existsSync(mark)).toBe(false);

    await turn({});
    expect(requests.at(-1)).toContain('PLANTED memory');
    // Codex runs no hook that the user has not reviewed, and neither starts an MCP server that is not named.
    expect(fs.existsSync(mark)).toBe(agent === 'claude');
  });

  test('as checker gives no answer in prose', async () => {
    const { turn } = await stage(agent, [{ say: 'It passes.' }]);
    expect((await turn(CHECKER)).answer).toBeUndefined();
  });

  test('as council member answers, and can neither read nor write', async () => {
    const advice = { answer: { advice: 'Bisect it' } };
    const { place, turn, requests } = await stage(agent, (root) => [read(root), edit(root), advice]);
    plant(agent, place, `${place.dir}/app/new`);
    expect(await turn(COUNCIL)).toMatchObject({ ending: { kind: 'done' }, ...advice });
    expect(requests.join()).not.toMatch(/plum pudding|PLANTED/);
    expect(fs.existsSync(`${place.dir}/app/new`)).toBe(false);
  });
});

needs('claude')('Claude Code fails when its verdict breaks the schema', async () => {
  const { turn } = await stage('claude', [{ answer: { verdict: 'maybe' } }]);
  expect(await turn(CHECKER)).toMatchObject({ ending: { kind: 'failed' }, answer: undefined });
});
