// No parser's time grows faster than its input. Each piece of each fuzz sample is repeated until it fills 64 KB, which
// takes a linear parser 4 times as long as 16 KB, and a quadratic one 16 times. An argument picks parsers by their name.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { figure, inScratch } from './support.js';

const MOST_GROWTH = 9;
/** Less than this is mostly noise, and the cost of any call. */
const FLOOR_MS = 10;
const STUCK_MS = 2000;
const BUNDLE = path.resolve('node_modules/.cache/pawl-parsers.mjs');

await build({
  entryPoints: ['test/fuzz/parsers.ts'],
  outfile: BUNDLE,
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
  loader: { '.cjs': 'text', '.mjs': 'text', '.py': 'text', '.sh': 'text' },
});
const { PARSERS } = await import(pathToFileURL(BUNDLE));
fs.rmSync(BUNDLE);

/** Each way to stretch a sample: what stays before, the piece to repeat, and what follows. */
function stretches(samples) {
  const found = new Map();
  for (const sample of samples) {
    const tokens = [...sample.matchAll(/\w+|[^\w]/g)];
    for (const [i, { 0: token, index }] of tokens.entries()) {
      const [before, after] = [sample.slice(0, index), sample.slice(index)];
      const [previous = '', next = ''] = [tokens[i - 1]?.[0], tokens[i + 1]?.[0]];
      const line = /(^|\n)$/.test(before) ? /^.*\n?/.exec(after)[0] : token;
      for (const piece of [token, token + next, line, ' ', '\n']) {
        // A pattern backtracks most when what it expects next never comes.
        found.set(`${previous}\0${piece}\0cut`, { before, piece, after: '\u0001\n' });
        found.set(`${previous}\0${piece}`, { before, piece, after });
      }
    }
  }
  return found.values();
}

/** The processor's time, which other programs on the machine do not lengthen. */
async function cost(read, text, dir) {
  const start = process.cpuUsage();
  await read(text, dir).catch(() => {});
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

async function growthOf(read, { before, piece, after }, dir) {
  const at = (size) => cost(read, before + piece.repeat(Math.ceil(size / piece.length)) + after, dir);
  // These catch what would never end at the full size.
  for (const size of [28, 2000]) if ((await at(size)) > STUCK_MS) return { growth: Infinity, ms: STUCK_MS };
  const first = await at(16_000);
  if (first < FLOOR_MS) return { growth: 1, ms: first };
  // One reading may have paid for a collection, or for loading a library.
  const small = Math.max(FLOOR_MS, Math.min(first, await at(16_000)));
  if (small > STUCK_MS) return { growth: Infinity, ms: small };
  const ms = await at(64_000);
  if (ms / small <= MOST_GROWTH || ms > STUCK_MS) return { growth: ms / small, ms };
  // The collector makes one steep step when its young space is full. Quadratic time goes on so.
  return { growth: (await at(256_000)) / ms, ms };
}

for (const [name, { samples, read }] of Object.entries(PARSERS)) {
  if (!new RegExp(process.argv[2] ?? '').test(name)) continue;
  await inScratch(async (dir) => {
    const tried = [];
    for (const stretch of stretches(samples)) {
      tried.push({ ...stretch, ...(await growthOf(read, stretch, dir)) });
      if (tried.at(-1).growth > MOST_GROWTH) break;
    }
    const [{ growth, ms, before, piece }] = tried.sort((a, b) => b.growth - a.growth);
    const worst = `${JSON.stringify(piece)} after ${JSON.stringify(before.slice(-20))}`;
    const detail = `worst of ${tried.length}: ${worst}, ${Math.round(ms)} ms`;
    figure(`Growth, ${name}`, growth, '×', { most: MOST_GROWTH, detail });
  });
}
