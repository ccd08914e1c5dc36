import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import picomatch from 'picomatch';
import { matcher } from '../workspace/kinds.ts';

const POLL_MS = 500;
/** The pause is so many times as long as a scan took. */
const PAUSE_FACTOR = 20;
/** Files that never stop changing tick after so many scans. */
const MAX_CHANGING = 20;
/** What Pawl writes itself: a STATE.md, and the draft of one. */
const OWN = /^loops\/[^/]+\/(STATE\.md|\.[\da-f-]{36})$/;
const UNWATCHED = ['.git', 'node_modules'];

/** Calls `onChange` once files have changed and come to rest. It polls, which works on any file system. */
export async function watchFiles(
  root: string,
  globs: string[],
  onChange: () => void,
  signal: AbortSignal,
): Promise<void> {
  const fingerprint = fingerprinter(root, globs);
  let seen = fingerprint();
  let changing = 0;
  let pause = POLL_MS;
  while (await delay(pause, true, { signal }).catch(() => false)) {
    const began = performance.now();
    const now = fingerprint();
    pause = Math.max(POLL_MS, PAUSE_FACTOR * (performance.now() - began));
    if (now !== seen) changing++;
    if (changing > (now === seen ? 0 : MAX_CHANGING)) {
      changing = 0;
      onChange();
    }
    seen = now;
  }
}

/** Without a `!` or `./` before it, or a `/` after. */
export function plainGlob(glob: string): string {
  return path.join(glob.trim().replace(/^!/, ''), '.').replace(/^\.$/, '**');
}

function fingerprinter(root: string, written: string[]): () => string {
  const globs = written.filter((glob) => !glob.startsWith('!')).map(plainGlob);
  const isWanted = matcher(globs);
  const isLeftOut = matcher(written.filter((glob) => glob.startsWith('!')).map(plainGlob));
  const bases = [...new Set(globs.map((glob) => picomatch.scan(glob).base))];
  return () => {
    const hash = createHash('sha256');
    const visit = (file: string, statOf: (file: string) => fs.Stats): void => {
      if (OWN.test(file) || (file && isLeftOut(file))) return;
      try {
        const stat = statOf(path.join(root, file));
        const names = stat.isDirectory() ? fs.readdirSync(path.join(root, file)) : undefined;
        for (const name of names ?? []) if (!UNWATCHED.includes(name)) visit(path.join(file, name), fs.lstatSync);
        if (!names && isWanted(file)) hash.update(`${file}\0${stat.size} ${stat.ino} ${stat.ctimeMs}\0`);
      } catch {
        // It is not there yet, has just gone, or cannot be read.
      }
    };
    for (const base of bases) visit(base, fs.statSync);
    return hash.digest('hex');
  };
}
