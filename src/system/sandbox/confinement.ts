import type { Env } from '../process.ts';

/** What one command may see and change. It can read all that is not hidden, and write only where this says. */
export interface Confinement {
  /** The copy on disk, which is writable. */
  dir: string;
  /** The real project. A sandbox that `remounts` shows the copy in its place, and any other hides it. */
  project: string;
  /** Where the command starts, relative to the copy. */
  cwd: string;
  env: Env;
  /** Files and folders that the command cannot see. Some may not exist. */
  hidden: string[];
  /** These win over `hidden`, and may lie inside it. */
  writable: string[];
  /** These win over both, and may lie inside either. Of two rules for a path, that of the inner folder holds. */
  readOnly: string[];
  /** Those of `readOnly` in which tools expect to write. With `overlays` they may, for as long as the command runs. */
  layered?: string[];
  /** What is shown at `path`, in place of the user's own. Each source is in a list above. Only where it `remounts`. */
  standIns?: { source: string; path: string }[];
  /** Folders that are shown in the copy at `path`, under a private layer. Only for a sandbox with `overlays`. */
  layers: { source: string; path: string }[];
  /** A folder of the sandbox's own. What is below its `layers` goes when the copy is prepared anew; the rest lasts. */
  state: string;
  /** The `state` of an earlier command, whose downloads this one finds in its caches. Only with `overlays`. */
  inherited?: string;
  network: boolean;
  /** With it, the network is only these hosts. */
  allowlist?: Allowlist;
  /** Leaves the machine's sockets, such as a keyring's, within reach. */
  sockets: boolean;
}

export interface Allowlist {
  hosts: string[];
  onRefused(host: string): void;
}

export interface Sandbox {
  name: 'bubblewrap' | 'seatbelt';
  /** The copy appears at the project's own path. */
  remounts: boolean;
  /** Folders can be shown under a private layer, so they need not be copied. */
  overlays: boolean;
  /** What to start in place of `argv`. A missing program must still give exit code 127. */
  wrap(argv: string[], confinement: Confinement): Promise<Wrapped>;
}

export interface Wrapped {
  argv: string[];
  /** Laid over the command's environment. */
  env?: Env;
  /** Removes what the sandbox left in the copy. */
  cleanUp?(): void;
}
