import type { VNode } from 'preact';
import { count, grouped } from '../../core/words.ts';
import type { DiffView, FileDiff } from '../data/diff.ts';
import { Badge, Card, Fold, Trouble } from './parts.tsx';
import { useData } from './requests.ts';

const UNFOLDED_LINES = 80;
const TONES: Record<string, string> = { '+': 'good', '-': 'bad', '@': 'plain' };

export function Changes({ run, version }: { run: string; version: string }): VNode {
  const { data, error } = useData<DiffView>(`runs/${run}/diff`, version);
  return (
    <Card title="What changed" note={data && `${count(data.files.length, 'file')}, from the baseline to best`}>
      {data && <Diff diff={data} command={`pawl diff --run ${run}`} />}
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
  const files = diff.files.map((file) => {
    const size = file.lines?.length ?? 1;
    const isOpen = isUnfolded || size <= room;
    if (isOpen) room -= size;
    return <File key={file.path} file={file} isOpen={isOpen} isDropped={dropped.includes(file.path)} />;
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
  const { path, notes, added, removed, lines } = file;
  const head = (
    <>
      <code class="grow">{path}</code>
      {[...notes, ...(isDropped ? ['dropped'] : [])].map((note) => (
        <Badge key={note} status={note} />
      ))}
      {added > 0 && <span class="ink good">+{grouped(added)}</span>}
      {removed > 0 && <span class="ink bad">−{grouped(removed)}</span>}
    </>
  );
  return (
    <Fold head={head} isOpen={isOpen && lines?.length !== 0}>
      <pre>
        {lines?.map((line) => (
          <span class={TONES[line.charAt(0)]}>{`${line}\n`}</span>
        ))}
        {!lines?.length && <span>{lines ? 'No line of text changed.' : 'Too long for a page.'}</span>}
      </pre>
    </Fold>
  );
}
