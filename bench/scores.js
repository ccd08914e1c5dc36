// Does Pawl read what benchmark tools print? Shows it other people's files, through `pawl preview`.
//
//   node bench/scores.js LIST
//
// LIST is JSON: [{ "file", "direction", "unit", "values" }]. `file` is relative to the list, and `values` are all of its
// benchmarks as someone has read them, in that unit. Pawl is told none of this: its metric is `cat FILE`.
// A file is read rightly if the preview has that direction, that unit, as many benchmarks, and their geometric mean.
// PAWL_BIN names another build of the command.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { inParallel, pawl, quit } from './repositories/list.js';
import { figure, inFolder } from './support.js';

/** The preview shows five digits. */
const TOLERANCE = 2e-4;
const FLAGS = ['--metric', 'cat results', '--agent-command', 'true'];

function previewOf(file) {
  return inFolder(os.tmpdir(), (top) => {
    const folder = path.join(top, 'project');
    fs.mkdirSync(folder);
    fs.copyFileSync(file, path.join(folder, 'results'));
    return pawl({ folder }, { PAWL_HOME: path.join(top, 'state') }, 'preview', 'Make it faster', ...FLAGS);
  });
}

function judge({ direction, unit, values }, preview) {
  if (preview.error) return { result: 'refused', shown: preview.error.message };
  const [baseline] = preview.baseline;
  const [, score, readUnit] = / is (\S+) (\S+)\.$/.exec(baseline) ?? [];
  const mean = Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
  const isRight =
    Math.abs(score / mean - 1) < TOLERANCE &&
    readUnit === unit &&
    Number(/mean of (\d+) benchmarks/.exec(baseline)?.[1] ?? 1) === values.length &&
    preview.done.join().includes(direction === 'lower' ? 'as low as' : 'as high as');
  const shown = baseline.replace(/^.*?: /, '');
  return isRight ? { result: 'right', shown } : { result: 'WRONG', shown: `${shown} Wanted: ${mean} ${unit}` };
}

const [list] = process.argv.slice(2);
if (!list || !fs.existsSync(list)) quit('Usage: node bench/scores.js LIST');
const all = await inParallel(JSON.parse(fs.readFileSync(list, 'utf8')), async (entry) => {
  const { result, shown } = judge(entry, await previewOf(path.resolve(path.dirname(list), entry.file)));
  console.log(entry.file.padEnd(44), result.padEnd(8), shown);
  return result;
});

console.log();
const total = (result) => all.filter((one) => one === result).length;
figure('read rightly', total('right'), '', { detail: `of ${all.length}` });
figure('refused with the cause', total('refused'), '', { most: 1 });
figure('read wrongly', total('WRONG'), '', { most: 0 });
