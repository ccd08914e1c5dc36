import type { Env, Exit, Job } from './process.ts';

/** A prepared folder in which commands run. It hides whether a sandbox stands around them. */
export interface Site {
  /** The folder on disk, for reading what a command left. */
  dir: string;
  /** The same folder as commands see it. Paths in their output start with this. */
  root: string;
  /** Where commands start, relative to the root. Empty for the root itself. */
  cwd: string;
  /** An empty folder outside the root that commands may write to, at the same path for them and for Pawl. */
  scratch: string;
  /** The environment that commands get. */
  env: Env;
  /** A sandbox stands around commands. */
  isConfined?: boolean;
  /** Runs a program here. `job.env` is laid over `env`. */
  run(job: Omit<Job, 'cwd' | 'env'> & { env?: Env }): Promise<Exit>;
}
