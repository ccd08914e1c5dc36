// What the benches on other people's repositories share: their list, and the user's shell.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CLI } from '../support.js';

const PAWL = path.resolve(process.env.PAWL_BIN ?? CLI);
const AT_A_TIME = Number(process.env.BENCH_JOBS) || 2;
export const LIMIT_MS = 300_000;

export const PASSING_CHECKER = `echo '{"verdict":"pass"}'`;

export function quit(message) {
  console.error(message);
  process.exit(2);
}

/** Reads `[{ name, folder, test, shell }]`. A folder is relative to the list. */
export function readList(file, usage) {
  if (!file) quit(`Usage: ${usage}`);
  if (!fs.existsSync(PAWL)) quit(`${PAWL} does not exist. Build it, or set PAWL_BIN.`);
  let entries;
  try {
    entries = JSON.parse(fs.readFileSync(file, 'utf8'));
  } catch (error) {
    quit(`${file} cannot be read as JSON: ${error.message}`);
  }
  if (!Array.isArray(entries) || entries.length === 0) quit(`${file} must hold an array of projects.`);
  return entries.map((entry, i) => {
    const lacking = ['name', 'folder', 'test'].find((key) => typeof entry?.[key] !== 'string');
    if (lacking) quit(`Project ${i + 1} of ${file} needs a "${lacking}".`);
    const folder = path.resolve(path.dirname(file), entry.folder);
    if (!fs.existsSync(folder)) quit(`${entry.name}: there is no folder ${folder}.`);
    return { ...entry, folder: fs.realpathSync(folder) };
  });
}

/** Like `map`, with a few at a time. Items of one group never overlap. */
export async function inParallel(items, work, groupOf = (item) => item) {
  const groups = new Map();
  for (const item of items) groups.set(groupOf(item), [...(groups.get(groupOf(item)) ?? []), item]);
  const queue = groups.values();
  const results = new Map();
  const worker = async () => {
    for (const group of queue) for (const item of group) results.set(item, await work(item));
  };
  await Promise.all(Array.from({ length: AT_A_TIME }, worker));
  return items.map((item) => results.get(item));
}

export function quoted(word) {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Types a line in the project's folder, after its `shell` line. `code` is null where the time ran out. */
export function type({ folder, shell = ':' }, line, env = {}) {
  const child = spawn('bash', ['-c', `${shell} && ${line}`], {
    cwd: folder,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  const end = () => process.kill(-child.pid, 'SIGTERM');
  const timer = setTimeout(end, LIMIT_MS);
  process.on('exit', end);
  const said = { stdout: '', output: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => {
    said.stdout += text;
    said.output += text;
  });
  child.stderr.setEncoding('utf8').on('data', (text) => {
    said.output += text;
  });
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code) => {
      clearTimeout(timer);
      process.off('exit', end);
      resolve({ code, ...said });
    });
  });
}

// What `type` started is in a group of its own, which Ctrl-C does not reach.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

/** Pawl's JSON answer, which has an `error` where it gave none. */
export async function pawl(project, env, ...args) {
  const preload = project.preload ? ['--import', project.preload] : [];
  const line = [process.execPath, ...preload, PAWL, ...args, '--json'].map(quoted).join(' ');
  const { code, stdout, output } = await type(project, line, env);
  try {
    return JSON.parse(stdout);
  } catch {
    return { error: { message: `no answer, with exit code ${code}: ${output.trim().slice(-300)}` } };
  }
}
