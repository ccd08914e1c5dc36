import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { Event } from '../../core/events.ts';
import { fold } from '../../core/fold.ts';
import type { State } from '../../core/state.ts';
import { readActivity } from '../../storage/activity.ts';
import { findProject } from '../../storage/home.ts';
import { journalFile, readJournal, writerOf } from '../../storage/journal.ts';
import { readRun } from '../../storage/runs.ts';
import { Live } from '../../views/live.ts';
import { readSummary } from '../../views/outcome.ts';
import { jsonOf } from '../../views/run.ts';
import { readView } from '../../views/seen.ts';
import { headRows } from '../../views/text.ts';
import { answer, type CommonFlags, progressStream } from '../output.ts';

const POLL_MS = 200;

/** Shows a run as its own terminal would, and each thing that its agent does, until no process works on it. */
export async function followLog(flags: CommonFlags): Promise<void> {
  const { project, folder, state: first } = readRun(findProject(process.cwd()), flags.run);
  const live = new Live(progressStream(flags));
  live.print(headRows(first));
  let state: State | undefined;
  let [size, told] = [0, 0];
  let shown = readActivity(folder).slice(0, -1);

  for (let running = true; running; await delay(running ? POLL_MS : 0)) {
    running = writerOf(folder) !== undefined;
    const grown = fs.statSync(journalFile(folder)).size;
    const entries = grown === size ? [] : readJournal<Event>(folder).entries.slice(told);
    const activity = readActivity(folder);
    // The file starts anew when it is full.
    const doings = activity.slice(activity[0]?.at === shown[0]?.at ? shown.length : 0);
    [size, told, shown] = [grown, told + entries.length, activity];

    for (const news of [...entries, ...(running ? doings : [])].sort((a, b) => a.at - b.at)) {
      if ('type' in news) {
        state = fold(state, news);
        live.onEvent(news, state);
      } else {
        live.print([['', news.text]]);
        live.onActivity(news.text);
      }
    }
  }
  live.pause();
  const view = readView({ project, state: state ?? first });
  answer(flags, jsonOf(view), await readSummary(project, view));
}
