import { nameOfWork, type Work } from '../../core/delivery.ts';
import { clip } from '../../core/words.ts';
import { findProject } from '../../storage/home.ts';
import { itemRuns, type StoredRun } from '../../storage/runs.ts';
import { scannerOf } from '../../storage/secrets.ts';
import { redact, redactCode, withoutPath } from '../../system/redact.ts';
import type { Scanner } from '../../system/secrets/scanner.ts';
import { inMarkdown } from '../../text/markdown.ts';
import { printable } from '../../text/terminal.ts';
import { storeOf } from '../../workspace/area.ts';
import { changedFile } from '../../workspace/store.ts';
import { type RunView, viewOf } from '../model.ts';
import { seenFrom, seenInChat } from '../seen.ts';
import { appliedLines } from '../text.ts';
import { type Section, sectionsOf } from './sections.ts';

/** GitHub takes 65,536 characters, and a run has at most fifteen sections. */
const SECTION_BYTES = 4200;
const SHOWN = 50;

/** These hold of a run, whichever of its attempts is delivered. The others tell of best. */
const OF_ANY_ATTEMPT = ['Goal', 'Items', 'Files', 'Attempts', 'Diagnoses', 'Council', 'Spend', 'Next'];

/** An attempt that is delivered in place of best. */
interface Taken extends Work {
  faults: string[];
}

/** A run's evidence, fit for others to read. */
export async function reportOf(stored: StoredRun, next?: string[], other?: Taken): Promise<Section[]> {
  const { project, state } = stored;
  const changes = await storeOf(project, state).diff(state.baseline.snapshot, other?.taken ?? state.best.snapshot);
  const files = changes.map(changedFile).map(({ path, change }) => `${change} ${path}`);
  // A report is read later, when this may no longer be the latest run.
  const view = viewOf(state, { ...seenFrom(project, state.run), ...seenInChat(project, state), alone: false });
  const items = itemRuns(stored).map(({ state, running }) => viewOf(state, { running, alone: false, list: stored }));
  const scanner = scannerOf(project, state);
  const sections = sectionsOf(view, items, files, next ?? view.next);
  return (other ? ofTaken(sections, other, view) : withApplied(sections, view)).map((section) =>
    fitted(section, (text) => forOthers(text, state.project, scanner, section.holds === 'names' ? redactCode : redact)),
  );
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

/** A report tells of best, so it must say where the user has taken something else. */
function withApplied(sections: Section[], view: RunView): Section[] {
  const lines = [...view.deliveries, view.pushed].some((one) => one?.taken) ? appliedLines(view) : [];
  const pushed = view.pushed?.taken ? [`${nameOfWork(view.pushed)}, taken by hand, to ${view.pushed.branch}`] : [];
  if (lines.length + pushed.length === 0) return sections;
  return sections.toSpliced(2, 0, { title: 'Applied', lines: [...lines, ...pushed] });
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

function fitted(section: Section, clean: (text: string) => string): Section {
  const lines: string[] = [];
  for (const [i, given] of section.lines.entries()) {
    const line = clip(clean(given), 800);
    const bytes = Buffer.byteLength(asMarkdown([{ ...section, lines: [...lines, line] }]));
    const isFull = i === SHOWN || bytes > SECTION_BYTES;
    lines.push(isFull ? `and ${section.lines.length - i} more` : line);
    if (isFull) break;
  }
  return { ...section, lines };
}
