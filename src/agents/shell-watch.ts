import type { Ending } from '../core/turn.ts';
import { unavailable } from './wording.ts';

/** What a sandbox or an agent's program says in place of a command that it could not start. */
const NOT_STARTED =
  /^(bwrap|sandbox-exec|apply-seccomp): .*$|^thread .* panicked at linux-sandbox\/|^No suitable shell found/;

/** Follows a turn's shell commands. An agent that could start none had no fair try, though its program ends well. */
export class ShellWatch {
  private hasRun = false;
  private complaint: string | undefined;

  note(hasFailed: boolean, output: string): void {
    const said = output.slice(0, 4000).trim();
    if (hasFailed && NOT_STARTED.test(said)) this.complaint = said;
    else this.hasRun = true;
  }

  outage(title: string, remedy: string): Ending | undefined {
    if (this.hasRun || !this.complaint) return undefined;
    return unavailable('program', `${title} could start none of its shell commands`, this.complaint, remedy);
  }
}
