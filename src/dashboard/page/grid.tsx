import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { clip, count, grouped } from '../../core/words.ts';
import type { GridView } from '../data/grid.ts';
import { Card, Pager, Search, Trouble, toneOf } from './parts.tsx';
import { useKept } from './place.ts';
import { useData } from './requests.ts';

const MARKS = { pass: '✓', fail: '✕', error: '!', skip: '–', todo: '–', absent: '∅', unmeasured: '' };

const SAID = {
  pass: 'passes',
  fail: 'fails',
  error: 'did not load',
  skip: 'skipped',
  todo: 'skipped',
  absent: 'did not report',
  unmeasured: 'not measured',
};

interface Props {
  run: string;
  version: string;
  /** The page of attempts that is in view. */
  attempts: number;
}

interface Asked {
  query: { page: string; find: string };
  turn(page: number): void;
}

/** The grid reads much evidence, so it is kept up to date only while it is in view. Tab reaches its search box before that. */
export function Grid(props: Props): VNode {
  const box = useRef<HTMLDivElement>(null);
  const [isInView, setInView] = useState(false);
  const [query, setQuery] = useKept('tests', { page: '0', find: '' });
  const turn = (page: number): void => setQuery({ ...query, page: String(page) });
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
        <div class="bar">
          <Search label="Find a test" text={query.find} find={(find) => setQuery({ page: '0', find })} />
        </div>
        {lastSeen.current && <Table {...lastSeen.current} query={query} turn={turn} />}
      </Card>
    </div>
  );
}

function Table({ run, version, attempts, query, turn }: Props & Asked): VNode {
  const path = `runs/${run}/grid?attempts=${attempts}&${new URLSearchParams(query)}`;
  const { data, error } = useData<GridView>(path, version);
  if (!data) return <Trouble error={error} />;
  const { columns, tests, total, changed } = data;
  const isMixed = tests.rows.some(({ check }) => check !== tests.rows[0]?.check);
  return (
    <>
      <p class="dim">{`${grouped(changed)} of ${count(total, 'test')} changed`}</p>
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
                <th scope="row">{clip(isMixed ? `${clip(check, 60)}: ${id}` : id, 300)}</th>
                {cells.map((cell, i) => (
                  <td class={cell === 'unmeasured' ? '' : toneOf(cell)} title={SAID[cell]} aria-label={SAID[cell]}>
                    {cell === 'fail' || cell === 'error' ? (
                      <a
                        href={`#/${run}/${columns[i]?.n}?${new URLSearchParams({ check, test: id })}`}
                        aria-label={`Why it ${SAID[cell]}`}
                      >
                        {MARKS[cell]}
                      </a>
                    ) : (
                      MARKS[cell]
                    )}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="legend dim">
        ✓ passes · ✕ fails, and leads to why · ! did not load · – skipped · ∅ did not report · blank: not measured
      </p>
      <Pager of={tests} name="tests" turn={turn} />
      <Trouble error={error} />
    </>
  );
}
