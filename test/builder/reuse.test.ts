import fs from 'node:fs';
import { expect, test } from 'vitest';
import { BLOCKS } from '../../src/builder/survey-blocks.ts';
import { write } from '../support/folder.ts';
import { reveal } from '../support/hidden.ts';
import { needs } from '../support/needs.ts';
import { CHECKOUT, project } from '../support/project.ts';

const [SOURCES, CURATED] = ['catalog', 'curated'].map((name) =>
  JSON.parse(fs.readFileSync(`${CHECKOUT}/bank/${name}.json`, 'utf8')),
);
const skill = (description) => `---\nname: any\ndescription: ${description}\n---\nText\n`;
const lines = ({ installed }) => installed.map((one) => `${one.scope} ${one.type} ${one.name} ${one.agents}`).sort();

/** A project whose git finds each source in a local folder. Only those with files exist. */
function withSources(repositories) {
  const p = project({});
  p.sh(`git config --global url.'file://${p.top}/sources/'.insteadOf https://github.com/`);
  const commit = (repo, files, first = ':') => {
    write(`${p.top}/sources/${repo}.git`, files);
    p.sh(`cd '../sources/${repo}.git' && git init -q && ${first} && git add -A && git commit -qm more`);
  };
  for (const [repo, files] of Object.entries(repositories)) commit(repo, files);
  return { ...p, commit };
}

test('what the four agents have installed is mapped to the blocks, by name only', async () => {
  const server = { command: 'hush-command', args: ['hush-argument'], env: { HUSH: 'hush-value' } };
  const p = project({
    '.claude/skills/worktrees/SKILL.md': skill('hush'),
    '.claude/skills/no-skill/notes.md': '',
    '.agents/skills/worktrees/SKILL.md': skill('hush'),
    '.claude/agents/critic.md': '',
    '.mcp.json': `\ufeff${JSON.stringify({ mcpServers: { github: server } })}\r\n`,
    '.gemini/settings.json': '{ "mcpServers": { "hush',
    'opencode.jsonc': `{ // mine\n "mcp": { "slack": {}, }, "agent": { "judge": { "mode": "subagent" }, "build": {} } }`,
  });
  write(p.home, {
    '.claude.json': JSON.stringify({
      projects: { [p.dir]: { mcpServers: { here: server } }, '/other': { mcpServers: { hush: server } } },
    }),
    '.codex/config.toml':
      '[mcp_servers.memory]\r\nargs = ["hush"]\r\n[mcp_servers.memory.env]\n[mcp_servers]\n"a.b" = {}\n',
    '.codex/agents/scout.toml': '',
    '.gemini/skills/cron-jobs/SKILL.md': skill('hush'),
    '.gemini/settings.json': JSON.stringify({ mcpServers: { docs: server } }),
    '.config/opencode/agent/tester.md': '',
  });
  const found = await p.json('reuse', 'work in a worktree');
  expect(lines(found)).toEqual([
    'project server github claude',
    'project server here claude',
    'project server slack opencode',
    'project skill worktrees claude,codex,gemini,opencode',
    'project sub-agent critic claude',
    'project sub-agent judge opencode',
    'user server a.b codex',
    'user server docs gemini',
    'user server memory codex',
    'user skill cron-jobs gemini',
    'user sub-agent scout codex',
    'user sub-agent tester opencode',
  ]);
  expect(Object.fromEntries(found.blocks.map(({ block, installed }) => [block, installed.sort()]))).toMatchObject({
    scheduling: ['cron-jobs'],
    isolation: ['worktrees'],
    checker: ['critic', 'judge', 'scout', 'tester'],
    state: ['github', 'memory'],
  });
  expect(found).toMatchObject({ unread: [`${p.dir}/.gemini/settings.json`], needs: [{ installed: ['worktrees'] }] });
  expect(JSON.stringify(found) + (await p.pawl('reuse')).stdout).not.toMatch(/hush/i);
});

needs('claude', 'codex')('it finds what the real Claude Code and Codex install', async () => {
  reveal('claude', 'codex');
  const plugins = [{ name: 'kit', source: './' }];
  const variables = { DISABLE_TELEMETRY: '1', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' };
  const p = project({}, { variables });
  write(`${p.top}/kit`, {
    '.claude-plugin/marketplace.json': JSON.stringify({ name: 'shop', owner: { name: 'Pawl tests' }, plugins }),
    '.claude-plugin/plugin.json': '{ "name": "kit", "version": "1.0.0" }',
    'skills/tidy/SKILL.md': skill('Tidies'),
  });
  p.sh(`claude plugin marketplace add '${p.top}/kit' && claude plugin install kit@shop`);
  p.sh('claude mcp add one -- true && codex mcp add two -- true');
  expect(lines(await p.json('reuse'))).toEqual([
    'project server one claude',
    'user server two codex',
    'user skill kit:tidy claude',
  ]);
});

test('a need gets one to three hits, curated first, or why it has none', async () => {
  const p = project({});
  const wanted = [
    'triage issues',
    'draft replies to my inbox',
    'repair the red build',
    'django security',
    'knit socks',
  ];
  const { needs, reminder } = await p.json('reuse', ...wanted, 'code review');
  const [triage, inbox, build, django, socks] = needs.map(({ hits }) => hits.map((hit) => hit.name));
  expect([inbox[0], build[0]]).toEqual(['ecc:email-ops', 'ecc:build-error-resolver']);
  expect(triage).toContain('ecc:github-ops');
  expect(django[0]).toBe('ecc:django-security');
  expect(needs[5].hits.map((hit) => hit.curated)).toEqual([true, true, false]);
  expect([socks, needs[4].why]).toEqual([[], expect.stringContaining('No row')]);
  for (const hit of needs.flatMap(({ hits }) => hits)) expect(hit.fallback && hit.licence && hit.url).toBeTruthy();
  expect(reminder).toContain('licence');
  for (const need of [' ', 'x'.repeat(201)]) expect(await p.json('reuse', need)).toMatchObject({ code: 2 });
});

test('each curated row is whole, and agrees with the catalog', () => {
  const fields = 'name type blocks purpose words fallback install licence source path synced blob'.split(' ');
  for (const row of CURATED) {
    const { id, commit, skills } = SOURCES.find(({ repo }) => repo === row.source);
    expect(Object.keys(row)).toEqual(fields);
    expect(Object.keys(BLOCKS)).toEqual(expect.arrayContaining(row.blocks));
    expect(row.synced).toBe(commit.slice(0, 12));
    if (row.type === 'skill') expect(skills[row.licence]).toContain(row.name.replace(`${id}:`, ''));
  }
});

test('a refresh makes descriptions searchable, and reports what was added, removed or went stale', async () => {
  const p = withSources({
    'obra/superpowers': {
      'skills/writing-plans/SKILL.md': skill('Plans'),
      'skills/wool/SKILL.md': `\ufeff${skill('>\n  Knits\n  socks\nlicense: CC0-1.0')}`.replaceAll('\n', '\r\n'),
      'skills/loose/SKILL.md': skill('Use when: juggling: torches'),
      'skills/bare/SKILL.md': 'No front matter',
      'docs/copy/SKILL.md': skill('Knits socks'),
    },
  });
  const first = await p.json('reuse', '--refresh', 'knit socks', 'juggle torches', 'writing plans', 'git worktrees');
  expect(first.changes[0]).toMatchObject({
    added: ['superpowers:bare', 'superpowers:loose', 'superpowers:wool'],
    removed: expect.arrayContaining(['superpowers:brainstorming']),
    stale: { 'superpowers:writing-plans': 'changed', 'superpowers:using-git-worktrees': 'gone' },
    undescribed: ['superpowers:bare'],
  });
  const [socks, torches, plans, worktrees] = first.needs.map(({ hits }) => hits);
  expect(socks).toMatchObject([{ name: 'superpowers:wool', purpose: 'Knits socks', licence: 'CC0-1.0' }]);
  expect(torches).toMatchObject([{ name: 'superpowers:loose', licence: 'MIT' }]);
  expect(plans[0]).toMatchObject({ name: 'superpowers:writing-plans', curated: true, stale: true });
  expect(JSON.stringify(worktrees)).not.toContain('using-git-worktrees');
  expect(first.changes[1]).toEqual({ source: 'affaan-m/ECC', error: expect.any(String) });
  expect(first.sources[1]).toMatchObject({ commit: SOURCES[1].commit, refreshed: null });

  p.commit('obra/superpowers', { 'skills/new/SKILL.md': skill('New') }, 'rm -r skills/loose');
  const { stdout } = await p.pawl('reuse', '--refresh');
  expect(stdout).toMatch(/added: superpowers:new\n +removed: superpowers:loose\n +stale: /);

  p.sh('rm -rf ../sources');
  expect((await p.json('reuse', '--refresh')).error.message).toContain('No source could be read');
  expect((await p.json('reuse', 'knit socks')).needs[0].hits).toMatchObject([{ name: 'superpowers:wool' }]);
  expect(fs.readdirSync(`${p.state}/bank`).sort()).toEqual(['lock', 'superpowers.json']);
});
