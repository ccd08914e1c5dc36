import type { State } from '../../core/state.ts';
import { clip } from '../../core/words.ts';
import { scannerOf } from '../../engine/secrets.ts';
import { findProject } from '../../journal/home.ts';
import { itemRuns, type StoredRun } from '../../journal/runs.ts';
import { redact, redactCode, withoutPath } from '../../system/redact.ts';
import type { Scanner } from '../../system/secrets/scanner.ts';
import { storeOf } from '../../workspace/area.ts';
import { changedFile } from '../../workspace/store.ts';
import { inMarkdown } from '../markdown.ts';
import { printable } from '../terminal.ts';
import type { Row } from '../text.ts';
import { sectionsOf } from './sections.ts';

/** GitHub takes 65,536 characters, and a run has at most fifteen sections. */
const SECTION_BYTES = 4200;
const SHOWN = 50;
/** These list the names of files and tests, in which what looks like an address or a password is neither. */
const OF_NAMES = ['Baseline and best', 'Proofs', 'Files'];

/** A run's evidence, fit for others to read. */
export async function reportOf(stored: StoredRun, next: string[]): Promise<Row[]> {
  const { project, state } = stored;
  const changes = await storeOf(project, state).diff(state.baseline.snapshot, state.best.snapshot);
  const files = changes.map(changedFile).map(({ path, change }) => `${change} ${path}`);
  const items = itemRuns(stored).map((item) => item.state);
  const scanner = scannerOf(project, state);
  return sectionsOf(state, items, files, next).map((section) =>
    fitted(section, (text) => forOthers(text, state, scanner, OF_NAMES.includes(section[0]) ? redactCode : redact)),
  );
}

export function asMarkdown(report: Row[]): string {
  const section = ([title, ...lines]: Row): string =>
    `## ${title}\n\n${lines.map((line) => `- ${inMarkdown(line)}\n`).join('')}`;
  return report.map(section).join('\n');
}

/** The subject of a commit or a pull request. */
export async function titleOf(state: State): Promise<string> {
  const scanner = scannerOf(findProject(state.project), state);
  return clip(printable(forOthers(state.contract.goal, state, scanner, redact)), 72);
}

/** A path in the project is given from its root. */
function forOthers(text: string, { project }: State, scanner: Scanner, mask: typeof redact): string {
  return mask(withoutPath(text, project, '.'), scanner);
}

function fitted([title, ...lines]: Row, clean: (text: string) => string): Row {
  const row: Row = [title];
  for (const [i, given] of lines.entries()) {
    const line = clip(clean(given), 800);
    const isFull = i === SHOWN || Buffer.byteLength(asMarkdown([[...row, line]])) > SECTION_BYTES;
    if (isFull) return [...row, `and ${lines.length - i} more`];
    row.push(line);
  }
  return row;
}
