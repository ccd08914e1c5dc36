import type { FailRule } from '../core/contract.ts';
import { clip } from '../core/words.ts';
import { withoutColours } from './command.ts';

/** Watches a command's output line by line, so that a FAIL counts wherever in a flood it stands. */
export interface Watcher {
  line(text: string, stream: 'stdout' | 'stderr'): void;
  /** Why the output is a failure. */
  failure(): string | undefined;
}

export function watchFor(rule: FailRule): Watcher {
  if ('equals' in rule) return equals(rule.equals.trim());
  const source = 'matches' in rule ? rule.matches : 'missing' in rule ? rule.missing : '\\S';
  const pattern = new RegExp(source);
  let first: string | undefined;
  return {
    line(text) {
      if (first === undefined && pattern.test(withoutColours(text))) first = withoutColours(text);
    },
    failure() {
      if ('missing' in rule) return first === undefined ? `no line matches /${source}/` : undefined;
      return first === undefined ? undefined : `it printed "${clip(first, 200)}"`;
    },
  };
}

/** Standard output alone counts too, so that a warning beside it cannot hide the FAIL. */
function equals(expected: string): Watcher {
  const seen = { stdout: '', both: '' };
  const add = (key: keyof typeof seen, text: string): void => {
    if (seen[key].length < expected.length + 4096) seen[key] += `${withoutColours(text)}\n`;
  };
  return {
    line(text, stream) {
      add('both', text);
      if (stream === 'stdout') add('stdout', text);
    },
    failure: () =>
      Object.values(seen).some((text) => text.trim() === expected) ? `it printed "${clip(expected, 200)}"` : undefined,
  };
}
