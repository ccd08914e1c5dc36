import { listOf, objectOf, parseObject, textOf } from '../../agents/json.ts';
import { clip, grouped } from '../../core/words.ts';
import { cluster } from '../../feedback/likeness.ts';
import { addEntry, type Entry, isKind, markFiled, openEntries, readLog } from '../../feedback/log.ts';
import { PawlError } from '../../system/errors.ts';
import type { Row } from '../../views/text.ts';
import { readInput } from '../ask.ts';
import { answer, type CommonFlags } from '../output.ts';

const MAX_ENTRY = 20_000;
const MAX_RUN = 20_000_000;
const SHOWN_ENTRIES = 5;
const FAILURES = ['blocked', 'stalled', 'exhausted'];

export async function add(word: string, given: string, flags: CommonFlags): Promise<void> {
  const kind = word.toLowerCase();
  if (!isKind(kind)) throw new PawlError(`"${clip(word, 40)}" is no kind of entry.`, 'Use bug, feedback or idea.');
  logged(addEntry(kind, await textFrom(given, MAX_ENTRY)), flags);
}

/** A run that is open, ended well or only waits at a gate is no failure. */
export async function failure(flags: CommonFlags): Promise<void> {
  const given = process.stdin.isTTY ? undefined : parseObject(await textFrom('-', MAX_RUN));
  const { run, outcome, reason, gates, attempts } = given ?? {};
  if (typeof run !== 'string') {
    throw new PawlError("Standard input is not a run's JSON.", 'Put this in a loop: notify: pawl feedback failure');
  }
  if (!FAILURES.includes(textOf(outcome)) || (outcome === 'blocked' && listOf(gates).length > 0)) {
    return answer(flags, { entry: null }, [['Not logged', 'This run has not failed.']]);
  }
  const last = listOf(attempts).slice(-SHOWN_ENTRIES).map(objectOf);
  const lines = last.map(({ n, verdict, summary }) => `Attempt ${n}, ${verdict}: ${textOf(summary)}`);
  const text = [`A run ended ${outcome}: ${textOf(reason)}`, ...lines].join('\n').slice(0, MAX_ENTRY);
  const earlier = readLog().entries.find((entry) => entry.run === run && entry.text === text);
  logged(earlier ?? addEntry('bug', text, run), flags);
}

export function list(flags: CommonFlags): void {
  const { entries, unread } = readLog();
  const clusters = cluster(entries.filter((entry) => !entry.filed));
  const rows = clusters.map(({ kind, entries }): Row => {
    const lines = entries.slice(0, SHOWN_ENTRIES).map(({ id, text }) => `${id}  ${clip(text, 100)}`);
    return [kind, ...lines, `pawl feedback file ${entries.map(({ id }) => id).join(' ')} --repo OWNER/NAME`];
  });
  const none: Row = ['Open', 'No entry waits to be filed.', 'pawl feedback add idea "What you would like"'];
  const filed = entries.filter((entry) => entry.filed);
  answer(flags, { clusters, filed, unread }, [...(rows.length > 0 ? rows : [none]), ['Not read', ...unread]]);
}

export function mark(ids: string[], flags: CommonFlags): void {
  const entries = openEntries(ids);
  markFiled(entries, null);
  const marked = entries.map(({ id }) => id);
  answer(flags, { marked }, [['Marked', `As filed: ${marked.join(', ')}`]]);
}

/** `-` is standard input. */
export async function textFrom(given: string, most: number): Promise<string> {
  // A character has at most four bytes.
  const text = given === '-' ? String(await readInput('the text', 4 * most)) : given;
  if (text.trim() && text.length <= most) return text.replaceAll('\r\n', '\n').trim();
  throw new PawlError(`The text must be 1 to ${grouped(most)} characters long.`, 'Give the part that matters.');
}

function logged(entry: Entry, flags: CommonFlags): void {
  answer(flags, { entry }, [
    ['Logged', `Entry ${entry.id} is on this machine only.`],
    ['Next', 'pawl feedback list'],
  ]);
}
