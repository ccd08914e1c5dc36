import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RunPage } from '../data/run.ts';
import { Card, Rows } from './parts.tsx';

export function Gauges({ view }: { view: RunPage }): VNode {
  return (
    <dl class="gauges">
      {view.gauges.map(({ name, spent, limit, share }) => (
        <div key={name} class="card">
          <dt>{limit ? name : `${name} · no limit`}</dt>
          <dd>
            <strong>{spent}</strong> <span class="dim">{limit}</span>
            {share !== undefined && <progress class={share < 1 ? 'good' : 'warn'} value={share} aria-label={name} />}
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function Grounds({ view: { grounds, uncovered, basis, risk, status } }: { view: RunPage }): VNode {
  return (
    <Card title="Why believe it" note={`${status === 'success' ? `${basis} · ` : ''}risk ${risk}`}>
      <ul class="marks">
        {grounds.map(({ holds, text }) => (
          <li key={text} class={holds ? 'good' : 'warn'}>
            {text}
          </li>
        ))}
      </ul>
      {uncovered.length > 0 && <h3>Not covered</h3>}
      <ul class="marks dim">
        {uncovered.map((text) => (
          <li class="plain">{text}</li>
        ))}
      </ul>
    </Card>
  );
}

export function Next({ view: { next, delivery } }: { view: RunPage }): VNode {
  const [copied, setCopied] = useState('');
  const copy = (command: string): Promise<void> =>
    navigator.clipboard.writeText(command).then(() => setCopied(command));
  return (
    <Card title="Next">
      {next.length === 0 && <p class="dim">There is nothing left to do.</p>}
      {next.map((command) => (
        <div key={command} class="command">
          <code>{command}</code>
          <button type="button" aria-label={`Copy ${command}`} onClick={() => copy(command)}>
            {copied === command ? 'Copied' : 'Copy'}
          </button>
        </div>
      ))}
      <Rows rows={delivery} />
    </Card>
  );
}
