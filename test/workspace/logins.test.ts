import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { withRefresh } from '../../src/system/login/refresh.ts';
import { seatbelt } from '../../src/system/sandbox/seatbelt.ts';
import { agentFolders } from '../../src/workspace/home/agent-folders.ts';
import { withLogins } from '../../src/workspace/home/logins.ts';
import { cleanSettings } from '../../src/workspace/home/stand-ins.ts';
import { temporary } from '../support/folder.ts';

const login = (token, expiresAt = 1) => JSON.stringify({ claudeAiOauth: { refreshToken: token, expiresAt } });

test.each([
  ['a refresh', login('new', 2), login('old'), login('new', 2)],
  ["the user's own refresh", login('new', 2), login('theirs', 3), login('theirs', 3)],
  ["a refresh that emptied the user's session", login('new', 2), login('', 0), login('new', 2)],
  ['a new address', login('old').replace('}', ',"tokenUrl":"theirs"}'), login('old'), login('old')],
  ['a logout', login('new', 2), '{}', '{}'],
  ['an emptied copy', login('', 2), login('old'), login('old')],
  ['half a file', login('new').slice(0, -3), login('old'), login('old')],
])('what the user is left with after %s', (_name, lent, users, expected) => {
  expect(withRefresh(login('old'), lent, users)).toBe(expected);
});

/** A stand-in for macOS's command, with one item in a file. */
const SECURITY = `#!/bin/sh
item="$(dirname "$0")/item"
[ "$1" = find-generic-password ] && [ "$5" = 'Claude Code-credentials' ] && exec cat "$item"
[ "$1" = -i ] && node -e 'process.stdout.write(Buffer.from(process.argv[1], "hex"))' "$(sed 's/.*"-X" "//')" > "$item"`;

test("on macOS, variables lead to the copy of a login, and a refresh reaches Claude Code's keychain item", async () => {
  const top = temporary({ 'bin/security': SECURITY, 'bin/item': login('old'), 'home/.claude/settings.json': '{}' });
  const { PATH } = process.env;
  process.env.PATH = `${top}/bin:${PATH}`;
  onTestFinished(() => void Object.assign(process.env, { PATH }));
  const env = { HOME: `${top}/home`, USER: 'user' };
  const folders = agentFolders(env).filter(({ of }) => of === 'claude');
  const borrower = { folders, env, scratch: `${top}/scratch`, sandbox: seatbelt(), logins: `${top}/logins` };
  await withLogins(borrower, async (lent) => {
    const own = lent.env.CLAUDE_CONFIG_DIR;
    expect(fs.readdirSync(own).sort()).toEqual(['.credentials.json', 'settings.json']);
    expect(fs.readFileSync(`${own}/.credentials.json`, 'utf8')).toBe(login('old'));
    fs.writeFileSync(`${own}/.credentials.json`, login('new'));
  });
  expect(fs.readFileSync(`${top}/bin/item`, 'utf8')).toBe(login('new'));
  expect(fs.readdirSync(`${top}/home/.claude`)).toEqual(['settings.json']);
});

test('on macOS, a login in an inner folder lies where the variable leads', async () => {
  const file = '.cline/data/settings/providers.json';
  const env = { HOME: temporary({ [file]: login('old') }) };
  const folders = agentFolders(env).filter(({ of }) => of === 'cline');
  await withLogins({ folders, env, scratch: temporary(), sandbox: seatbelt(), logins: temporary() }, async (lent) => {
    fs.writeFileSync(`${lent.env.CLINE_DATA_DIR}/settings/providers.json`, login('new'));
  });
  expect(fs.readFileSync(`${env.HOME}/${file}`, 'utf8')).toBe(login('new'));
});

test('on macOS, a variable leads git to its settings without their tokens', () => {
  const HOME = temporary({ '.gitconfig': '[include]\npath = more\n', more: '[user]\nname = Kept\ntoken = made-up\n' });
  const { env, readOnly } = cleanSettings({ HOME }, temporary(), false, () => false);
  const listed = execFileSync('git', ['config', '--global', '--includes', '--list'], {
    env: { ...process.env, ...env },
  });
  expect(String(listed)).toMatch(/user.name=Kept\n$/);
  expect(readOnly).not.toContain(`${HOME}/more`);
});
