import fs from 'node:fs';
import path from 'node:path';
import type { Resumed, TurnRequest } from '../../agents/adapter.ts';
import { type Cli, isAcp } from '../../core/agent.ts';
import { addTurn, NOTHING } from '../../core/spend.ts';
import { type LoopState, openAttemptAt } from '../../core/state.ts';
import type { Turn, Usage } from '../../core/turn.ts';
import { sessionsFolder } from '../../storage/sessions.ts';
import { succeeds, tried } from '../../system/errors.ts';
import { list, lstat, readText, remove, sha256, writeAtomic } from '../../system/files.ts';
import type { Site } from '../../system/site.ts';
import { agentFolders, sessionStore } from '../../workspace/home/agent-folders.ts';
import type { Context } from '../context.ts';
import { type Told, toldOf } from '../prompts/follow-up.ts';

/** An id may go onto a command line. In ACP it has no set form. */
const ID = /^\w[\w.:/@=+-]{0,199}$/;

interface Saved extends Resumed, Told {
  /** Whose session it is, and where. */
  owner: string;
  /** Without a sandbox: the folder of the agent's own history, where it keeps the session instead. */
  history?: string;
  /** Its files as the last turn left it. An agent may resume damaged ones without a word, and without the goal. */
  digest?: string;
}

interface Asked {
  maker: number;
  lacking: string[];
  brief: string;
}

type Kept = Pick<TurnRequest, 'store' | 'resume' | 'onSession' | 'onUsage'>;

/**
 * The maker's session in attempt `n`. Between turns its store lies in the run's folder, and during one in the maker's
 * scratch folder. A sandbox shows neither to anyone else.
 */
export class MakerSession {
  private readonly folder: string;
  private readonly site: Site;

  constructor(
    private readonly n: number,
    private readonly context: Context,
  ) {
    this.folder = path.join(sessionsFolder(context.folder), String(n));
    this.site = context.copies.site('maker', { network: true });
  }

  /** Takes over the session that left the attempt's start, if that can go on. Returns what it has been told. */
  inherit(state: LoopState, maker: number): Told | undefined {
    const all = path.dirname(this.folder);
    const owner = this.ownerOf(state, maker);
    const repaired = String(repairedBy(state));
    // Of several that race, the first to come gets it.
    if (!lstat(this.folder) && savedIn(path.join(all, repaired))?.owner === owner)
      fs.renameSync(path.join(all, repaired), this.folder);
    const isOver = (name: string): boolean =>
      Number(name) < (state.race?.first ?? this.n) && !(state.race && name === repaired);
    for (const name of list(all).filter(isOver)) remove(path.join(all, name));

    const saved = savedIn(this.folder);
    // While the attempt lay open, another maker may have had a turn at it, or a human may have moved its start.
    const open = openAttemptAt(state, this.n);
    const isCurrent = !open || (open.maker === maker && open.start.snapshot === state.start.snapshot);
    if (isCurrent && saved?.owner === owner && saved.digest === digestOf(this.store, saved)) return saved;
    this.forget();
    return undefined;
  }

  /** Lends the store for one turn, and keeps the record current, since a kill may come at any time. */
  async during(state: LoopState, { maker, lacking, brief }: Asked, turn: (kept: Kept) => Promise<Turn>): Promise<Turn> {
    const resume = savedIn(this.folder);
    const store = sessionStore(this.site.scratch);
    fs.mkdirSync(this.store, { recursive: true, mode: 0o700 });
    fs.renameSync(this.store, store);

    const place = { owner: this.ownerOf(state, maker), history: this.historyOf(state.contract.makers[maker] as Cli) };
    const told = { ...toldOf(state, this.n, lacking, brief, resume), ...place };
    const before = { ...NOTHING, ...resume?.counted };
    let counted: Usage = before;
    let id = '';
    const save = (): void => void (ID.test(id) && this.save({ ...told, id, counted }));
    const onSession = (given: string): void => {
      id = given;
      save();
    };
    const onUsage = (usage: Usage): void => {
      counted = addTurn(before, usage);
      save();
    };
    try {
      return await turn({ store, resume, onSession, onUsage });
    } finally {
      this.putAway();
    }
  }

  /** After a turn, or after the kill of one. */
  putAway(): void {
    const saved = savedIn(this.folder);
    const store = sessionStore(this.site.scratch);
    if (saved && lstat(store)?.isDirectory() && succeeds(() => fs.renameSync(store, this.store)))
      this.save({ ...saved, digest: digestOf(this.store, saved) });
  }

  forget(): void {
    remove(this.folder);
  }

  private get store(): string {
    return path.join(this.folder, 'store');
  }

  /** On a full disk the session is lost, and no more. */
  private save(saved: Saved): void {
    tried(() => writeAtomic(path.join(this.folder, 'session.json'), JSON.stringify(saved)));
  }

  private historyOf(cli: Cli): string | undefined {
    // An ACP agent says itself whether it still has the session.
    if (this.site.isConfined || isAcp(cli)) return undefined;
    const env = { ...process.env, ...this.context.placeOf(cli, 'maker').env };
    const own = agentFolders(env).find(({ of }) => of === cli.agent);
    return own?.sessions && path.join(own.path, own.sessions);
  }

  /** A session is full of the paths that its maker saw. */
  private ownerOf({ contractHash }: LoopState, maker: number): string {
    return `${contractHash} ${maker} ${this.site.isConfined} ${this.site.root}`;
  }
}

/** The latest attempt, if the next starts from what its maker left. To go back to best is to start afresh. */
function repairedBy({ attempts, contract, start, best, race }: LoopState): number | undefined {
  if (contract.keep !== 'repair') return undefined;
  const before = attempts.filter(({ n }) => n < (race?.first ?? Infinity));
  return before
    .slice(-(contract.candidates?.length ?? 1))
    .filter(({ candidate, merge }) => candidate?.snapshot === start.snapshot && !merge)
    .find(({ n }) => n === start.attempt || start.snapshot !== best.snapshot)?.n;
}

function savedIn(folder: string): Saved | undefined {
  const saved = tried(() => JSON.parse(readText(path.join(folder, 'session.json')) ?? '') as Saved);
  return saved?.id && saved.counted && saved.terms && saved.heard ? saved : undefined;
}

function digestOf(store: string, { id, history }: Saved): string {
  const files = [
    ...filesIn(store),
    ...(history ? filesIn(history).filter((file) => file.endsWith(`${id}.jsonl`)) : []),
  ];
  const stamp = (file: string): string => {
    const stat = lstat(file);
    return stat?.isFile() ? `${path.basename(file)} ${stat.size} ${stat.mtimeMs}\n` : '';
  };
  return sha256(files.sort().map(stamp).join(''));
}

/** No link is followed, since a maker may have made it. */
function filesIn(folder: string): string[] {
  const entries = tried(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.flatMap((entry) => {
    const file = path.join(folder, entry.name);
    return entry.isDirectory() ? filesIn(file) : file;
  });
}
