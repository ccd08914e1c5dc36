import { tried } from '../../system/errors.ts';

/** A string ends with its line at the latest, so that a stray quote in a log spoils nothing after it. */
const TOKEN = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[{}[\]]/g;

/** The JSON objects and lists among other output. Each begins a line, or follows another. */
export function documentsIn(text: string): unknown[] {
  const open: number[] = [];
  const spans: [number, number][] = [];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === '{' || token === '[') open.push(index);
    const start = token === '}' || token === ']' ? open.pop() : undefined;
    if (start === undefined || !'\n}]'.includes(text.charAt(start - 1))) continue;
    while ((spans.at(-1)?.[0] ?? -1) > start) spans.pop();
    spans.push([start, index + 1]);
  }
  return spans.flatMap(([start, end]) => {
    // Python and C++ write NaN and Infinity, which JSON lacks.
    const json = text.slice(start, end).replace(/(?<=": ?)-?(NaN|Infinity)\b/g, 'null');
    return tried(() => [JSON.parse(json)]) ?? [];
  });
}
