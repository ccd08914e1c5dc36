import type { Observer } from '../run/session.ts';
import type { Project } from '../storage/home.ts';
import { stateKeeper } from '../views/state-page.ts';
import { Notifier } from './notify.ts';

/** All that tells of a run as it goes, whoever started it. `done` resolves once everything due is told. */
export function watchRun(
  project: Project,
  warn: (text: string) => void,
): { onEvent: Required<Observer>['onEvent']; done(): Promise<void> } {
  const notifier = new Notifier(project, warn);
  const keep = stateKeeper(project, warn);
  return {
    onEvent(event, state) {
      keep(event, state);
      notifier.onEvent(event, state);
    },
    done: () => notifier.done(),
  };
}
