import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { GateView } from '../data/gate.ts';
import type { RunPage } from '../data/run.ts';
import { Diff } from './diff.tsx';
import { Card, Rows, Trouble } from './parts.tsx';
import { useAction, useData } from './requests.ts';

/** A gate that moves into another's place must not get the click that was meant for that one. */
const SETTLE_MS = 1000;

/** The buttons come after what they decide, and not before that has loaded. */
export function Gate({ gate, view }: { gate: RunPage['gates'][number]; view: RunPage }): VNode {
  const { run, gates, noGates } = view;
  const path = `runs/${run}/gates/${gate.id}`;
  const { data, error } = useData<GateView>(path, '');
  const [why, setWhy] = useState('');
  const { post, isBusy, error: refusal } = useAction();
  const layout = gates.map(({ id }) => id).join();
  const [settled, setSettled] = useState('');
  useEffect(() => {
    if (data) setTimeout(setSettled, SETTLE_MS, layout);
  }, [data, layout]);
  const isAsleep = isBusy || settled !== layout;
  const reject = (event: Event): void => {
    event.preventDefault();
    void post(path, { approved: false, why });
  };
  return (
    <Card title="A gate waits for you" note={gate.id} tone="warn">
      <p>{gate.summary}</p>
      {data && <Rows rows={data.rows} />}
      {data && <Diff diff={data.diff} command={`pawl approve ${gate.id} --run ${run}`} isUnfolded />}
      {data && !data.isWhole && (
        <p class="notice warn">This is too long to show whole, so it cannot be approved here.</p>
      )}
      {noGates && (
        <p class="notice warn">
          This dashboard cannot answer the gate. Only a human may, and {noGates}. Start <code>pawl ui</code> from your
          own terminal.
        </p>
      )}
      {data && !noGates && (
        <form class="bar decide" onSubmit={reject}>
          <button
            type="button"
            class="primary"
            disabled={isAsleep || !data.isWhole}
            onClick={() => post(path, { approved: true })}
          >
            Approve
          </button>
          <input
            aria-label="Why you reject it"
            placeholder="If you reject it, tell the maker why"
            maxLength={1000}
            onInput={(event) => setWhy(event.currentTarget.value)}
          />
          <button type="submit" disabled={isAsleep}>
            Reject
          </button>
        </form>
      )}
      <Trouble error={error ?? refusal} />
    </Card>
  );
}
