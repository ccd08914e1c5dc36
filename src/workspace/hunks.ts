import type { Blob, Store } from './store.ts';

/** `lines` take the place of the old text's lines from `start` up to `end`. Latin-1 keeps every byte. */
export interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

/** `base` with both sides' changes. Where they change the same lines, `ours` stand. Undefined for what is no text. */
export async function mergeHunks(
  store: Store,
  base: Blob,
  ours: Blob,
  theirs: Blob,
): Promise<{ text: Buffer; clashes: boolean } | undefined> {
  const [mine, other] = await Promise.all([hunksOf(store, base, ours), hunksOf(store, base, theirs)]);
  if (!mine || !other) return undefined;
  const known = new Set(mine.map((hunk) => JSON.stringify(hunk)));
  const wanted = other.filter((hunk) => !known.has(JSON.stringify(hunk)));
  const free = wanted.filter((hunk) => !mine.some((own) => collide(own, hunk)));

  const old = linesOf(...(await store.read([base])));
  const parts: string[][] = [];
  let next = 0;
  for (const { start, end, lines } of [...free, ...mine].sort((a, b) => a.start - b.start || a.end - b.end)) {
    parts.push(old.slice(next, start), lines);
    next = end;
  }
  const lines = [...parts, old.slice(next)].flat();
  // What was a last line without its end may now have another after it.
  const text = lines.map((line, i) => (line.endsWith('\n') || i === lines.length - 1 ? line : `${line}\n`)).join('');
  return { text: Buffer.from(text, 'latin1'), clashes: free.length < wanted.length };
}

/** Hunks that only touch collide too if both bring the same line, which would else be there twice. */
function collide(a: Hunk, b: Hunk): boolean {
  if (a.start < b.end && b.start < a.end) return true;
  return a.start <= b.end && b.start <= a.end && a.lines.some((line) => /\w/.test(line) && b.lines.includes(line));
}

/** How many lines are taken out or put in between two blobs. */
export async function distance(store: Store, from: Blob, to: Blob): Promise<number> {
  const hunks = await hunksOf(store, from, to);
  return hunks?.reduce((sum, { start, end, lines }) => sum + end - start + lines.length, 0) ?? Infinity;
}

export async function hunksOf(store: Store, from: Blob, to: Blob): Promise<Hunk[] | undefined> {
  if (from.id === to.id) return [];
  const patch = (await store.git(['diff', '--unified=0', from.id, to.id])).toString('latin1');
  const headers = [...patch.matchAll(/\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g)];
  if (headers.length === 0) return undefined;
  const lines = linesOf(...(await store.read([to])));
  return headers.map(([, oldAt, oldCount, newAt, newCount]) => {
    const [start, end] = range(oldAt, oldCount);
    return { start, end, lines: lines.slice(...range(newAt, newCount)) };
  });
}

/** Git counts from one, and names an empty range by the line before it. */
function range(at = '', count = '1'): [number, number] {
  const start = Number(at) - (count === '0' ? 0 : 1);
  return [start, start + Number(count)];
}

export function linesOf(content?: Buffer): string[] {
  return content?.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? [];
}
