import fs from 'node:fs';
import { expect } from 'vitest';
import { write } from '../support/folder.ts';
import { reveal } from '../support/hidden.ts';
import { needs } from '../support/needs.ts';
import { machine, SKILLS } from './host.ts';

const MINE = '---\nname: mine\ndescription: A skill that the user wrote\n---\nKeep me.\n';

needs('claude')('the plugin and the marketplace pass strict validation', async () => {
  reveal('claude');
  const { sh, read } = await machine();
  for (const target of ['', '/.claude-plugin/plugin.json'])
    expect(await sh(`claude plugin validate --strict ../pawl${target}`)).toContain('Validation passed');
  const versionOf = (file) => JSON.parse(read(`../pawl/${file}`)).version;
  expect(versionOf('.claude-plugin/plugin.json')).toBe(versionOf('package.json'));
});

const HOSTS = {
  claude: {
    own: '.claude/skills',
    settings: '.claude/settings.json',
    chat: 'claude -p go --output-format stream-json --verbose',
  },
  codex: {
    own: '.agents/skills',
    settings: '.codex/config.toml',
    chat: 'codex exec --dangerously-bypass-hook-trust go',
  },
};

for (const [agent, { own, settings, chat }] of Object.entries(HOSTS)) {
  needs(agent)(`${agent}: two installs give each skill once, and without the engine the hook is silent`, async () => {
    const { home, model, install, sh, read } = await machine({ engine: false });
    const script = await model(agent);
    write(home, { [`${own}/mine/SKILL.md`]: MINE, '.claude/settings.json': '{ "env": { "MOCK": "mock" } }' });
    await install(agent);
    await install(agent);
    expect(read(`${home}/${own}/mine/SKILL.md`)).toBe(MINE);
    expect(read(`${home}/${settings}`)).toContain('"mock"');

    const seen = script({ say: 'Hello.' });
    const output = await sh(`${chat} 2>&1`);
    expect(output).not.toMatch(/not found|hook.error|Stop Failed/i);
    expect(seen).toHaveLength(1);
    const listed = agent === 'claude' ? output.match(/"skills":\[.*?\]/)[0] : seen[0].split('Available skills').at(-1);
    const names = listed.match(/(?<="|- )(pawl:[\w-]+|mine)/g);
    expect(names.sort()).toEqual(['mine', ...SKILLS.map((skill) => `pawl:${skill}`)]);
    const { command } = JSON.parse(read('../pawl/hooks/hooks.json')).hooks.Stop[0].hooks[0];
    expect(await sh(`! command -v pawl && { ${command}; } 2>&1`)).toBe('');
  });
}

needs('skills')("the skills tool: two installs give each skill once, and keep the user's own", async () => {
  const { dir, sh, read } = await machine({ engine: false, files: { '.claude/skills/mine/SKILL.md': MINE } });
  for (const _ of [1, 2]) await sh('skills add ../pawl -y -a claude-code codex');
  expect(fs.readdirSync(`${dir}/.agents/skills`).sort()).toEqual(SKILLS);
  expect(fs.readdirSync(`${dir}/.claude/skills`).sort()).toEqual(['mine', ...SKILLS]);
  expect(read('.claude/skills/mine/SKILL.md')).toBe(MINE);
  for (const skill of SKILLS) await sh(`diff -r ../pawl/skills/${skill} .claude/skills/${skill}/`);
});
