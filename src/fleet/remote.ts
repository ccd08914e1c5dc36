import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { clip } from '../core/words.ts';
import { messageOf, PawlError } from '../system/errors.ts';
import { orNothing, userGit } from '../system/git.ts';
import type { Store } from '../workspace/store.ts';
import { withTimeout } from './signals.ts';

const ANSWER_MS = 10_000;
const TRANSFER_MS = 30 * 60_000;
/** A turn may have taken an hour, and must not be lost to a moment's fault of the network. */
const PAUSES_MS = [500, 2000, 8000];
const QUIET = { GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' };
const LACKS = /couldn't find remote ref/;
const DAMAGED = /corrupt|necessary objects|hash mismatch|missing \w+ object|bad (\w+ )?object|did not receive expected/;

/** The remote answers, and does not have what was asked for, or not whole. Asking again is of no use. */
export class NotThere extends PawlError {
  isDamaged = false;
}

/** The git remote through which a fleet's files travel. It is reached with the user's own git settings. */
export class Remote {
  /** `given` is a URL, a path, or the name of a remote of the repository at `cwd`. */
  static async reach(given: string, cwd: string): Promise<Remote> {
    const named = await userGit(['remote', 'get-url', '--push', '--', given], { cwd }).catch(orNothing);
    const folder = path.resolve(named ? cwd : '.', named ?? given);
    const url = fs.existsSync(folder) ? folder : (named ?? given);
    if (/^https?:\/\/[^/@]*(:[^/@]*|[^/@]{20})@/.test(url)) {
      throw new PawlError(
        "The remote's URL holds a password or a token, which would go into the run's journal.",
        'Leave it out, and let a git credential helper or SSH supply it.',
      );
    }
    const signal = AbortSignal.timeout(ANSWER_MS);
    await userGit(['ls-remote', '--heads', '--', url, 'none'], { cwd: '/', env: QUIET, signal }).catch((error) => {
      throw new PawlError(
        `The git remote ${clip(url, 200)} cannot be reached: ${signal.aborted ? 'it does not answer' : gist(error)}`,
        'Name one that this machine can push to without a prompt. To make one: git init --bare FOLDER',
      );
    });
    return new Remote(url);
  }

  private constructor(readonly url: string) {}

  async push(store: Store, specs: string[], signal?: AbortSignal): Promise<void> {
    const alone = ['--no-verify', '--no-signed', '--no-follow-tags', '--recurse-submodules=no'];
    await this.git(store, ['push', '--quiet', ...alone, '--', this.url, ...specs], signal);
  }

  /** Git is told of `known` commits, or else of the store's refs, and gets only what they lack. */
  async fetch(store: Store, spec: string, known: string[], signal?: AbortSignal): Promise<void> {
    const alone = ['--no-tags', '--no-write-fetch-head', '--recurse-submodules=no', '--no-auto-gc'];
    const tips = known.map((commit) => `--negotiation-tip=${commit}`);
    await this.git(store, ['fetch', '--quiet', ...alone, ...tips, '--', this.url, spec], signal);
  }

  async refs(store: Store, prefix: string, signal: AbortSignal): Promise<string[]> {
    const listed = await this.git(store, ['ls-remote', '--', this.url, `${prefix}*`], signal);
    return listed.match(/refs\/\S+/g) ?? [];
  }

  private async git(store: Store, args: string[], stop?: AbortSignal): Promise<string> {
    const argv = ['-c', 'core.hooksPath=/dev/null', ...args];
    const call = { cwd: store.dir, env: { ...QUIET, GIT_DIR: store.dir } };
    for (let tries = 0; ; tries++) {
      try {
        return await withTimeout(TRANSFER_MS, stop, (signal) => userGit(argv, { ...call, signal }));
      } catch (error) {
        stop?.throwIfAborted();
        const said = `git ${args[0]} failed on the remote ${clip(this.url, 200)}: ${gist(error)}`;
        const isDamaged = args[0] === 'fetch' && DAMAGED.test(messageOf(error));
        if (isDamaged || LACKS.test(messageOf(error))) {
          const hint =
            'The driver and every worker must name the same remote, and nothing else may change its refs/pawl.';
          throw Object.assign(new NotThere(said, hint), { isDamaged });
        }
        if (tries === PAUSES_MS.length) throw new PawlError(said, 'Mend that. A run goes on with: pawl resume');
      }
      await delay(PAUSES_MS[tries]);
    }
  }
}

function gist(error: unknown): string {
  return clip(messageOf(error).split('\n\n')[0] ?? '', 300);
}
