import type { Reader, Totals } from './totals.ts';

const CONCISE = /^(\S.*?\.(?:pyi?|ipynb|toml))(?::cell \d+)?:(\d+):\d+: (.*)/;
const ARROW = /^ +--> (.*\.(?:pyi?|ipynb|toml))(?::cell \d+)?:(\d+):\d+$/;
/** A rule's code, or in preview its name. */
const RULE = /^([A-Z]{1,5}\d{3,4}|[a-z][a-z\d]*(?:-[a-z\d]+)+:|SyntaxError:) (?:\[\*\] )?(.*)/;
const SYNTAX = new Set(['invalid-syntax', 'SyntaxError', 'E999', 'E902']);

export function ruff(totals: Totals): Reader {
  return {
    line(text, previous) {
      const [, file, line, finding = previous] = ARROW.exec(text) ?? CONCISE.exec(text) ?? [];
      const [, label, message] = (file && RULE.exec(finding)) || [];
      if (!label) return;
      const rule = label.replace(':', '');
      totals.add('ruff', { severity: SYNTAX.has(rule) ? 'blocking' : 'error', file, line, text: `${rule} ${message}` });
    },
  };
}
