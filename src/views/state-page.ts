import path from 'node:path';
import type { Entry } from '../core/events.ts';
import type { State } from '../core/state.ts';
import { clip } from '../core/words.ts';
import type { Project } from '../storage/home.ts';
import { readText, writeAtomic } from '../system/files.ts';
import { inMarkdown } from '../text/markdown.ts';
import { atMost, plain } from '../text/rows.ts';
import { type RunView, viewOf } from './model.ts';
import { itemLine, scoreText, spendText } from './text.ts';

export const MARK = '<!-- Pawl rewrites all above this line. What stands below it is kept. -->';
const NEWS: Entry['type'][] = ['judged', 'probed', 'closed', 'answered', 'stopped', 'ended'];
const SHOWN = 100;
const LEAST_GAP_MS = 1000;

/** Renders a named loop's run into `loops/NAME/STATE.md` as it goes. */
export function stateKeeper({ root }: Project, warn: (text: string) => void): (event: Entry, state: State) => void {
  let last = 0;
  return (event, state) => {
    const { name } = state.contract;
    // Between two steps of a chat, nothing is at work.
    const running = state.clock !== undefined && state.contract.mode !== 'step';
    if (!name || !NEWS.includes(event.type) || (running && event.at - last < LEAST_GAP_MS)) return;
    last = event.at;
    const file = path.join(root, 'loops', name, 'STATE.md');
    try {
      const notes = readText(file)?.split(MARK).at(-1)?.trim();
      const page = statePage(name, viewOf(state, { running, alone: false }));
      writeAtomic(file, `${page}\n\n${MARK}\n${notes ? `\n${notes}\n` : ''}`);
    } catch {
      warn(`${file} could not be written. The run goes on.`);
    }
  };
}

export function statePage(name: string, view: RunView): string {
  const { run, now, status, reason, items, ledger, attempts, best, gates, notes, next } = view;
  const kept = attempts.filter(({ verdict, isUndone }) => verdict === 'promoted' && !isUndone);
  const done =
    items
      ?.filter(({ isDone }) => isDone)
      .map(itemLine)
      .map(plain) ?? kept.map(({ n, summary }) => `Attempt ${n}: ${summary}`);
  const open = [
    ...(items ?? [])
      .filter(({ isDone }) => !isDone)
      .map(itemLine)
      .map(plain),
    ...notes.map(({ text }) => text),
  ];
  const tried = attempts.flatMap(({ n, verdict, summary, reply }) =>
    verdict && verdict !== 'promoted'
      ? `Attempt ${n}, ${verdict}: ${[reply.approach, summary].filter(Boolean).join(' - ')}`
      : [],
  );
  const facts = [
    `Run ${run}, as of ${new Date(now).toISOString().slice(0, 16).replace('T', ' ')} UTC`,
    `${status}: ${reason}`,
    ...(ledger || best.scores ? [`${ledger ? 'Claims' : 'Best'}: ${scoreText(view)}`] : []),
    `Spent: ${spendText(view)}`,
  ];
  return [
    `# ${inMarkdown(name)}`,
    bullets(facts),
    `## Done\n\n${bullets(done)}`,
    `## Open\n\n${bullets(open)}`,
    ...(tried.length > 0 ? [`## Tried in vain\n\n${bullets(tried.reverse())}`] : []),
    `## Waiting\n\n${bullets(gates.map(({ id, summary }) => `${id}: ${summary}`))}`,
    `## Next\n\n${next.map((command) => `- \`${command}\``).join('\n') || 'Nothing.'}`,
  ].join('\n\n');
}

function bullets(lines: string[]): string {
  const shown = atMost(lines, SHOWN).map((line) => `- ${inMarkdown(clip(line, 400))}`);
  return shown.join('\n') || 'Nothing.';
}
