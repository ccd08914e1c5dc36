import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { HomeView } from '../data/home.ts';
import { Line } from './line.tsx';
import { Card, Pager, Trouble, useTitle, when } from './parts.tsx';
import { useData } from './requests.ts';

export function Home(): VNode {
  const [page, setPage] = useState(0);
  const { data, error } = useData<HomeView>(`runs?page=${page}`, 'live');
  useTitle(data && `${data.needs.length > 0 ? `(${data.needs.length}) ` : ''}${data.project} · Pawl`);
  if (!data) return <Trouble error={error} />;
  const { project, needs, runs, loops } = data;
  return (
    <>
      <Trouble error={error} />
      <div class="lead">
        <h1>{project}</h1>
        {needs.length === 0 && <p class="dim">Nothing waits for you.</p>}
      </div>
      {needs.length > 0 && (
        <Card title="Needs you" tone="warn">
          <ul class="lines">
            {needs.map(({ run, status, label, title, text }) => (
              <Line key={run ?? title} status={status} label={label} title={title} to={run} lines={[text]} />
            ))}
          </ul>
        </Card>
      )}
      {loops.length > 0 && (
        <Card title="Scheduled loops">
          <ul class="lines">
            {loops.map(({ loop, working, last, due }) => (
              <Line
                key={loop}
                status={working ? 'running' : (last?.result ?? 'no tick yet')}
                title={loop}
                to={last?.run}
                lines={last ? [`${when(last.at)}: ${last.reason}`] : []}
                aside={due ? `due ${when(due)}` : ''}
              />
            ))}
          </ul>
        </Card>
      )}
      <Card title="Runs">
        {runs.total === 0 && (
          <p>
            There is no run yet. Start one, and it shows here: <code>pawl run "Make the tests pass"</code>
          </p>
        )}
        <ul class="lines">
          {runs.rows.map(({ run, status, title, text, at }) => (
            <Line key={run} status={status} title={title} to={run} lines={[text]} aside={at ? when(at) : ''} />
          ))}
        </ul>
        <Pager of={runs} name="runs" turn={setPage} />
      </Card>
    </>
  );
}
