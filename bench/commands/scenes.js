// Projects that are each large in one way. `make` fills a folder, and leaves the loop of the run that is to be timed.
import fs from 'node:fs';
import path from 'node:path';
import { run } from '../../dist/index.js';
import { commit, write } from '../support.js';

const FIX = {
  goal: 'Set the value',
  budget: { attempts: 3 },
  checks: { value: 'grep -q 1 value' },
  maker: { command: 'echo 1 > value' },
};
const times = (count, each) => Array.from({ length: count }, (_, i) => each(i));

function project(dir, loop, files = {}) {
  fs.mkdirSync(dir, { recursive: true });
  write(dir, { value: '0\n', 'loop.yaml': JSON.stringify(loop), ...files });
  commit(dir);
}

/** One is real, and the others are its folder under other names. */
function repeated(folder, count, nameOf) {
  for (const copy of times(count, (i) => path.join(path.dirname(folder), nameOf(i)))) {
    fs.cpSync(folder, copy, { recursive: true, verbatimSymlinks: true });
  }
}

export const SCENES = {
  small: (dir) => project(dir, FIX),

  async '200 runs'(dir) {
    project(dir, FIX);
    for (let i = 0; i < 200; i++) await run('loop.yaml', { cwd: dir });
  },

  async '500 projects'(dir) {
    project(`${dir}-other`, FIX);
    await run('loop.yaml', { cwd: `${dir}-other` });
    const projects = path.join(process.env.PAWL_HOME, 'projects');
    repeated(path.join(projects, fs.readdirSync(projects)[0]), 500, (i) => `other-${i}`);
    project(dir, FIX);
  },

  'a diff of 3,000 files'(dir) {
    const text = (i, lines) => times(lines, (line) => `export const old${line} = ${i * line};\n`).join('');
    const files = Object.fromEntries(times(3000, (i) => [`src/${i % 100}/${i}.js`, text(i, i ? 50 : 100_000)]));
    const command = `find src -type f -exec perl -pi -e 's/old/new/' {} + && echo 1 > value`;
    project(dir, { ...FIX, maker: { command } }, files);
  },

  '10,000 tests'(dir) {
    const tap = `awk -v good="$(cat value)" 'BEGIN { print "1..10000"
      for (i = 1; i <= 10000; i++) print (i % 2 || good ? "" : "not ") "ok " i " - parses sample " i }'`;
    project(dir, { ...FIX, checks: { tests: { run: tap, report: 'tap' } } });
  },

  'a plan of 2,000 tasks'(dir) {
    const plan = times(2000, (i) => `- [${i < 1999 ? 'x' : ' '}] Write the page about topic ${i}\n`).join('');
    const maker = { command: 'echo Text > page.md' };
    const checker = { command: `echo '${JSON.stringify({ verdict: 'pass' })}'` };
    project(dir, { ...FIX, maker, checker, discover: { tasks: 'PLAN.md' } }, { 'PLAN.md': plan, value: '1\n' });
  },
};
