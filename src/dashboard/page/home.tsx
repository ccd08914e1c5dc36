import type { VNode } from 'preact';
import { count } from '../../core/words.ts';
import type { HomeView } from '../data/home.ts';
import type { Listed } from '../data/listed.ts';
import type { ListedLoop } from '../data/loops.ts';
import { Line } from './line.tsx';
import { Card, Fold, Pager, Search, Trouble, useTitle, when } from './parts.tsx';
import { useKept } from './place.ts';
import { useData } from './requests.ts';

const SHOWN_NEEDS = 8;

export function Home(): VNode {
  const [query, setQuery] = useKept('runs', { page: '0', find: '' });
  const { data, error } = useData<HomeView>(`runs?${new URLSearchParams(query)}`, 'live');
  useTitle(data && `${data.needs.length > 0 ? `(${data.needs.length}) ` : ''}${data.project} · Pawl`);
  if (!data) return <Trouble error={error} />;
  const { project, needs, hasRuns, runs, loops } = data;
  return (
    <>
      <Trouble error={error} />
      <div class="lead">
        <h1>{project}</h1>
        {needs.length === 0 && <p class="dim">Nothing waits for you.</p>}
      </div>
      {needs.length > 0 && (
        <Card title="Needs you" tone="warn">
          <Lines rows={needs.slice(0, SHOWN_NEEDS)} />
          {needs.length > SHOWN_NEEDS && (
            <Fold head={`${needs.length - SHOWN_NEEDS} more`}>
              <Lines rows={needs.slice(SHOWN_NEEDS)} />
            </Fold>
          )}
        </Card>
      )}
      {loops.length > 0 && (
        <Card title="Scheduled loops">
          <ul class="lines">
            {loops.map((loop) => (
              <Loop key={loop.loop} {...loop} />
            ))}
          </ul>
        </Card>
      )}
      <Card title="Runs" note={query.find ? `${count(runs.total, 'run')} found` : undefined}>
        {hasRuns ? (
          <div class="bar">
            <Search label="Find a run" text={query.find} find={(find) => setQuery({ page: '0', find })} />
          </div>
        ) : (
          <p>
            There is no run yet. Start one, and it shows here: <code>pawl run "Make the tests pass"</code>
          </p>
        )}
        <Lines rows={runs.rows} />
        <Pager of={runs} name="runs" turn={(page) => setQuery({ ...query, page: String(page) })} />
      </Card>
    </>
  );
}

function Lines({ rows }: { rows: Listed[] }): VNode {
  return (
    <ul class="lines">
      {rows.map(({ run, status, label, title, text, found, place, loop, at }) => (
        <Line
          key={`${run} ${title}`}
          {...{ status, label, title }}
          to={run}
          tag={place}
          lines={[text, found, at === undefined ? undefined : [when(at), loop, run].filter(Boolean).join(' · ')]}
        />
      ))}
    </ul>
  );
}

/** A run that has mended a copy has not yet mended the project. */
function Loop({ loop, working, last, due, latest }: ListedLoop): VNode {
  const isQuiet = last?.result === 'quiet';
  const result = isQuiet ? 'all is well' : (last?.result ?? 'not run yet');
  const isOwed = latest?.place === 'not applied' && last?.result === 'success';
  return (
    <Line
      status={working ? 'running' : isOwed ? 'not applied' : result}
      title={loop}
      to={last?.run ?? latest?.run}
      tag={isOwed || isQuiet ? undefined : latest?.place}
      lines={[
        last ? `${when(last.at)}: ${last.reason}` : undefined,
        latest?.at
          ? `Its last run, of ${when(latest.at)}: ${latest.status}. ${latest.found ?? latest.text}`
          : undefined,
      ]}
      aside={due ? `due ${when(due)}` : ''}
    />
  );
}
