import path from 'node:path';
import { html, raw } from 'hono/html';
import type { Stretch } from '../../core/stretches.ts';
import { some } from '../../core/words.ts';
import type { StoredRun } from '../../storage/runs.ts';
import { scannerOf } from '../../storage/secrets.ts';
import { orNothing, userGit } from '../../system/git.ts';
import { redactCode, replaceWhole, withoutPath } from '../../system/redact.ts';
import { MARK } from '../../system/secrets/scanner.ts';
import { printable } from '../../text/terminal.ts';
import { storeOf } from '../../workspace/area.ts';
import type { RunView } from '../model.ts';
import { numbered, pathInPatch, unmarkedText } from '../patch.ts';
import { readView } from '../seen.ts';
import style from './page.css?raw';
import { titleOf } from './report.ts';
import type { Section } from './sections.ts';

const MAX_PATCH_BYTES = 400_000;
const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

type Html = ReturnType<typeof html>;

/** A line of the patch, as it may be shown. */
interface Line {
  text: string;
  isMasked: boolean;
}

/** A report as one file with no script, which loads nothing. It also has the patch, before the terms. */
export async function asPage(report: Section[], stored: StoredRun): Promise<string> {
  const { project, state } = stored;
  const view = readView(stored);
  const { baseline, best, status, run } = view;
  const title = await titleOf(state);
  const patch = await storeOf(project, state).patch(baseline.snapshot, best.snapshot, MAX_PATCH_BYTES);
  const isCut = patch.length === MAX_PATCH_BYTES;
  // A line that is cut in two could hold half a key, which no scanner knows.
  const lines = await linesOf(patch.subarray(0, Math.max(0, patch.lastIndexOf('\n'))).toString(), stored);
  const page = await html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${status}: ${title}</title>
<style>${raw(style)}</style>
<main>
<header><p>${printable(path.basename(state.project))} · Pawl run ${run}</p><h1>${title}</h1><strong class="${status}">${status}</strong></header>
${report.slice(0, -1).map(sectionOf)}
${patch.length > 0 ? patchOf(lines, isCut, view) : ''}
${report.slice(-1).map(sectionOf)}
</main>
</html>
`;
  return String(page);
}

function sectionOf({ title, lines, holds }: Section): Html {
  const shown = lines.map(printable).map((line) => (holds === 'commands' ? html`<code>${line}</code>` : line));
  return html`<section><h2>${title}</h2><ul>${shown.map((line) => html`<li>${line}</li>`)}</ul></section>\n`;
}

/** Only keys and this user's own paths and address are masked. All else is the code that will be applied. */
async function linesOf(patch: string, { project, state }: StoredRun): Promise<Line[]> {
  const address = await userGit(['config', 'user.email'], { cwd: project.root }).catch(orNothing);
  const code = redactCode(withoutPath(patch, state.project, MARK), scannerOf(project, state));
  const given = patch.split('\n');
  const shown = (address?.includes('@') ? replaceWhole(code, address, MARK) : code).split('\n');
  return shown.map((text, i) => ({ text: printable(text.replace(/\r$/, '')), isMasked: text !== given[i] }));
}

function patchOf(lines: Line[], isCut: boolean, view: RunView): Html {
  const starts = lines.flatMap(({ text }, i) => (text.startsWith('diff --git ') ? i : []));
  const files = starts.map((start, i) => lines.slice(start, starts[i + 1]));
  const places = files.flatMap(maskedIn);
  const note = html`<p>Here the patch differs from the code: ${MARK} stands for a key, or for the user's own folder or address, in ${some(places, 50)}. pawl diff prints it as it is.</p>`;
  const rest = isCut ? html`<p>The patch is cut here. pawl diff prints all of it.</p>` : '';
  const unmarked = unmarkedText(view);
  const shown = files.map((file) => fileOf(file, view.untested ?? []));
  const notes = [places.length > 0 ? note : '', unmarked ? html`<p>${unmarked}</p>` : ''];
  return html`<h2 id="patch">What changed, from the baseline to best</h2>${notes}${shown}${rest}`;
}

/** By the lines of best. A line that was removed counts as the one after it. */
function maskedIn(file: Line[]): string[] {
  const places = new Set<string>();
  let line: number | undefined;
  for (const { text, isMasked } of file) {
    if (text.startsWith('@@')) line = Number(/\+(\d+)/.exec(text)?.[1]);
    if (isMasked) places.add(line ? `${nameOf(file)}:${line}` : nameOf(file));
    if (line && /^[+ ]/.test(text)) line++;
  }
  return [...places];
}

function nameOf(file: Line[]): string {
  const [names = '', ...head] = file.slice(0, 6).map(({ text }) => text);
  return printable(pathInPatch(names.slice('diff --git '.length), head));
}

function fileOf(file: Line[], untested: Stretch[]): Html {
  const name = nameOf(file);
  const lines = file.slice(1).map(({ text }) => text);
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  // A new mode or name is part of the change.
  const body = lines.filter((line, i) => i >= firstHunk || /^(old mode|new mode|rename) /.test(line));
  const kinds: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };
  const own = untested.filter(({ path }) => printable(path) === name);
  const rows = numbered(body, own).map(({ text, isUntested, caution }) => {
    const row = html`<span class="${kinds[text.charAt(0)]}${isUntested ? ' untested' : ''}">${text}\n</span>`;
    return caution ? html`<span class="caution untested">${caution}\n</span>${row}` : row;
  });
  return html`<details open><summary>${name}</summary><pre>${rows}</pre></details>\n`;
}
