import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { CLI } from '../support/project.ts';
import { MARK, say } from '../support/sample.ts';

/** A loop whose work waits at a gate, since its maker amends the manifest. */
export function amending(shell = 'echo {} > package.json') {
  return { ...MARK, setup: 'true', maker: { command: `touch mark; ${shell}; ${say({ amend: 'It is out of date' })}` } };
}

/** Starts `pawl ui` in a project. */
export async function dashboard({ dir, env }, { port = 0, variables = {} } = {}) {
  const options = { cwd: dir, env: { ...env, ...variables } };
  const child = spawn(process.execPath, [CLI, 'ui', '--json', '--port', String(port)], options);
  onTestFinished(() => void child.kill('SIGKILL'));
  const [printed] = await once(child.stdout, 'data');
  return { child, ...client(JSON.parse(printed).url) };
}

/** Asks a dashboard's API as its page would. */
export function client(url) {
  const ask = (path, init) => fetch(`${url}api/${path}`, init).then((response) => response.json());
  const headers = { origin: new URL(url).origin };
  return {
    url,
    get: (path) => ask(path),
    post: (path, body) => ask(path, { method: 'POST', headers, body: JSON.stringify(body) }),
  };
}
