import type { Reader, Totals } from './totals.ts';

const ERROR = /^(\S.*?\.pyi?)(?::(\d+))?(?::\d+){0,3}: error:(?: (.*))?$/;
const SUMMARY = /^Found (\d+) errors? in \d+ files? \((errors prevented further checking|checked )/;

export function mypy(totals: Totals): Reader {
  let errors = 0;
  let blocking = 0;
  return {
    line(text) {
      const [, file, line, message = ''] = ERROR.exec(text) ?? [];
      if (file) {
        // `python tool.py --wrong` says "tool.py: error:" too. mypy's own are counted by its summary.
        const severity = message.endsWith('[syntax]') ? 'blocking' : 'error';
        totals[line ? 'add' : 'show']('mypy', { severity, file, line, text: message });
        if (line) errors++;
        if (line && severity === 'blocking') blocking++;
      }
      const [, total, ending] = SUMMARY.exec(text) ?? [];
      if (!total) return;
      totals.count('mypy', 'error', Math.max(0, Number(total) - errors));
      if (ending !== 'checked ') totals.count('mypy', 'blocking', Math.max(0, Number(total) - blocking));
      errors = 0;
      blocking = 0;
    },
  };
}
