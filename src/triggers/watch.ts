import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import picomatch from 'picomatch';
import { matcher } from '../workspace/kinds.ts';

const POLL_MS = 500;
/** Looking takes at most one part in so many of the time. */
const THRIFT = 20;
/** Files that never come to rest tick after so many looks. */
const MAX_RESTLESS = 20;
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
  const print = printer(root, globs);
  let seen = print();
  let restless = 0;
  let pause = POLL_MS;
  while (await delay(pause, true, { signal }).catch(() => false)) {
    const began = performance.now();
    const now = print();
    pause = Math.max(POLL_MS, THRIFT * (performance.now() - began));
    if (now !== seen) restless++;
    if (restless > (now === seen ? 0 : MAX_RESTLESS)) {
      restless = 0;
      onChange();
    }
    seen = now;
  }
}

/** Without a `!` or `./` before it, or a `/` after. */
export function plainGlob(glob: string): string {
  return path.join(glob.trim().replace(/^!/, ''), '.').replace(/^\.$/, '**');
}

function printer(root: string, written: string[]): () => string {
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
