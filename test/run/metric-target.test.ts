import { execFileSync } from 'node:child_process';
import { expect, onTestFinished } from 'vitest';
import { needs } from '../support/needs.ts';
import { CLI, project } from '../support/project.ts';
import { quoted } from '../support/sample.ts';

needs('tmux')('a missing target is asked for on a terminal, and may be left out', async () => {
  const user = project({ cost: '9 ms' });
  const options = { cwd: user.dir, env: { ...user.env, SHELL: '/bin/sh' }, encoding: 'utf8' };
  const tmux = (...args) => execFileSync('tmux', ['-u', '-S', `${user.top}/tmux`, ...args], options);
  const shows = (text) => expect.poll(() => tmux('capture-pane', '-p'), { timeout: 60_000 }).toMatch(text);
  const words = [process.execPath, CLI, 'run', 'Cut the cost', '--metric', 'cat cost', '--lower'];
  const run = `${words.map(quoted).join(' ')} --agent-command true`;
  tmux('new-session', '-d', '-x', '160', '-y', '90', `${run}; clear; echo again; ${run}; cat`);
  onTestFinished(() => void tmux('kill-server'));

  await shows('is good enough?');
  tmux('send-keys', 'x', 'Enter');
  await shows('A number, or nothing.');
  tmux('send-keys', 'BSpace', '5ms', 'Enter');
  await shows(/the metric at 5 ms or lower[\s\S]*Start the run\?/);
  tmux('send-keys', 'n');
  await shows(/again[\s\S]*is good enough\?/);
  tmux('send-keys', 'Enter');
  await shows(/Open-ended[\s\S]*Start the run\?/);
});
