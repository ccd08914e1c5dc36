const BAR = /[|│]/;
const RULE = /^[-:+|\s]+$|├─/;

/** The rows of each table with bars whose header fits, as pairs of a heading and a cell. */
export function barredRows(lines: string[], fits: (header: string[]) => boolean): [string, string][][] {
  const rows: [string, string][][] = [];
  let header: string[] | undefined;
  for (const line of lines.filter((one) => !RULE.test(one))) {
    const cells = cellsOf(line);
    if (fits(cells)) header = cells;
    else if (!BAR.test(line)) header = undefined;
    else if (cells.length === header?.length) rows.push(header.map((heading, i) => [heading, cells[i] ?? '']));
  }
  return rows;
}

function cellsOf(line: string): string[] {
  // A task runner may put its own mark before a drawn table, whose cells may hold a plain bar.
  const cells = line.includes('│') ? line.split('│').slice(1, -1) : line.replace(/^\||\|$/g, '').split(/(?<!\\)\|/);
  return cells.map((cell) =>
    cell
      .trim()
      .replace(/^\*\*(.*)\*\*$/, '$1')
      .replace(/^(?:'|&#39;)(.*?)(?:'|&#39;)$/, '$1'),
  );
}
