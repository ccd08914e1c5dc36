import type { Ledger, Reader } from './ledger.ts';

interface EslintFile {
  filePath: string;
  messages: { ruleId: string | null; severity: number; message: string; line?: number }[];
}

const STYLISH = /^ +(\d+):\d+ +(error|warning) {2,}(.*)/;
const UNIX = /^(\/.*?):(\d+):\d+: (.*) \[(Error|Warning)(?:\/(.+))?\]$/;
const COMPACT = /^(\/.*?): line (\d+), col \d+, (Error|Warning) - (.*)/;

/** The stylish, unix and compact formats. All three name files by their absolute path. */
export function eslint(ledger: Ledger): Reader {
  let heading: string | undefined;
  return {
    line(text, previous) {
      const stylish = STYLISH.exec(text);
      if (stylish && previous.startsWith('/')) heading = previous;
      if (stylish && heading) {
        const [, line, level, rest = ''] = stylish;
        const [message, rule] = rest.split(/ {2,}(?=\S+$)/);
        return add(ledger, { file: heading, line, level, rule, message });
      }
      if (/^✖ \d+ problems? /.test(text)) heading = undefined;
      const unix = text.endsWith(']') && UNIX.exec(text);
      if (unix) return add(ledger, { file: unix[1], line: unix[2], message: unix[3], level: unix[4], rule: unix[5] });
      const compact = COMPACT.exec(text);
      if (compact) add(ledger, { file: compact[1], line: compact[2], level: compact[3], message: compact[4] });
    },
  };
}

export function countEslintJson(files: EslintFile[], ledger: Ledger): void {
  for (const { filePath: file, messages } of files) {
    for (const { ruleId, severity, message, line } of messages) {
      add(ledger, {
        file,
        line: String(line ?? ''),
        level: severity === 2 ? 'error' : '',
        rule: ruleId ?? '',
        message,
      });
    }
  }
}

function add(ledger: Ledger, found: Partial<Record<'file' | 'line' | 'level' | 'rule' | 'message', string>>): void {
  const { file, line, level = '', rule = '', message = '' } = found;
  const ordinary = level.toLowerCase() === 'error' ? 'error' : 'warning';
  const severity = message.startsWith('Parsing error') ? 'blocking' : ordinary;
  ledger.add('eslint', { severity, file, line, text: `${rule} ${message}`.trim() });
}
