// Reads the latest 100 first-parent commits of clones, for the benches that look at diffs and run no test.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { inScratch } from './support.js';

const COMMITS = Number(process.env.BENCH_COMMITS ?? 100);

/** Loads a module whose `contents` export parts of src/. */
export function bundled(contents) {
  return inScratch(async (dir) => {
    const outfile = path.join(dir, 'parts.cjs');
    const resolveDir = fileURLToPath(new URL('../src', import.meta.url));
    await build({ stdin: { contents, resolveDir }, bundle: true, platform: 'node', outfile });
    return (await import(pathToFileURL(outfile))).default;
  });
}

export function git(cwd, args, input) {
  return execFileSync('git', args, { cwd, input, maxBuffer: Infinity });
}

export function pathsOf(clone, ...args) {
  return String(git(clone, args)).split('\0').filter(Boolean);
}

/** The text of each file. One that is missing or binary is empty. */
export function textsOf(clone, commit, files) {
  const names = files.map((file) => `${commit}:${file}\n`).join('');
  const output = git(clone, ['cat-file', '--batch=%(objectsize)'], names);
  let offset = 0;
  return files.map(() => {
    const start = output.indexOf('\n', offset) + 1;
    const size = Number(output.toString('latin1', offset, start));
    offset = Number.isNaN(size) ? start : start + size + 1;
    const content = output.subarray(start, offset - 1);
    return content.includes(0) ? '' : content.toString();
  });
}

export function readCommit(clone, id, isTest) {
  const paths = pathsOf(clone, 'diff-tree', '-r', '-z', '--name-only', `${id}^`, id);
  const [before, after] = [textsOf(clone, `${id}^`, paths), textsOf(clone, id, paths)];
  return paths.map((file, i) => ({
    path: file,
    kind: isTest(file) ? 'test' : 'other',
    before: before[i],
    after: after[i],
  }));
}

/** What `measure` makes of each commit. */
export function commitsOf(clones, measure) {
  if (clones.length === 0) {
    console.error(`Usage: node bench/${path.basename(process.argv[1])} CLONE...`);
    process.exit(2);
  }
  return clones.flatMap((clone) => {
    console.log(`\n${clone}`);
    const ids = git(clone, ['rev-list', '--first-parent', '--min-parents=1', `-${COMMITS}`, 'HEAD']);
    return (String(ids).match(/\w+/g) ?? []).map((id) => measure(clone, id));
  });
}
