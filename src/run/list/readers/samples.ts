const FENCE = /^[\s>]*(?:[-*+]\s+|\d{1,9}[.)]\s+)?(`{3,}(?!`)|~{3,}(?!~))([^`]*)$/;
const SAMPLE = 'It is in a code sample';
const COMMENT = 'It is in a comment';

interface Fence {
  line: number;
  marker: string;
}

/** For each line that is no part of the plan's own text, why that is so. */
export function samplesIn(lines: string[]): (string | undefined)[] {
  const hidden: (string | undefined)[] = Array(lines.length);
  const hasFrontMatter = lines[0]?.trim() === '---' && /^[\w-]+:(\s|$)/.test(lines[1] ?? '');
  const first = hasFrontMatter ? lines.indexOf('---', 1) + 1 : 0;
  hidden.fill('It is in the front matter', 0, first);
  const ends = fenceEnds(lines);
  const lastComment = lines.findLastIndex((text) => text.includes('-->'));
  for (let line = first; line < lines.length; line++) {
    let end = ends.get(line);
    const why = end === undefined ? COMMENT : SAMPLE;
    if (end === undefined && line <= lastComment && lines[line]?.trimStart().startsWith('<!--')) {
      for (end = line; !lines[end]?.includes('-->'); ) end++;
    }
    if (end === undefined) continue;
    hidden.fill(why, line, end + 1);
    line = end;
  }
  return hidden;
}

/**
 * Where each fence is closed. Markdown ends a sample at the end of the first code block in it, and then takes the
 * tasks after it for code. Here a fence with a language always opens, and one that is never closed hides nothing.
 */
function fenceEnds(lines: string[]): Map<number, number> {
  const ends = new Map<number, number>();
  const open: Fence[] = [];
  for (const [line, text] of lines.entries()) {
    const [, marker, language] = FENCE.exec(text) ?? [];
    const inner = open.at(-1);
    if (!marker || (inner && !marker.startsWith(inner.marker))) continue;
    if (inner && !language?.trim()) ends.set(open.pop()?.line ?? 0, line);
    else open.push({ line, marker });
  }
  return ends;
}
