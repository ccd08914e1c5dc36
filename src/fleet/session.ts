import type { Draft } from '../contract/contract.ts';
import type { Step } from '../core/step.ts';
import type { Means } from '../engine/means.ts';
import type { Session } from '../engine/session.ts';
import type { Project } from '../journal/home.ts';

/** The same kind of session, whose agents and oracle run on workers. */
export function onFleet(Kind: typeof Session): typeof Session {
  return class extends Kind {
    protected static override async findMeans(project: Project, loop: Draft, isNew: boolean): Promise<Means> {
      return (await import('./muster.ts')).muster(project, loop, isNew);
    }

    override async work(allows?: (step: Step) => boolean): Promise<void> {
      await super.work(allows).finally(() => this.means.fleet?.tidy(this.state, this.context));
    }
  };
}
