import type { VNode } from 'preact';
import { count } from '../../core/words.ts';
import type { AttemptView } from '../data/attempt.ts';
import type { RunPage } from '../data/run.ts';
import { Diff } from './diff.tsx';
import { Line } from './line.tsx';
import { Badge, Card, Fold, Rows, Trouble, useTitle } from './parts.tsx';
import { useData } from './requests.ts';

export function Attempt({ run, n }: { run: string; n: number }): VNode {
  const { data: view, error } = useData<RunPage>(`runs/${run}`, 'live');
  useTitle(`Attempt ${n} · Pawl`);
  return (
    <>
      <Trouble error={error} />
      {view && <Receipt view={view} n={n} />}
    </>
  );
}

function Receipt({ view: { run, version, attempts }, n }: { view: RunPage; n: number }): VNode {
  const { data, error } = useData<AttemptView>(`runs/${run}/attempts/${n}`, version);
  if (!data) return <Trouble error={error} />;
  const { verdict, summary, said, advice, review, dropped, diff, measured, raw } = data;
  return (
    <>
      <div class="lead">
        <div class="legend">
          <h1 class="grow">{n === 0 ? 'The baseline' : `Attempt ${n}`}</h1>
          {n > 0 && <a href={`#/${run}/${n - 1}`}>← Earlier</a>}
          {n < attempts.total && <a href={`#/${run}/${n + 1}`}>Later →</a>}
        </div>
        {n > 0 && (
          <p>
            <Badge status={verdict ?? 'being checked'} /> {summary}
          </p>
        )}
      </div>
      {advice.length > 0 && (
        <Card title="The council's advice" note="given before this attempt">
          <ul class="lines">
            {advice.map(({ seat, text, empty, votes }) => (
              <Line
                status={text ? 'advice' : 'no answer'}
                title={`Seat ${seat}`}
                lines={[text ?? empty ?? '']}
                aside={votes === undefined ? '' : count(votes, 'vote')}
              />
            ))}
          </ul>
        </Card>
      )}
      {n > 0 && (
        <Card title="What the maker said" note="none of it decides the verdict">
          <Rows rows={said} />
        </Card>
      )}
      {diff && diff.files.length > 0 && (
        <Card title="What it changed">
          <Rows rows={[['Dropped', ...dropped.map(({ path, why }) => `${path}: ${why}`)]]} />
          <Diff diff={diff} command={`pawl diff ${n} --run ${run}`} dropped={dropped.map(({ path }) => path)} />
        </Card>
      )}
      {review && (
        <Card title={`${review.by} ${review.passed ? 'passed' : 'vetoed'} it`}>
          <ul class="lines">
            {review.findings.map(({ text, blocking }) => (
              <Line status={blocking ? 'blocking' : 'advice'} title={text} lines={[]} />
            ))}
          </ul>
        </Card>
      )}
      <Card title="Evidence">
        <Rows rows={measured} />
        <div>
          {raw.map(({ name, text }) => (
            <Fold key={name} head={name}>
              <pre>{text}</pre>
            </Fold>
          ))}
        </div>
      </Card>
    </>
  );
}
