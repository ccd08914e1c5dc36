import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RunPage } from '../data/run.ts';
import { Line } from './line.tsx';
import { Card, Rows, Trouble } from './parts.tsx';
import { focusOn } from './place.ts';
import { useAction } from './requests.ts';

/** What the run is doing, and the means to stop it. */
export function Now({ view: { run, now, list } }: { view: RunPage }): VNode | null {
  const { post, isBusy, error } = useAction();
  if (!now) return null;
  const stop = async (): Promise<void> => {
    if (await post(`runs/${run}/stop`, {})) focusOn('status');
  };
  return (
    <Card title={now.title} tone="live">
      <Rows rows={now.rows} />
      <ol class="activity mono">
        {now.activity.map(({ at, text }) => (
          <li>
            <time>{new Date(at).toTimeString().slice(0, 8)}</time> {text}
          </li>
        ))}
      </ol>
      {!list && (
        <div class="bar">
          <button type="button" disabled={isBusy} onClick={stop}>
            {isBusy ? 'Stopping…' : 'Stop'}
          </button>
          <span class="dim">Nothing is lost, and you can go on later.</span>
        </div>
      )}
      <Trouble error={error} />
    </Card>
  );
}

/** What the user has told the maker, and the means to tell it more. */
export function Steering({ view: { run, list, notes, noSteering, isOver } }: { view: RunPage }): VNode | null {
  const [text, setText] = useState('');
  const { post, isBusy, error } = useAction();
  const isOpen = !list && !isOver;
  if (!isOpen && notes.length === 0) return null;
  const steer = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (await post(`runs/${run}/steer`, { text })) setText('');
  };
  return (
    <Card title="Your notes to the maker" note={isOpen ? 'it reads them when its next attempt starts' : undefined}>
      <ul class="lines notes">
        {notes.map(({ text, fate }) => (
          <Line status={fate} title={text} lines={[]} />
        ))}
      </ul>
      {isOpen && (
        <form class="bar" onSubmit={steer}>
          <input
            aria-label="What to tell the maker"
            placeholder="Tell the maker something"
            value={text}
            disabled={noSteering !== undefined}
            onInput={(event) => setText(event.currentTarget.value)}
          />
          <button type="submit" disabled={!text.trim() || isBusy}>
            Steer
          </button>
        </form>
      )}
      {noSteering && isOpen && <p class="dim">Only a human may steer, and where pawl ui was started, {noSteering}.</p>}
      <Trouble error={error} />
    </Card>
  );
}
