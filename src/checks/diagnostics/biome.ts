import type { Reader, Totals } from './totals.ts';

const HEADING = /^(\S.*?)(?::(\d+):\d+)? ([\w/]+) +(?:FIXABLE +)?━+$/;
const MESSAGE = /^ {2}([×✖!⚠]) (.*)/;
const CHECKED = /^Checked \d+ files? in /;
const FOUND = /^Found (\d+) (error|warning|info)s?\.$/;

/** Biome lists 20 diagnostics and no more, so the counts come from its summary. */
export function biome(totals: Totals): Reader {
  let heading: RegExpExecArray | null = null;
  let summaryLine: string | undefined;
  return {
    line(text, previous) {
      const found = FOUND.exec(text);
      // ruff and tsc also say "Found 2 errors."
      if (found && (CHECKED.test(previous) || previous === summaryLine)) {
        summaryLine = text;
        if (found[2] !== 'info') totals.count('biome', found[2] === 'error' ? 'error' : 'warning', Number(found[1]));
      }
      const message = MESSAGE.exec(text);
      if (heading && message) show(totals, heading, message);
      heading = text.endsWith('━') ? HEADING.exec(text) : null;
    },
  };
}

function show(totals: Totals, [, file, line, category]: string[], [, mark = '', message]: string[]): void {
  const ordinary = '×✖'.includes(mark) ? 'error' : 'warning';
  const severity = category === 'parse' && ordinary === 'error' ? 'blocking' : ordinary;
  totals.show('biome', { severity, file, line, text: `${category} ${message}` });
  if (severity === 'blocking') totals.count('biome', 'blocking', 1);
}
