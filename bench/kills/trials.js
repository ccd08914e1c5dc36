import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { requireSame } from './same.js';
import { User } from './user.js';

/** The recovery is struck too, up to this many strikes in one trial. */
const MOST_STRIKES = 3;
const STRUCK = Symbol('struck');
const FOLDERS = 'project state logs';

/**
 * Plays a story once in peace, and then again and again from the same files until `count` mishaps have struck it.
 * Each time it must end as that twin did. A story has:
 * - `prepare(user)`, which makes the files;
 * - `play(pawl, user, isAgain)`, which does what a user would. A command that is struck ends it;
 * - `hurt(user, scene)`, which checks what must hold even before any recovery;
 * - `look(user)`, which gives what must be the same at the end.
 */
export async function trials({ story, mishap, sandbox }, count, seed) {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-kills-')));
  const user = new User(top, sandbox);
  const result = { strikes: 0, faults: [], tenths: Array(10).fill(0) };
  let draws = 0;
  const random = () => hash('sha256', `${seed} ${draws++}`, 'buffer').readUInt32BE() / 2 ** 32;
  /** How long the story takes. */
  let span;

  /** False if a mishap struck, `fuse` milliseconds into the story's commands. */
  async function play(fuse, isAgain) {
    let spent = 0;
    const pawl = async (...args) => {
      const ended = await user.pawl([...args, '--json'], (child) => {
        if (fuse === Infinity || fuse < spent) return;
        const timer = setTimeout(() => mishap.strike(user, child, random), fuse - spent);
        child.once('exit', () => clearTimeout(timer));
      });
      spent += ended.ms;
      if (mishap.hasStruck(ended)) throw STRUCK;
      return { ...JSON.parse(ended.stdout), code: ended.code, said: ended.said };
    };
    try {
      await story.play(pawl, user, isAgain);
      if (!isAgain) span = spent;
      return true;
    } catch (error) {
      if (error !== STRUCK) throw error;
      // The load on the machine changes. A span that is too long is put right by the next miss.
      if (!isAgain) span *= 1.03;
      return false;
    } finally {
      mishap.mend?.(user);
    }
  }

  async function trial(scene, shares) {
    await user.sh(`cd ..; chmod -R u+rwX state; find ${FOLDERS} -mindepth 1 -delete; cp -a saved/. .`);
    for (;;) {
      const share = result.strikes < count && shares.length < MOST_STRIKES ? random() : Infinity;
      if (await play(share * span, shares.length > 0)) break;
      assert(share < 1, 'It does not go on, though nothing is in its way.');
      shares.push(share);
      result.strikes++;
      result.tenths[Math.floor(share * 10)]++;
      await story.hurt(user, { ...scene, random });
    }
    if (shares.length > 0) requireSame(await story.look(user), scene.twin, 'It ended unlike its twin');
  }

  try {
    mishap.prepare?.(user);
    await story.prepare(user);
    await user.sh(`cd ..; mkdir saved; chmod -R u+rwX state; cp -a ${FOLDERS} saved`);
    const before = await user.files();
    span = 1;
    assert(await play(Infinity, false));
    const scene = { before, after: await user.files(), twin: await story.look(user) };
    while (result.strikes < count && result.faults.length < count) {
      const shares = [];
      await trial(scene, shares).catch((error) => {
        result.faults.push(`struck at ${shares.map((share) => share.toFixed(3)).join(', ')}: ${error.message}`);
      });
    }
    return { ...result, lingered: user.lingered };
  } finally {
    mishap.clear?.(user);
    execFileSync('sh', ['-c', 'chmod -R u+rwX "$0"; rm -rf "$0"', top]);
  }
}
