import type { VNode } from 'preact';
import { count, grouped } from '../../core/words.ts';
import { numbered } from '../../views/patch.ts';
import type { DiffView, FileDiff } from '../data/diff.ts';
import { Badge, Card, Fold, Trouble } from './parts.tsx';
import { useData } from './requests.ts';

const UNFOLDED_LINES = 80;
const UNTESTED_LINES = 400;
const TONES: Record<string, string> = { '+': 'good', '-': 'bad', '@': 'plain' };

export function Changes({ run, version }: { run: string; version: string }): VNode {
  const { data, error } = useData<DiffView & { note?: string }>(`runs/${run}/diff`, version);
  return (
    <Card title="What changed" note={data && `${count(data.files.length, 'file')}, from the baseline to best`}>
      {data && <Diff diff={data} command={`pawl diff --run ${run}`} />}
      {data?.note && <p class="dim">{data.note}</p>}
      <Trouble error={error} />
    </Card>
  );
}

interface Props {
  diff: DiffView;
  /** What shows all of it in a terminal. */
  command: string;
  dropped?: string[];
  isUnfolded?: boolean;
}

export function Diff({ diff, command, dropped = [], isUnfolded }: Props): VNode {
  const isCut = diff.hasMore || diff.files.some(({ lines }) => !lines);
  let room = UNFOLDED_LINES;
  // A gate over several items may have one file twice.
  const files = diff.files.map((file, i) => {
    const size = file.lines?.length ?? 1;
    const isOpen = isUnfolded || size <= room || (file.untested !== undefined && size <= UNTESTED_LINES);
    if (isOpen) room -= size;
    return <File key={`${i} ${file.path}`} file={file} isOpen={isOpen} isDropped={dropped.includes(file.path)} />;
  });
  return (
    <div class="diff">
      {files}
      {isCut && (
        <p class="dim">
          There is more than fits a page. For all of it: <code>{command}</code>
        </p>
      )}
    </div>
  );
}

function File({ file, isOpen, isDropped }: { file: FileDiff; isOpen: boolean; isDropped: boolean }): VNode {
  const { path, notes, added, removed, lines, untested } = file;
  const head = (
    <>
      <code class="grow">{path}</code>
      {[...notes, ...(isDropped ? ['dropped'] : []), ...(untested ? ['untested'] : [])].map((note) => (
        <Badge key={note} status={note} />
      ))}
      {added > 0 && <span class="ink good">+{grouped(added)}</span>}
      {removed > 0 && <span class="ink bad">−{grouped(removed)}</span>}
    </>
  );
  return (
    <Fold head={head} isOpen={isOpen && lines?.length !== 0}>
      <pre>
        {rowsOf(file)}
        {!lines?.length && <span>{lines ? 'No line of text changed.' : 'Too long for a page.'}</span>}
      </pre>
    </Fold>
  );
}

function rowsOf({ lines = [], untested = [] }: FileDiff): VNode[] {
  return numbered(lines, untested).flatMap(({ text, at, isUntested, caution }) => [
    ...(caution ? [<span class="caution untested">{`${caution}\n`}</span>] : []),
    <span class={`${TONES[text.charAt(0)] ?? ''} ${isUntested ? 'untested' : ''}`} data-line={at}>{`${text}\n`}</span>,
  ]);
}
