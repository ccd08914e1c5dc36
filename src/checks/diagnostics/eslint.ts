import type { Reader, Totals } from './totals.ts';

interface EslintFile {
  filePath: string;
  messages: { ruleId: string | null; severity: number; message: string; line?: number }[];
}

const STYLISH = /^ +(\d+):\d+ +(error|warning) {2,}(.*)/;
const UNIX = /^(\/.*?):(\d+):\d+: (.*) \[(Error|Warning)(?:\/(.+))?\]$/;
const COMPACT = /^(\/.*?): line (\d+), col \d+, (Error|Warning) - (.*)/;

/** The stylish, unix and compact formats. All three name files by their absolute path. */
export function eslint(totals: Totals): Reader {
  let heading: string | undefined;
  return {
    line(text, previous) {
      const stylish = STYLISH.exec(text);
      if (stylish && previous.startsWith('/')) heading = previous;
      if (stylish && heading) {
        const [, line, level, rest = ''] = stylish;
        const [message, rule] = rest.split(/ {2,}(?=\S+$)/);
        return add(totals, { file: heading, line, level, rule, message });
      }
      if (/^✖ \d+ problems? /.test(text)) heading = undefined;
      const unix = text.endsWith(']') && UNIX.exec(text);
      if (unix) return add(totals, { file: unix[1], line: unix[2], message: unix[3], level: unix[4], rule: unix[5] });
      const compact = COMPACT.exec(text);
      if (compact) add(totals, { file: compact[1], line: compact[2], level: compact[3], message: compact[4] });
    },
  };
}

export function countEslintJson(files: EslintFile[], totals: Totals): void {
  for (const { filePath: file, messages } of files) {
    for (const { ruleId, severity, message, line } of messages) {
      const level = severity === 2 ? 'error' : 'warning';
      add(totals, { file, line: String(line ?? ''), level, rule: ruleId ?? '', message });
    }
  }
}

function add(totals: Totals, found: Partial<Record<'file' | 'line' | 'level' | 'rule' | 'message', string>>): void {
  const { file, line, level = '', rule = '', message = '' } = found;
  const ordinary = level.toLowerCase() === 'error' ? 'error' : 'warning';
  const severity = message.startsWith('Parsing error') ? 'blocking' : ordinary;
  totals.add('eslint', { severity, file, line, text: `${rule} ${message}`.trim() });
}
