import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { count, grouped } from '../../core/words.ts';
import type { GridView } from '../data/grid.ts';
import { Card, Pager, Search, Trouble, toneOf } from './parts.tsx';
import { useData } from './requests.ts';

const MARKS = { pass: '✓', fail: '✕', error: '!', skip: '–', todo: '–', absent: '∅', unmeasured: '' };

interface Props {
  run: string;
  version: string;
  /** The page of attempts that is in view. */
  attempts: number;
}

/** The grid reads much evidence, so it is kept up to date only while it is in view. */
export function Grid(props: Props): VNode {
  const box = useRef<HTMLDivElement>(null);
  const [isInView, setInView] = useState(false);
  const lastSeen = useRef<Props>(undefined);
  if (isInView) lastSeen.current = props;
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setInView(entries.at(-1)?.isIntersecting ?? false));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  return (
    <div ref={box}>
      <Card title="Tests" note="against the attempts above; those that changed come first">
        {lastSeen.current && <Table {...lastSeen.current} />}
      </Card>
    </div>
  );
}

function Table({ run, version, attempts }: Props): VNode {
  const [query, setQuery] = useState({ page: '0', find: '' });
  const path = `runs/${run}/grid?attempts=${attempts}&${new URLSearchParams(query)}`;
  const { data, error } = useData<GridView>(path, version);
  if (!data) return <Trouble error={error} />;
  const { columns, tests, changed } = data;
  const isMixed = tests.rows.some(({ check }) => check !== tests.rows[0]?.check);
  return (
    <>
      <div class="bar">
        <Search label="Find a test" find={(find) => setQuery({ page: '0', find })} />
        <span class="dim">{`${grouped(changed)} of ${count(tests.total, 'test')} changed`}</span>
      </div>
      <div class="scroll">
        <table class="grid">
          <thead>
            <tr>
              <th scope="col">Test</th>
              {columns.map(({ n, verdict }) => (
                <th key={n} scope="col">
                  <a href={`#/${run}/${n}`} class={`ink ${toneOf(verdict)}`} title={verdict}>
                    {n || 'base'}
                  </a>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {tests.rows.map(({ check, id, cells }) => (
              <tr>
                <th scope="row">{isMixed ? `${check}: ${id}` : id}</th>
                {cells.map((cell) => (
                  <td class={cell === 'unmeasured' ? '' : toneOf(cell)} title={cell} aria-label={cell}>
                    {MARKS[cell]}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="legend dim">✓ passes · ✕ fails · ! did not load · – skipped · ∅ did not report · blank: not measured</p>
      <Pager of={tests} name="tests" turn={(page) => setQuery({ ...query, page: String(page) })} />
      <Trouble error={error} />
    </>
  );
}
