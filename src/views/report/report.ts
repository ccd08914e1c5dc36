import type { State } from '../../core/state.ts';
import { clip } from '../../core/words.ts';
import { itemRuns, type StoredRun } from '../../journal/runs.ts';
import { storeOf } from '../../workspace/area.ts';
import { secretValues } from '../../workspace/secrets.ts';
import { changedFile } from '../../workspace/store.ts';
import { inMarkdown } from '../markdown.ts';
import { printable } from '../terminal.ts';
import type { Row } from '../text.ts';
import { sectionsOf } from './sections.ts';

/** GitHub takes 65,536 characters, and a run has at most fifteen sections. */
const SECTION_BYTES = 4200;
const SHOWN = 50;

/** A run's evidence, fit for others to read. */
export async function reportOf(stored: StoredRun, next: string[]): Promise<Row[]> {
  const { project, state } = stored;
  const changes = await storeOf(project, state).diff(state.baseline.snapshot, state.best.snapshot);
  const files = changes.map(changedFile).map(({ path, change }) => `${change} ${path}`);
  const items = itemRuns(stored).map((item) => item.state);
  const clean = forOthers(state);
  return Promise.all(sectionsOf(state, items, files, next).map((section) => fitted(section, clean)));
}

export function asMarkdown(report: Row[]): string {
  const section = ([title, ...lines]: Row): string =>
    `## ${title}\n\n${lines.map((line) => `- ${inMarkdown(line)}\n`).join('')}`;
  return report.map(section).join('\n');
}

/** The subject of a commit or a pull request. */
export async function titleOf(state: State): Promise<string> {
  return clip(printable(await forOthers(state)(state.contract.goal)), 72);
}

/** Takes keys, email addresses and home paths out of a text. */
export function forOthers({ project, contract }: State): (text: string) => Promise<string> {
  const secrets = secretValues(project, contract);
  return async (text) => {
    const { ANY_HOME, redact } = await import('../../system/redact.ts');
    return (await redact(text.replaceAll(`${project}/`, ''), secrets)).replace(ANY_HOME, '~');
  };
}

async function fitted([title, ...lines]: Row, clean: (text: string) => Promise<string>): Promise<Row> {
  const row: Row = [title];
  for (const [i, given] of lines.entries()) {
    const line = clip(await clean(given), 800);
    const isFull = i === SHOWN || Buffer.byteLength(asMarkdown([[...row, line]])) > SECTION_BYTES;
    if (isFull) return [...row, `and ${lines.length - i} more`];
    row.push(line);
  }
  return row;
}
