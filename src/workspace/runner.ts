import path from 'node:path';
import { commandOf } from '../core/agent.ts';
import type { Contract } from '../core/contract.ts';
import type { Snapshot } from '../core/events.ts';
import { isWithin } from '../system/files.ts';
import { type Env, type Exit, runProcess } from '../system/process.ts';
import type { Confinement, Sandbox } from '../system/sandbox/confinement.ts';
import { isFolder } from '../system/sandbox/mounts.ts';
import { runConfined } from '../system/sandbox/sandbox.ts';
import { executedBy } from '../system/sandbox/temporary.ts';
import type { Site } from '../system/site.ts';
import { type Access, foldersLent, otherCheckouts } from './access.ts';
import { pathOf, smallText } from './home/folders.ts';
import { hintsFor } from './home/hints.ts';
import { type Lent, withLogins } from './home/logins.ts';
import type { References } from './home/neighbours.ts';
import { HomeView } from './home/view.ts';
import type { Store } from './store.ts';

const INSTALLED = /\/(s?bin|\.bin|shims|node_modules)\//;
const FILE_ARGUMENT = /^(?:--[\w-]+=)?(\/.*)$/;

type Job = Parameters<Site['run']>[0];

export interface Setting {
  /** The slot's folder. */
  dir: string;
  project: string;
  /** What a sandbox hides beside the project. The first is all of Pawl's state. */
  unseen: string[];
  contract: Contract;
  baseline: Snapshot;
  store: Store;
  sandbox?: Sandbox;
}

interface Place {
  access: Access;
  /** Nothing of a maker's can run here. */
  isTrusted: boolean;
  isHoldout: boolean;
  scratch: string;
  /** All but the user's own folders. */
  confinement: Confinement;
}

/** Runs a copy's commands, with what they may see of the user's folders and borrow of their logins. */
export class Runner {
  private readonly checkouts: string[];
  private view?: HomeView;
  private learned?: Promise<void>;

  constructor(private readonly setting: Setting) {
    this.checkouts = setting.sandbox ? otherCheckouts(setting.project) : [];
  }

  /** Finds the project's neighbours, by the user's own files. What a maker or its `setup` names is not shown. */
  async learn(references: Promise<References>, installed: string[]): Promise<void> {
    const { project, contract, sandbox } = this.setting;
    if (!sandbox) return;
    this.learned ??= references.then((found) => {
      const loop = JSON.stringify({ ...contract, goal: undefined, item: undefined }).replace(/"\w+":|\\n/g, ' ');
      this.home().addCommands(commandsOf(contract), path.join(project, contract.dir), loop);
      this.home().addProject(found);
    });
    await this.learned;
    this.home().addInstalled(installed);
  }

  async run(job: Job, place: Place): Promise<Exit> {
    const { project, contract, sandbox, unseen } = this.setting;
    const { access, isTrusted, scratch, confinement } = place;
    const env = { ...confinement.env, ...job.env };
    const cwd = path.join(project, contract.dir);
    const folders = foldersLent(access, {
      argv: job.argv,
      cwd,
      env: withoutScratch(env, place),
      mayWrap: access.homes?.length === 0 || (isTrusted && sandbox !== undefined),
      carried: sandbox ? this.home().carried : [],
    });
    const logins = path.join(unseen[0] ?? this.setting.dir, 'logins');

    return withLogins({ folders, env, scratch, sandbox, logins, signal: job.signal }, async (lent) => {
      const limits = sandbox && this.limits(job, place, env, lent);
      const exit = await (sandbox && limits
        ? runConfined(sandbox, job, limits)
        : runProcess({ ...job, cwd: path.join(confinement.dir, contract.dir), env }));
      if (exit.cut || isTrusted) return exit;
      const isLoginless = access.homes?.length === 0 && folders.length === 0;
      const failure = { ...exit, command: job.argv.join(' '), cwd, env, live: access.live, isLoginless };
      const hints = hintsFor(failure, limits, [project, ...unseen, ...this.checkouts, ...this.heldOut()]);
      return { ...exit, output: [exit.output, ...hints.map((hint) => `\nPawl: ${hint}\n`)].join('') };
    });
  }

  private limits(
    { argv }: Job,
    { access, isTrusted, isHoldout, confinement }: Place,
    env: Env,
    lent: Lent,
  ): Confinement {
    const { unseen } = this.setting;
    const programs = this.inLoop([...argv.flatMap(executedBy), ...argv.slice(0, 1).filter(path.isAbsolute)]);
    // Such as a file of settings among an agent's `args`.
    const files = access.homes?.length ? this.inLoop(argv.flatMap((word) => FILE_ARGUMENT.exec(word)?.[1] ?? [])) : [];
    const heldOut = isHoldout ? [] : this.heldOut();
    const rules = isTrusted ? this.home().open() : this.home().rules([...programs, ...lent.named]);
    const shown = [...rules.readOnly, ...lent.readOnly, ...files.filter((file) => !isFolder(file))];
    return {
      ...confinement,
      env: { ...env, ...rules.env, ...lent.env },
      hidden: [...rules.hidden, ...unseen, ...this.checkouts, ...heldOut],
      writable: [...confinement.writable, ...lent.writable],
      readOnly: [...confinement.readOnly, ...shown.filter((file) => !heldOut.includes(file))],
      layered: [...rules.layered, ...lent.readOnly],
      standIns: [...rules.standIns, ...lent.standIns],
    };
  }

  /** The paths that the user wrote. A command that an agent wrote, such as an audit's probe, brings nothing into sight. */
  private inLoop(words: string[]): string[] {
    const { project, contract } = this.setting;
    const loop = words.length > 0 ? JSON.stringify({ ...contract, item: undefined }) : '';
    const written = words.filter((word) => loop.includes(JSON.stringify(word).slice(1, -1)));
    return written.map((word) => pathOf(word, path.join(project, contract.dir), process.env));
  }

  /** What tells of the holdouts from outside the project: the loop's file, and the scripts that only they execute. */
  private heldOut(): string[] {
    const { project, contract } = this.setting;
    if (contract.holdouts.length === 0) return [];
    const others = JSON.stringify({ ...contract, holdouts: undefined, scope: undefined });
    const words = contract.holdouts.flatMap(({ run }) => executedBy(run)).filter((word) => !others.includes(word));
    const scripts = this.inLoop(words).filter((file) => !INSTALLED.test(file) && smallText(file));
    return [...scripts, contract.file ?? []].flat().filter((file) => !isWithin(project, file));
  }

  private home(): HomeView {
    const { dir, project, contract, unseen, sandbox } = this.setting;
    const place = { project, unseen, carry: contract.carry, checkouts: this.checkouts };
    this.view ??= new HomeView({ ...place, folder: path.join(dir, 'settings'), remounts: sandbox?.remounts === true });
    return this.view;
  }
}

/** Neither a holdout's, which is secret, nor a live check's, whose tools may hold credentials. */
function commandsOf({ checks, metric, same, setup, makers }: Contract): string[] {
  const measures = checks.flatMap(({ run, live }) => (live ? [] : run));
  const making = makers.flatMap((maker) => commandOf(maker) ?? []);
  return [...measures, ...making, metric?.command ?? [], same ?? [], setup ?? []].flat();
}

/** An adapter may lead its agent to a home in the scratch folder. The user's own is the one that `homes` names. */
function withoutScratch(env: Env, { access, scratch }: Place): Env {
  const own = access.homes?.[0];
  const isMoved = own !== undefined && isWithin(scratch, env.GEMINI_CLI_HOME ?? '/');
  return isMoved ? { ...env, GEMINI_CLI_HOME: path.dirname(own) } : env;
}
