// A project's first run, against `git worktree add`: the wait until its maker starts, and the state that it leaves.
// Usage: node bench/first.js [FILES...]
import { execFileSync, spawn } from 'node:child_process';
import path from 'node:path';
import readline from 'node:readline';
import { CLI, figure, inScratch, kilobytes, largeProject, median, NO_CERTIFICATES, time } from './support.js';

const SIZES = process.argv[2] ? process.argv.slice(2).map(Number) : [20_000, 200_000];
const FLAGS = ['--check', 'false', '--agent-command', 'echo >> src/0/0/0.js', '--attempts', '1'];
/** Git packs a repository of this size by itself, so only a new one has all its objects loose. */
const MOST_LOOSE = 20_000;

async function untilMaker(cwd, state) {
  const env = { ...process.env, ...NO_CERTIFICATES, PAWL_HOME: state };
  const start = performance.now();
  const args = [CLI, 'run', 'Be measured', ...FLAGS];
  const child = spawn(process.execPath, args, { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
  let ms;
  for await (const line of readline.createInterface(child.stdout)) {
    if (line.endsWith('the maker is working')) ms = performance.now() - start;
  }
  if (ms === undefined) throw new Error('No maker started');
  return ms;
}

/** Nothing is removed between rounds, since a disk is slow to make files where it has just freed some. */
async function compare(dir, title, rounds, most) {
  const folder = (name, round) => path.join(dir, '..', `${name}, ${title}, ${round}`);
  const pairs = [];
  for (let round = 0; round < rounds; round++) {
    execFileSync('sync');
    const git = time('git', ['worktree', 'add', '--detach', folder('worktree', round)], dir);
    execFileSync('sync');
    pairs.push([git, await untilMaker(dir, folder('state', round))]);
  }
  const [git, pawl] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  figure(`Until the maker starts, ${title}`, pawl / git, 'x', {
    most,
    detail: `${(pawl / 1000).toFixed(1)} s; git worktree add ${(git / 1000).toFixed(1)} s`,
  });
  const [state, checkout] = ['state', 'worktree'].map((name) => kilobytes(folder(name, 0)));
  figure(`The state in checkouts, ${title}`, state / checkout, 'x', {
    most: 2.3,
    detail: `${(state / 1024).toFixed(0)} MB`,
  });
}

for (const files of SIZES) {
  await inScratch(async (dir) => {
    await largeProject(dir, files);
    const rounds = files > MOST_LOOSE ? 1 : 3;
    if (files <= MOST_LOOSE) await compare(dir, `${files} loose`, rounds);
    execFileSync('git', ['repack', '-adq'], { cwd: dir });
    await compare(dir, `${files} packed`, rounds, 2.5);
  });
}
