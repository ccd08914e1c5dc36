import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { clip } from '../../core/words.ts';
import { termsIn } from '../../views/terms.ts';
import type { RunPage } from '../data/run.ts';
import { Chart } from './chart.tsx';
import { Changes } from './diff.tsx';
import { Gate } from './gate.tsx';
import { Grid } from './grid.tsx';
import { Ledger } from './ledger.tsx';
import { Line } from './line.tsx';
import { Next } from './next.tsx';
import { Now, Steering } from './now.tsx';
import { Badge, Card, Fold, Pager, Rows, Trouble, useTitle, when } from './parts.tsx';
import { useKept } from './place.ts';
import { useData } from './requests.ts';
import { Gauges, Grounds } from './summary.tsx';

export function Run({ run }: { run: string }): VNode {
  const [page, setPage] = useKept('work', 0);
  const { data: view, error } = useData<RunPage>(`runs/${run}?page=${page}`, 'live');
  useTitle(view && `${view.status}: ${clip(view.goal, 60)} · Pawl`);
  if (!view) return <Trouble error={error} />;
  const { goal, status, reason, hint, has, version, gates, list, preview, items, place, started } = view;
  const title = clip(goal.trim().split('\n')[0] ?? '', 200);
  const waiting = list ? [] : gates;
  // A gate tells of itself, just below.
  const told = waiting.some(({ isReason }) => isReason)
    ? `${view.isGoalMet ? 'The goal is met. ' : ''}It waits for your answer below.`
    : reason;
  return (
    <>
      <Trouble error={error} />
      <div class="lead">
        <h1>{title}</h1>
        <p id="status" role="status" tabIndex={-1}>
          <Badge status={status} /> {place && <Badge status={place} />} {told} {hint}
        </p>
        {!list && <p class="dim">Started {when(started)}</p>}
      </div>
      {waiting.map((gate) => (
        // A loop has one gate on its work, whose id moves with best. What is being typed there stays.
        <Gate key={!items && gate.id.startsWith('w-') ? 'work' : gate.id} gate={gate} view={view} />
      ))}
      {list && gates.length > 0 && (
        <a class="notice warn" href={`#/${list}`}>
          Answer this item's gate on its list's page →
        </a>
      )}
      <Now view={view} />
      <Next view={view} />
      <Gauges view={view} />
      {items && <Work view={view} turn={setPage} />}
      {has.chart && <Chart run={run} version={version} />}
      {has.ledger && <Ledger run={run} version={version} />}
      {has.diff && <Changes run={run} version={version} />}
      <Grounds view={view} />
      <Steering view={view} />
      {!items && <Work view={view} turn={setPage} />}
      {has.grid && <Grid run={run} version={version} attempts={view.attempts.page} />}
      <Card title="What was agreed">
        {title !== goal.trim() && (
          <Fold head="The whole goal">
            <pre>{goal}</pre>
          </Fold>
        )}
        {preview.length > 0 ? (
          <Fold head="The preview, as it was shown at the start">
            <Rows rows={preview} />
          </Fold>
        ) : (
          <p class="dim">{list ? 'The preview is with the list.' : 'No preview was shown for this run.'}</p>
        )}
      </Card>
      <Fold head="What the words on this page mean">
        <Terms />
      </Fold>
    </>
  );
}

/** Of the words that the page has when this is unfolded. */
function Terms(): VNode {
  // biome-ignore lint/performance/useDomNodeTextContent: textContent runs the words of two elements together
  const [terms] = useState(() => termsIn(document.querySelector('main')?.innerText ?? ''));
  return <Rows rows={terms} />;
}

/** A list's items, or else the attempts. */
function Work({ view: { run, items, attempts, has }, turn }: { view: RunPage; turn(page: number): void }): VNode {
  if (items) {
    return (
      <Card title="Items">
        <ul class="lines">
          {items.rows.map(({ id, status, title, reason, run: own }) => (
            <Line key={id} status={status} title={title} to={own} lines={[reason]} />
          ))}
        </ul>
        <Pager of={items} name="items" turn={turn} />
      </Card>
    );
  }
  const isLast = (attempts.page + 1) * attempts.size >= attempts.total;
  return (
    <Card title="Attempts" note="newest first">
      <ul class="lines">
        {attempts.rows.map(({ n, verdict, hypothesis, lines, isBest }) => (
          <Line
            key={n}
            status={verdict}
            title={`Attempt ${n}${hypothesis ? `: ${hypothesis}` : ''}`}
            to={`${run}/${n}`}
            lines={lines}
            aside={isBest ? '★ best' : ''}
          />
        ))}
        {isLast && !has.ledger && <Line status="baseline" title="Before any attempt" to={`${run}/0`} lines={[]} />}
      </ul>
      <Pager of={attempts} name="attempts" turn={turn} />
    </Card>
  );
}
