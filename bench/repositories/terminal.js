// Types a line on a real terminal. Tests may ask whether they have one, and runners draw otherwise there.
import { execFileSync, spawnSync } from 'node:child_process';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inFolder } from '../support.js';
import { LIMIT_MS } from './list.js';

const ENDED = /^The line ended with (\d+)$/m;
/** tmux keeps what is on the screen in the end, without what was drawn over. */
const SETTINGS = ['start-server', ';', 'set', '-g', 'history-limit', '200000', ';'];
const WINDOW = ['new-session', '-d', '-x', '200', '-y', '50'];

/** `output` is the screen and all that scrolled off it. `code` is null where the time ran out. */
export function typeOnTerminal({ folder, shell = ':' }, line) {
  return inFolder(os.tmpdir(), async (own) => {
    const server = ['-u', '-f', '/dev/null', '-S', path.join(own, 'tmux')];
    const tmux = (...args) => execFileSync('tmux', [...server, ...args], { encoding: 'utf8', maxBuffer: 1024 ** 3 });
    const end = () => spawnSync('tmux', [...server, 'kill-server']);
    const script = `unset TMUX; (${shell} && ${line}); printf '\\nThe line ended with %s\\n' $?; exec cat`;
    process.on('exit', end);
    try {
      tmux(...SETTINGS, ...WINDOW, '-c', folder, 'bash', '-c', script);
      const deadline = Date.now() + LIMIT_MS;
      while (!ENDED.test(tmux('capture-pane', '-p')) && Date.now() < deadline) await sleep(200);
      const screen = tmux('capture-pane', '-p', '-J', '-S', '-').replace(/ +$/gm, '');
      const code = screen.match(ENDED)?.[1];
      return { code: code === undefined ? null : Number(code), output: screen.replace(ENDED, '') };
    } finally {
      end();
      process.off('exit', end);
    }
  });
}
