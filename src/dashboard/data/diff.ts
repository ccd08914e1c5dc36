import type { Snapshot } from '../../core/events.ts';
import { groupBy } from '../../core/groups.ts';
import type { Stretch } from '../../core/stretches.ts';
import type { StoredRun } from '../../storage/runs.ts';
import { pathInPatch } from '../../views/patch.ts';
import { storeOf } from '../../workspace/area.ts';

const READ_BYTES = 32 * 1024 ** 2;
const MAX_FILES = 300;
const SHOWN = { lines: 10_000, characters: 1_000_000 };

export interface DiffView {
  files: FileDiff[];
  /** Beyond `files` there are more. */
  hasMore: boolean;
}

export interface FileDiff {
  path: string;
  added: number;
  removed: number;
  /** What git says of the file itself: that it is new, renamed or binary, or has another mode. */
  notes: string[];
  /** Absent where there is no room for them. */
  lines?: string[];
  /** Its changes that no test notices. */
  untested?: Stretch[];
}

/** `untested` must be of the files that the diff leads to. */
export function withUntested(diff: DiffView, untested?: Stretch[] | null): DiffView {
  const byPath = groupBy(untested ?? [], ({ path }) => path);
  return { ...diff, files: diff.files.map((file) => ({ ...file, untested: byPath.get(file.path) })) };
}

export async function patchBetween({ project, state }: StoredRun, from: Snapshot, to: Snapshot): Promise<DiffView> {
  const patch = await storeOf(project, state).patch(from, to, READ_BYTES);
  const { files, hasMore } = diffView(patch.toString());
  return { files, hasMore: hasMore || patch.length >= READ_BYTES };
}

/** A file's lines are given whole or not at all. */
export function diffView(patch: string): DiffView {
  // Only a line feed ends a line of a patch: to a regular expression's ^, a carriage return in a file would too.
  const parts = `\n${patch.replace(/\n$/, '')}`.split('\ndiff --git ').slice(1);
  const room = { ...SHOWN };
  const files = parts.slice(0, MAX_FILES).map((part): FileDiff => {
    const file = fileOf(part);
    if (file.lines.length > room.lines || part.length > room.characters) return { ...file, lines: undefined };
    room.lines -= file.lines.length;
    room.characters -= part.length;
    return file;
  });
  return { files, hasMore: parts.length > MAX_FILES };
}

function fileOf(part: string): FileDiff & { lines: string[] } {
  const [names = '', ...rest] = part.split('\n');
  const start = rest.findIndex((line) => line.startsWith('@@'));
  const head = start < 0 ? rest : rest.slice(0, start);
  const lines = rest.slice(head.length).map((line) => line.replace(/\r$/, '␍'));
  const notes = head
    .filter((line) => !/^(index|---|\+\+\+|similarity|rename to) /.test(line))
    .map((line) => line.replace(/^Binary files .*/s, 'binary').replace(/ file mode 100644$/, ''));
  return {
    path: pathInPatch(names, head),
    added: lines.filter((line) => line.startsWith('+')).length,
    removed: lines.filter((line) => line.startsWith('-')).length,
    notes,
    lines,
  };
}
