// Are real plans read rightly? Compares the open tasks that Pawl finds in each with those that a reader listed.
//
//   node bench/plans.js FOLDER-OR-LIST [NAME]...
//
// LIST is JSON: [{ "file", "open" }], and a FOLDER holds one named list.json. `file` starts at the list's folder. `open`
// has the line on which each open task begins, counted from 1, or only their number.
//
// A plan is read rightly if Pawl would work just those tasks, and if a tick for each, in turn, takes away that task and
// at last all of them, changes no other line, and can be taken back. It then times plans at the limit of 10,000 tasks.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { figure } from './support.js';

const BUNDLE = path.resolve('node_modules/.cache/pawl-plans.mjs');
const TASKS = 10_000;

await build({
  stdin: { contents: "export * from './plan.ts'; export * from './ticks.ts';", resolveDir: 'src/run/list' },
  outfile: BUNDLE,
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
});
const { tasksOf, ticked, withTicksBetween } = await import(pathToFileURL(BUNDLE));
fs.rmSync(BUNDLE);

function resultOf(bytes, open) {
  const { items, unworked, form } = tasksOf(bytes);
  if (!form) return ['refused', 'it has no tasks'];
  const lines = items.map(({ task }) => task.line + 1);
  const found = `${lines.length} tasks as ${form}, ${unworked.length} named`;
  if (typeof open === 'number' && open !== lines.length) return ['WRONG', `${found}, and not ${open}`];
  const missed = typeof open === 'number' ? [] : open.filter((line) => !lines.includes(line));
  const extra = typeof open === 'number' ? [] : lines.filter((line) => !open.includes(line));
  if (missed.length + extra.length > 0) return ['WRONG', `${found}; missed lines [${missed}], and took [${extra}]`];

  let after = bytes;
  for (const [i, { task }] of items.entries()) {
    after = ticked(after, task);
    const left = tasksOf(after).items.filter((item) => !item.task.hasParts).length;
    const due = items.slice(i + 1).filter((item) => !item.task.hasParts).length;
    if (left !== due) return ['WRONG', `${left} tasks are left after line ${task.line + 1}, and not ${due}`];
  }
  if (tasksOf(after).items.length > 0) return ['WRONG', 'tasks are left after the last tick'];
  if (!withTicksBetween(after, bytes, after)?.bytes.equals(bytes)) return ['WRONG', 'more than its ticks changed'];
  return ['right', found];
}

function cpuMs(work) {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return Math.round((user + system) / 1000);
}

const [given, ...names] = process.argv.slice(2);
if (!given || !fs.existsSync(given)) {
  console.error('Give a folder of plans with a list.json, or such a list: node bench/plans.js FOLDER-OR-LIST');
  process.exit(2);
}
const list = fs.statSync(given).isDirectory() ? path.join(given, 'list.json') : given;
const plans = JSON.parse(fs.readFileSync(list, 'utf8')).filter(({ file }) => !names[0] || names.includes(file));
const results = plans.map(({ file, open }) => {
  let result;
  try {
    result = resultOf(fs.readFileSync(path.resolve(path.dirname(list), file)), open);
  } catch (error) {
    if (!error.hint) throw error;
    result = ['refused', error.message];
  }
  console.log(`${file}: ${result.join(', ')}`);
  return result[0];
});
const counted = (kind) => results.filter((result) => result === kind).length;
figure('Plans read rightly', counted('right'), ` of ${plans.length}`);
figure('Plans refused', counted('refused'), '', { most: 1 });
figure('Plans read wrongly', counted('WRONG'), '', { most: 0 });

const many = (line) => Array.from({ length: TASKS }, (_, i) => line(i + 1));
const LONG = {
  boxes: many(
    (n) => `- [ ] T${n} [P] Add a field in src/m${n}.ts (depends on T${n - 1})\n  - _Requirements: 1.1_\n`,
  ).join(''),
  headings: many((n) => `### Task ${n}: Add a field\n\nIt holds the number ${n}.\n\n`).join(''),
  rows: `| Done | Task |\n|---|---|\n${many((n) => `| [ ] | Add the field ${n} |\n`).join('')}`,
  bullets: many((n) => `- Add the field ${n}\n`).join(''),
  stories: JSON.stringify({ userStories: many((n) => ({ id: n, title: 'Add a field', passes: false })) }, null, 2),
};
for (const [form, text] of names[0] ? [] : Object.entries(LONG)) {
  let bytes = Buffer.from(text);
  let items;
  const reading = cpuMs(() => {
    items = tasksOf(bytes).items;
  });
  const ticking = cpuMs(() => {
    for (const { task } of items) bytes = ticked(bytes, task);
  });
  const detail = `${(ticking / TASKS).toFixed(1)} ms a tick`;
  figure(`CPU time to read ${items.length} ${form}`, reading, ' ms', { most: 1000, detail });
}
