import type { VNode } from 'preact';
import { count } from '../../core/words.ts';
import type { Cause } from '../../views/causes.ts';
import { MEANINGS } from '../../views/terms.ts';
import type { AttemptView } from '../data/attempt.ts';
import type { RunPage } from '../data/run.ts';
import { Diff } from './diff.tsx';
import { Line } from './line.tsx';
import { Badge, Card, Fold, Pager, Rows, Trouble, useTitle } from './parts.tsx';
import { useKept } from './place.ts';
import { useData } from './requests.ts';

interface Place {
  n: number;
  /** It may name a test. */
  query: string;
}

export function Attempt({ run, ...place }: Place & { run: string }): VNode {
  const { data: view, error } = useData<RunPage>(`runs/${run}`, 'live');
  useTitle(`Attempt ${place.n} · Pawl`);
  return (
    <>
      <Trouble error={error} />
      {view && <Receipt view={view} {...place} />}
    </>
  );
}

function Receipt({ view: { run, version, running }, n, query }: Place & { view: RunPage }): VNode {
  const [page, setPage] = useKept('causes', 0);
  const { data, error } = useData<AttemptView>(`runs/${run}/attempts/${n}?page=${page}&${query}`, version);
  if (!data) return <Trouble error={error} />;
  const { verdict, summary, undone, picked, causes, output, said, advice, review } = data;
  const { dropped, diff, start, earlier, later, measured, raw } = data;
  const status = undone ? 'rejected' : (verdict ?? (running ? 'being checked' : 'no verdict yet'));
  const meaning = verdict && !undone && MEANINGS[verdict];
  return (
    <>
      <div class="lead">
        <div class="legend">
          <h1 class="grow">{n === 0 ? 'The baseline' : `Attempt ${n}`}</h1>
          {earlier !== undefined && <a href={`#/${run}/${earlier}`}>← Earlier</a>}
          {later !== undefined && <a href={`#/${run}/${later}`}>Later →</a>}
        </div>
        {n > 0 && (
          <p>
            <Badge status={status} />{' '}
            {undone ? `You rejected it at a gate: ${undone.why ?? 'no reason was given'}` : verdict && summary}
          </p>
        )}
        {meaning && <p class="dim">It was {meaning}.</p>}
        {undone && verdict && <p class="dim">{`Before that it was ${verdict}: ${summary}`}</p>}
      </div>
      {picked && (
        <Card title="The test that you picked">
          <Failure cause={picked} />
        </Card>
      )}
      {(causes.total > 0 || output.some((row) => row.length > 1)) && (
        <Card title="Why it was refused">
          {causes.rows.map((cause) => (
            <Failure cause={cause} />
          ))}
          <Pager of={causes} name="causes" turn={setPage} />
          <Rows rows={output} />
        </Card>
      )}
      {review && !review.passed && <Review review={review} />}
      {advice.length > 0 && (
        <Card title="The council's advice" note="given before this attempt">
          <ul class="lines">
            {advice.map(({ seat, text, empty, votes }) => (
              <Line
                status={text ? 'advice' : 'no answer'}
                title={`Member ${seat}`}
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
        <Card title="What it changed" note={`against ${start ? `attempt ${start}` : 'the baseline'}`}>
          <Rows rows={[['Dropped', ...dropped.map(({ path, why }) => `${path}: ${why}`)]]} />
          <Diff diff={diff} command={`pawl diff ${n} --run ${run}`} dropped={dropped.map(({ path }) => path)} />
        </Card>
      )}
      {review?.passed && <Review review={review} />}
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

function Failure({ cause: { check, test, what, message } }: { cause: Cause }): VNode {
  return (
    <div class="failure">
      <p>
        <strong>{test ?? check}</strong> <span class="dim">{what}</span>
      </p>
      {message && <pre>{message}</pre>}
    </div>
  );
}

function Review({ review: { by, passed, findings } }: { review: NonNullable<AttemptView['review']> }): VNode {
  return (
    <Card title={`${by} ${passed ? 'passed' : 'vetoed'} it`}>
      <ul class="lines">
        {findings.map(({ text, blocking }) => (
          <Line status={blocking ? 'blocking' : 'advice'} title={text} lines={[]} />
        ))}
      </ul>
    </Card>
  );
}
