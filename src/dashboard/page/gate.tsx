import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { GateView } from '../data/gate.ts';
import type { RunPage } from '../data/run.ts';
import { Diff } from './diff.tsx';
import { Card, Rows, Trouble, useSettled } from './parts.tsx';
import { focusOn } from './place.ts';
import { useAction, useData } from './requests.ts';

/** The buttons come after what they decide, and sleep until that has loaded. */
export function Gate({ gate, view }: { gate: RunPage['gates'][number]; view: RunPage }): VNode {
  const { run, gates, noGates } = view;
  const path = `runs/${run}/gates/${gate.id}`;
  const { data: loaded, error } = useData<GateView>(path, gate.summary);
  const data = loaded?.id === gate.id ? loaded : undefined;
  const [first] = useState(gate.id);
  const [why, setWhy] = useState('');
  const { post, isBusy, error: refusal } = useAction();
  const isSettled = useSettled(JSON.stringify([gates.map(({ id }) => id), gate.summary, data?.id]));
  const isAsleep = isBusy || !data || !isSettled;
  const answer = async (approved: boolean): Promise<void> => {
    if (!(await post(path, approved ? { approved } : { approved, why }))) return;
    setWhy('');
    focusOn('status');
  };
  const reject = (event: Event): void => {
    event.preventDefault();
    void answer(false);
  };
  return (
    <Card title="This needs your yes" note={`gate ${gate.id}`} tone="warn">
      <p>{gate.summary}</p>
      {first !== gate.id && <p class="notice warn">The run has moved on, and this now decides its newer work.</p>}
      {loaded && <Rows rows={loaded.rows} />}
      {loaded && <Diff diff={loaded.diff} command={`pawl approve ${gate.id} --run ${run}`} isUnfolded />}
      {data && !data.isWhole && (
        <p class="notice warn">This is too long to show whole, so it cannot be approved here.</p>
      )}
      {noGates ? (
        <p class="notice warn">
          This dashboard cannot answer the gate. Only a human may, and {noGates}. Start <code>pawl ui</code> from your
          own terminal.
        </p>
      ) : (
        <form class="bar decide" onSubmit={reject}>
          <button type="button" class="primary" disabled={isAsleep || !data?.isWhole} onClick={() => answer(true)}>
            Approve
          </button>
          <input
            aria-label="Why you reject it"
            placeholder="If you reject it, tell the maker why"
            maxLength={1000}
            value={why}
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
