// A report of 100,000 tests takes about four times the time and memory of one of 25,000.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { figure, inScratch, median } from './support.js';

const SIZES = [25_000, 100_000];
const ROUNDS = 3;
// Linear growth is 4 and quadratic growth 16.
const MOST_GROWTH = 6;

const READER = `
import { readReport } from './files.ts';
import { identify } from './identify.ts';

const [format, warmUp, file] = process.argv.slice(2);
const read = async (one) => identify(await readReport(format, one, 'report'), { dir: '.', root: '/project' });
read(warmUp).then(async () => {
  const before = process.resourceUsage().maxRSS;
  const start = performance.now();
  const { length: tests } = await read(file);
  const mb = (process.resourceUsage().maxRSS - before) / 1024;
  console.log(JSON.stringify({ tests, ms: performance.now() - start, mb }));
});
`;

const REPORTS = {
  junit(numbers) {
    const failure = (n) => (n % 100 ? '' : '<failure message="1 is not 2">at sums.js:1</failure>');
    const cases = numbers.map((n) => `<testcase classname="Suite${n % 500}" name="adds ${n}">${failure(n)}</testcase>`);
    return `<testsuite name="All">\n${cases.join('\n')}\n</testsuite>\n`;
  },
  tap(numbers) {
    const points = numbers.map((n) => `${n % 100 ? 'ok' : 'not ok'} ${n} - adds ${n}`);
    return `TAP version 13\n${points.join('\n')}\n1..${numbers.length}\n`;
  },
};

await inScratch(async (dir) => {
  const reader = path.join(dir, 'reader.cjs');
  const resolveDir = fileURLToPath(new URL('../src/checks/reports', import.meta.url));
  await build({ stdin: { contents: READER, resolveDir }, bundle: true, platform: 'node', outfile: reader });

  for (const format of Object.keys(REPORTS)) {
    const [small, large] = SIZES.map((size) => measure(reader, format, size));
    for (const [name, unit] of [
      ['time', 'ms'],
      ['memory', 'mb'],
    ]) {
      const detail = `${Math.round(small[unit])} to ${Math.round(large[unit])} ${unit === 'mb' ? 'MB' : unit}`;
      figure(`${format}: ${name}, 100,000 tests to 25,000`, large[unit] / small[unit], 'x', {
        most: MOST_GROWTH,
        detail,
      });
    }
  }
});

/** Each reading has a process of its own, since peak memory never falls. */
function measure(reader, format, size) {
  const files = [1, size].map((count) => {
    const file = path.join(path.dirname(reader), `${count}.${format}`);
    fs.writeFileSync(file, REPORTS[format](Array.from({ length: count }, (_, i) => i + 1)));
    return file;
  });
  const read = () => JSON.parse(execFileSync(process.execPath, [reader, format, ...files]));
  const runs = Array.from({ length: ROUNDS }, read);
  if (runs.some((run) => run.tests !== size)) throw new Error(`The ${format} report did not give ${size} tests`);
  return { ms: median(runs.map((run) => run.ms)), mb: median(runs.map((run) => run.mb)) };
}
