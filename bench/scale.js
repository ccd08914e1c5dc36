// From 20,000 to 200,000 files, each with 500 MB of dependencies: an attempt's time, memory and disk, and a second start.
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import readline from 'node:readline';
import { CLI, figure, inScratch, kilobytes, largeProject, median, time } from './support.js';

const SIZES = process.argv[2] ? process.argv.slice(2).map(Number) : [20_000, 200_000];
const ATTEMPTS = 15;
const FLAGS = ['--check', 'tail -1 src/0/0/0.js | tr 0-9 a-j; false', '--agent-command', 'date +%s%N >> src/0/0/0.js'];

const peak = (pid) => Number(/VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

/** Gives the time until the first maker starts, the median attempt after it, and the peak memory of Pawl's process. */
async function play(cwd) {
  const args = [CLI, 'run', 'Be measured', ...FLAGS, '--attempts', String(ATTEMPTS + 1)];
  const child = spawn(process.execPath, args, { cwd, stdio: ['ignore', 'pipe', 'inherit'] });
  const marks = [performance.now()];
  let memory = 0;
  for await (const line of readline.createInterface(child.stdout)) {
    if (!line.endsWith('the maker is working')) continue;
    marks.push(performance.now());
    memory = peak(child.pid);
  }
  const [start, ...attempts] = marks.slice(1).map((mark, i) => mark - marks[i]);
  if (attempts.length !== ATTEMPTS) throw new Error(`Only ${attempts.length} attempts were made`);
  return { start, attempt: median(attempts), memory };
}

/** The peak memory of a program that is too quick to be watched, by the kernel's account of a finished child. */
function peakOf(command, cwd) {
  const script = `import os,resource;os.system("${command} >/dev/null");print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)`;
  return execFileSync('python3', ['-c', script], { cwd }) / 1024;
}

async function measure(dir, files) {
  await largeProject(dir, files, { '.gitignore': 'node_modules\n', 'package.json': '{}' });
  for (let i = 0; i < 10_000; i++) {
    fs.mkdirSync(`${dir}/node_modules/${i % 500}`, { recursive: true });
    fs.writeFileSync(`${dir}/node_modules/${i % 500}/${i}.js`, randomBytes(50 * 1024));
  }
  const cold = await play(dir);
  const before = kilobytes(process.env.PAWL_HOME);
  const warm = await play(dir);
  const disk = (kilobytes(process.env.PAWL_HOME) - before) / (ATTEMPTS + 1);
  const status = median(Array.from({ length: 7 }, () => time('git', ['status'], dir)));
  figure(`${files} files: first start`, cold.start / 1000, ' s', {
    detail: `${(before / 1024).toFixed(0)} MB of state`,
  });
  figure(`${files} files: second start against it`, warm.start / cold.start, 'x', {
    most: 0.5,
    detail: `${(warm.start / 1000).toFixed(1)} s`,
  });
  figure(`${files} files: disk for an attempt`, disk, ' KB', { most: 200 });
  return { ...warm, cold, status, statusMemory: peakOf('git status', dir) };
}

const results = [];
for (const files of SIZES) results.push(await inScratch((dir) => measure(dir, files)));
const growth = (title, of, like, unit) => {
  const [small, large] = results;
  const both = (read) => `${read(small).toFixed(0)} to ${read(large).toFixed(0)} ${unit}`;
  figure(`Growth of ${title}, in that of git status`, of(large) / of(small) / (like(large) / like(small)), 'x', {
    most: 1,
    detail: `${both(of)}; git status ${both(like)}`,
  });
};
const [ofStatus, ofStatusMemory] = [({ status }) => status, ({ statusMemory }) => statusMemory];
growth('an attempt', ({ attempt }) => attempt, ofStatus, 'ms');
growth('a second start', ({ start }) => start, ofStatus, 'ms');
growth('memory', ({ memory, cold }) => Math.max(memory, cold.memory), ofStatusMemory, 'MB');
