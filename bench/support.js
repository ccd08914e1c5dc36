import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));

/** Reading these certificates can triple Node's own start, which would flatter every ratio to it. */
export const NO_CERTIFICATES = { NODE_EXTRA_CA_CERTS: undefined };

/** Runs `work` with a new folder inside `parent`, and removes it. */
export async function inFolder(parent, work) {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(parent, 'pawl-bench-')));
  try {
    return await work(top);
  } finally {
    execFileSync('sh', ['-c', 'chmod -R u+rwX "$0"; rm -rf "$0"', top]);
  }
}

/** Runs `work` in an empty project folder, with a state folder of its own, and removes both. */
export function inScratch(work) {
  return inFolder(os.tmpdir(), (top) => {
    const dir = path.join(top, 'project');
    fs.mkdirSync(dir);
    process.env.PAWL_HOME = path.join(top, 'state');
    return work(dir);
  });
}

export function write(dir, files) {
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(dir, file)), { recursive: true });
    fs.writeFileSync(path.join(dir, file), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
}

export function commit(dir) {
  const identity = '-c user.name=Bench -c user.email=bench@example.invalid -c gc.auto=0';
  execFileSync('sh', ['-c', `git init -q && git add -A && git ${identity} commit -qm first`], { cwd: dir });
}

/** A committed project of files with 64 lines, twenty to a folder. */
export async function largeProject(dir, files, others = {}) {
  for (let i = 0; i < files; i++) {
    const text = Array.from({ length: 64 }, (_, line) => `export const value${line} = ${i * line};\n`).join('');
    write(dir, { [`src/${Math.floor(i / 1000)}/${Math.floor(i / 20)}/${i}.js`]: text });
  }
  write(dir, others);
  // Git reads a file in full while it is as young as the index, which would flatter every ratio to it.
  await delay(1100);
  commit(dir);
}

export function kilobytes(folder) {
  return Number.parseInt(execFileSync('du', ['-sk', folder]), 10);
}

export function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
}

/** The milliseconds that one program takes. */
export function time(program, args, cwd) {
  const start = performance.now();
  execFileSync(program, args, { cwd, env: { ...process.env, ...NO_CERTIFICATES }, stdio: 'ignore' });
  return performance.now() - start;
}

/** Prints a figure. One that misses its bound fails the bench. */
export function figure(name, value, unit, { most = Infinity, least = -Infinity, detail = '' } = {}) {
  const bound = most < Infinity ? `at most ${most}` : least > -Infinity ? `at least ${least}` : '';
  const holds = value <= most && value >= least;
  const shown = `${Number.isInteger(value) ? value : value.toFixed(2)}${unit}`;
  console.log([name.padEnd(44), shown.padEnd(10), `${holds ? '' : 'MISSED '}${bound}`.padEnd(20), detail].join(' '));
  if (!holds) process.exitCode = 1;
}
