import { clip, grouped } from '../core/words.ts';
import { findProject } from '../storage/home.ts';
import { readRun } from '../storage/runs.ts';
import { scannerOf, secretsHere } from '../storage/secrets.ts';
import { PawlError } from '../system/errors.ts';
import { ANY_HOME, redact } from '../system/redact.ts';
import { Scanner } from '../system/secrets/scanner.ts';
import { fencedMarkdown } from '../text/markdown.ts';
import { printable } from '../text/terminal.ts';
import { type Entry, LABELS } from './log.ts';

export const MAX_BODY = 60_000;
const MAX_TITLE = 120;
const MAX_LINK = 8000;
const CUT = '\n[cut to fit a link]';

export interface Issue {
  title: string;
  body: string;
  labels: string[];
}

/** The text exactly as it is shown and sent. It is redacted before it is cut, since half a key would be missed. */
export function draftIssue(entries: Entry[], given: Partial<Issue>, version: string): Issue {
  // In a code block, an entry mentions nobody, loads no image and hides nothing.
  const said = given.body ?? [...new Set(entries.map((entry) => entry.text))].map(fencedMarkdown).join('\n\n');
  if (said.length > MAX_BODY) {
    const message = `An issue's text may have ${grouped(MAX_BODY)} characters, and this has more.`;
    throw new PawlError(message, 'Name fewer entries, or sum them up with --body.');
  }
  const times = entries.length > 1 ? `Logged ${entries.length} times. ` : '';
  const footer = `${times}Pawl ${version}, Node ${process.versions.node}, ${process.platform}`;
  const scanner = scannerHere();
  const clean = (text: string): string => redact(printable(text), scanner).replace(ANY_HOME, '~');
  const heading = clean(given.title?.trim() || (entries[0]?.text ?? ''));
  return {
    title: clip(heading.split('\n', 1).join(), MAX_TITLE),
    body: `${clean(said)}\n\n${footer}`,
    labels: [...new Set(entries.map((entry) => LABELS[entry.kind]))],
  };
}

export function linkTo(repo: string, { title, body, labels }: Issue): string {
  return `https://github.com/${repo}/issues/new?${new URLSearchParams({ title, labels: labels.join(), body })}`;
}

/** The issue with as much of its body as a link can hold. */
export function fitted(repo: string, issue: Issue): Issue {
  if (linkTo(repo, issue).length <= MAX_LINK) return issue;
  let room = MAX_LINK - linkTo(repo, { ...issue, body: CUT }).length;
  let body = '';
  for (const character of issue.body) {
    room -= String(new URLSearchParams({ '': character })).length - '='.length;
    if (room < 0) break;
    body += character;
  }
  return { ...issue, body: body + CUT };
}

/** Feedback is most often on the latest run, but can be given anywhere. */
function scannerHere(): Scanner {
  try {
    const { project, state } = readRun(findProject(process.cwd()));
    return scannerOf(project, state);
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    return new Scanner(secretsHere(process.cwd()));
  }
}
