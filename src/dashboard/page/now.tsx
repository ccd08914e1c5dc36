import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RunPage } from '../data/run.ts';
import { Card, Rows, Trouble } from './parts.tsx';
import { useAction } from './requests.ts';

/** What the run is doing, and the means to steer or stop it. */
export function Now({ view }: { view: RunPage }): VNode | null {
  const { run, now, list, notes, noSteering, status } = view;
  const [text, setText] = useState('');
  const [steering, stopping] = [useAction(), useAction()];
  if (!now && (list || status === 'success' || status === 'no-op')) return null;
  const steer = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (await steering.post(`runs/${run}/steer`, { text })) setText('');
  };
  return (
    <Card title={now?.title ?? 'For the next attempt'} tone={now && 'live'}>
      <Rows rows={[['Workers', ...(now?.workers ?? [])]]} />
      <ol class="activity mono">
        {now?.activity.map(({ at, text }) => (
          <li>
            <time>{new Date(at).toTimeString().slice(0, 8)}</time> {text}
          </li>
        ))}
      </ol>
      <Rows rows={[['The maker is told', ...notes]]} />
      {!list && (
        <form class="bar" onSubmit={steer}>
          <input
            aria-label="What to tell the maker"
            placeholder="Tell the maker something"
            value={text}
            disabled={noSteering !== undefined}
            onInput={(event) => setText(event.currentTarget.value)}
          />
          <button type="submit" disabled={!text.trim() || steering.isBusy}>
            Steer
          </button>
          {now && (
            <button type="button" disabled={stopping.isBusy} onClick={() => stopping.post(`runs/${run}/stop`, {})}>
              {stopping.isBusy ? 'Stopping…' : 'Stop'}
            </button>
          )}
        </form>
      )}
      {noSteering && !list && <p class="dim">Only a human may steer, and where pawl ui was started, {noSteering}.</p>}
      <Trouble error={steering.error ?? stopping.error} />
    </Card>
  );
}
