import { StringDecoder } from 'node:string_decoder';
import { findProject } from '../../storage/home.ts';
import { readRun } from '../../storage/runs.ts';
import { statLines, totalText } from '../../text/stat.ts';
import { colouredPatch, printableJson } from '../../text/terminal.ts';
import { isDiffAsApplied } from '../../views/next.ts';
import { attemptOf } from '../../views/receipt.ts';
import { storeOf } from '../../workspace/area.ts';
import { type Chunks, streamPatch } from '../../workspace/patch.ts';
import { statsOf } from '../../workspace/stat.ts';
import { changedFile } from '../../workspace/store.ts';
import { answer, type CommonFlags, print } from '../output.ts';

type Flags = CommonFlags & { asApplied?: boolean; stat?: boolean };

export async function diff(n: number | undefined, flags: Flags): Promise<void> {
  const stored = readRun(findProject(process.cwd()), flags.run);
  const { run, baseline, best } = stored.state;
  const attempt = n === undefined ? undefined : attemptOf(stored, n);
  const from = attempt && !flags.asApplied ? attempt.start.snapshot : baseline.snapshot;
  const to = attempt ? (attempt.candidate?.[flags.asApplied ? 'snapshot' : 'raw'] ?? from) : best.snapshot;
  if (attempt?.candidate && !flags.asApplied && !flags.json && !isDiffAsApplied(stored.state, attempt)) {
    const base = attempt.start.attempt > 0 ? ` on top of attempt ${attempt.start.attempt}` : '';
    const rest = `For what apply would deliver: pawl diff ${n} --as-applied --run ${run}`;
    process.stderr.write(`This is all that the maker of attempt ${n} changed${base}. ${rest}\n`);
  }
  const store = storeOf(stored.project, stored.state);
  const stats = flags.stat ? await statsOf(store, from, to) : undefined;
  const files = stats ?? (await store.diff(from, to)).map(changedFile);
  const document = { run, attempt: n ?? best.attempt, files, patch: stats ? undefined : '' };

  if (files.length === 0) {
    if (flags.json) answer(flags, document, []);
    else process.stderr.write(attempt ? `Attempt ${n} left no change.\n` : 'Best is still the baseline.\n');
  } else if (stats) {
    answer(flags, document, [['Changed', totalText(stats), ...statLines(stats)]]);
  } else if (flags.json) {
    // The patch goes between the document's last two quotes. Until it begins, an error can still be the document.
    const whole = printableJson(document);
    const end = whole.lastIndexOf('"');
    const opening = [whole.slice(0, end)];
    await streamPatch(store, from, to, (chunks) => print(escaped(opening, chunks)));
    await print([whole.slice(end)]);
  } else {
    // Piped, it stays a patch that git can apply, byte for byte.
    await streamPatch(store, from, to, (chunks) => print(process.stdout.isTTY ? coloured(chunks) : chunks));
  }
}

/** The first chunk of all takes the `opening` with it. */
async function* escaped(opening: string[], chunks: Chunks): AsyncIterable<string> {
  for await (const text of decoded(chunks)) {
    yield (opening.pop() ?? '') + printableJson(Object(text)).slice(1, -'"\n'.length);
  }
}

/** A line's colour follows from its start, so each is held until it is whole. */
async function* coloured(chunks: Chunks): AsyncIterable<string> {
  let rest = '';
  for await (const text of decoded(chunks)) {
    const end = text.lastIndexOf('\n') + 1;
    if (end > 0) yield colouredPatch(rest + text.slice(0, end), process.stdout);
    rest = end > 0 ? text.slice(end) : rest + text;
  }
}

async function* decoded(chunks: Chunks): AsyncIterable<string> {
  const decoder = new StringDecoder();
  for await (const chunk of chunks) yield decoder.write(chunk);
}
