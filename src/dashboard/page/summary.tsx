import type { VNode } from 'preact';
import type { RunPage } from '../data/run.ts';
import { Card } from './parts.tsx';

export function Gauges({ view }: { view: RunPage }): VNode {
  return (
    <dl class="gauges">
      {view.gauges.map(({ name, spent, limit, share }) => (
        <div key={name} class="card">
          <dt>{name}</dt>
          <dd>
            <strong>{spent}</strong> <span class="dim">{limit ?? '· no limit'}</span>
            {share !== undefined && <progress class={share < 1 ? 'good' : 'warn'} value={share} aria-label={name} />}
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function Grounds({ view: { grounds, unmet, uncovered, isGoalMet } }: { view: RunPage }): VNode {
  return (
    <div class="pair">
      {grounds.length > 0 && (
        <Card title={isGoalMet ? 'Why believe it' : 'Where it stands'}>
          <ul class="marks">
            {grounds.map(({ holds, text }) => (
              <li key={text} class={holds ? 'good' : 'warn'}>
                {text}
              </li>
            ))}
          </ul>
        </Card>
      )}
      <Notes title="Not done" notes={unmet} mark="warn" />
      <Notes title="Not covered" notes={uncovered} mark="plain" />
    </div>
  );
}

function Notes({ title, notes, mark }: { title: string; notes: string[]; mark: 'warn' | 'plain' }): VNode | null {
  if (notes.length === 0) return null;
  return (
    <Card title={title}>
      <ul class="marks">
        {notes.map((text) => (
          <li class={mark}>{text}</li>
        ))}
      </ul>
    </Card>
  );
}
