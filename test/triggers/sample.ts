import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { CLI, project } from '../support/project.ts';
import { until } from '../system/alive.ts';

/** A loop whose check and maker each leave a line in the home folder. */
export const COUNTED = {
  goal: 'Leave a mark',
  checks: { mark: 'echo >> ~/checked; test -f mark' },
  maker: { command: 'echo >> ~/made; touch mark' },
  notify: 'cat >> ~/told',
};

/** A project with a loop.yaml, and the means to tick it. */
export function triggered(loop, files = {}, options = {}) {
  const p = project({ 'loop.yaml': JSON.stringify(loop), ...files }, options);
  const lines = (name) => (p.has(`../home/${name}`) ? p.read(`../home/${name}`).split('\n').slice(0, -1) : []);

  /** Resolves once `pawl serve` has said what it serves. `ticks` are the lines of those that have ended. */
  async function serve(...args) {
    const child = spawn(process.execPath, [CLI, 'serve', '--json', ...args], { cwd: p.dir, env: p.env });
    onTestFinished(() => void child.kill('SIGKILL'));
    const exited = once(child, 'exit');
    let log = '';
    child.stderr.on('data', (chunk) => {
      log += chunk;
    });
    const [document] = await once(child.stdout, 'data');
    const ticks = () => log.match(/^Tick .*/gm) ?? [];
    return {
      ...JSON.parse(document),
      ticks,
      ticked: (n) => until(() => ticks().length >= n),
      end: (signal) => child.kill(signal) && exited,
    };
  }

  return {
    ...p,
    lines,
    serve,
    tick: () => p.json('serve', '--once'),
    troubles: () => lines('told').flatMap((line) => (JSON.parse(line).trouble ? JSON.parse(line) : [])),
  };
}
