import path from 'node:path';
import type { Work } from '../../core/delivery.ts';
import { clip } from '../../core/words.ts';
import { findProject } from '../../storage/home.ts';
import { itemRuns, type StoredRun, timeOf, topRun } from '../../storage/runs.ts';
import { scannerOf } from '../../storage/secrets.ts';
import { redact, redactCode, withoutPath } from '../../system/redact.ts';
import type { Scanner } from '../../system/secrets/scanner.ts';
import { inMarkdown } from '../../text/markdown.ts';
import { printable } from '../../text/terminal.ts';
import { storeOf } from '../../workspace/area.ts';
import { changedFile } from '../../workspace/store.ts';
import { type RunView, viewOf } from '../model.ts';
import { seenFrom, seenInChat } from '../seen.ts';
import { termsIn } from '../terms.ts';
import { toldIn } from '../told.ts';
import { runLines, type Section, sectionsOf } from './sections.ts';

/** GitHub takes 65,536 characters. This leaves room for the terms. */
const REPORT_BYTES = 61_000;
const SECTION_BYTES = 4200;
const SHOWN = 50;

/** These hold of a run, whichever of its attempts is delivered. The others tell of best. */
const OF_ANY_ATTEMPT = ['Goal', 'Items', 'Commands', 'Files', 'Attempts', 'Each attempt', 'Council', 'Spend', 'Next'];

/** An attempt that is delivered in place of best. */
interface Taken extends Work {
  faults: string[];
}

/** A run's evidence, fit for others to read. */
export async function reportOf(stored: StoredRun, next?: string[], other?: Taken): Promise<Section[]> {
  const { project, state } = stored;
  const changes = await storeOf(project, state).diff(state.baseline.snapshot, other?.taken ?? state.best.snapshot);
  const files = changes.map(changedFile).map((file) => `${file.change} ${file.path}`);
  // A report is read later, when this may no longer be the latest run.
  const view = viewOf(state, { ...seenFrom(project, state.run), ...seenInChat(project, state), alone: false });
  const ofItems = itemRuns(stored);
  const items = ofItems.map(({ state, running }) => viewOf(state, { running, alone: false, list: stored }));
  const scanner = scannerOf(project, state);
  const told = toldIn(state, (run) => ofItems.find((one) => one.state.run === run)?.state);
  const own = sectionsOf(view, items, files, next ?? view.next, told);
  const about = { title: 'Run', lines: runLines(view, path.basename(state.project), timeOf(topRun(state.run))) };
  const sections = (other ? ofTaken(own, other, view) : own).toSpliced(2, 0, about);
  const room = Math.min(SECTION_BYTES, REPORT_BYTES / sections.length);
  const report = sections.map((section) => {
    const mask = section.holds === 'names' ? redactCode : redact;
    return fitted(section, room, (text) => forOthers(text, state.project, scanner, mask));
  });
  const terms = termsIn(report.flatMap(({ title, lines }) => [title, ...lines]).join('\n'));
  return [...report, { title: 'Terms', lines: terms.map(([term, meaning]) => `${term}: ${meaning}.`) }];
}

function ofTaken(sections: Section[], { attempt, item, faults }: Taken, { run, status, best }: RunView): Section[] {
  const own = item
    ? 'the work of its finished items, which is here too'
    : best.attempt > 0
      ? `attempt ${best.attempt}`
      : 'the baseline';
  const lead = `This is attempt ${item?.attempt ?? attempt} of Pawl run ${item?.run ?? run}, taken by hand. Pawl does not vouch for it.`;
  const lines = [lead, `The run itself stands as ${status}, and its best is ${own}.`, ...faults];
  return sections.filter(({ title }) => OF_ANY_ATTEMPT.includes(title)).toSpliced(1, 0, { title: 'Outcome', lines });
}

export function asMarkdown(report: Section[]): string {
  const section = ({ title, lines }: Section): string =>
    `## ${title}\n\n${lines.map((line) => `- ${inMarkdown(line)}\n`).join('')}`;
  return report.map(section).join('\n');
}

/** The subject of a commit or a pull request. */
export async function titleOf(state: StoredRun['state']): Promise<string> {
  const scanner = scannerOf(findProject(state.project), state);
  return clip(printable(forOthers(state.contract.goal, state.project, scanner, redact)), 72);
}

/** A path in the project is given from its root. */
function forOthers(text: string, project: string, scanner: Scanner, mask: typeof redact): string {
  return mask(withoutPath(text, project, '.'), scanner);
}

function fitted(section: Section, room: number, clean: (text: string) => string): Section {
  const lines: string[] = [];
  for (const [i, given] of section.lines.entries()) {
    const line = clip(clean(given), 800);
    const bytes = Buffer.byteLength(asMarkdown([{ ...section, lines: [...lines, line] }]));
    const isFull = i === SHOWN || bytes > room;
    lines.push(isFull ? `and ${section.lines.length - i} more` : line);
    if (isFull) break;
  }
  return { ...section, lines };
}
