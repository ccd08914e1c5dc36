import type { VNode } from 'preact';
import { grouped } from '../../core/words.ts';
import type { LedgerView } from '../data/ledger.ts';
import { Badge, Card, Fold, Pager, Rows, Search, Trouble } from './parts.tsx';
import { useKept } from './place.ts';
import { useData } from './requests.ts';

export function Ledger({ run, version }: { run: string; version: string }): VNode {
  const [query, setQuery] = useKept('claims', { page: '0', find: '', filter: '' });
  const { data, error } = useData<LedgerView>(`runs/${run}/ledger?${new URLSearchParams(query)}`, version);
  if (!data) return <Trouble error={error} />;
  const { health, filters, claims } = data;
  return (
    <Card title="Claims" note="those whose verdict has changed come first">
      <p>Health: {health}.</p>
      <div class="bar">
        <Search label="Find a claim" text={query.find} find={(find) => setQuery({ ...query, page: '0', find })} />
        {filters.map(({ name, count }) => (
          <button
            key={name}
            type="button"
            aria-pressed={query.filter === name}
            onClick={() => setQuery({ ...query, page: '0', filter: query.filter === name ? '' : name })}
          >
            {name} {grouped(count)}
          </button>
        ))}
      </div>
      {claims.total === 0 && <p class="dim">No claim to show.</p>}
      <div class="claims">
        {claims.rows.map((claim) => (
          <Fold key={claim.id} head={<Claim claim={claim} />}>
            <Rows rows={claim.evidence} />
          </Fold>
        ))}
      </div>
      <Pager of={claims} name="claims" turn={(page) => setQuery({ ...query, page: String(page) })} />
      <Trouble error={error} />
    </Card>
  );
}

function Claim({ claim }: { claim: LedgerView['claims']['rows'][number] }): VNode {
  const { verdict, text, where, was, weak, kept } = claim;
  return (
    <>
      <Badge status={verdict} />
      <span class="grow">{text}</span>
      {was && <Badge status="flipped" label={`flipped from ${was}`} />}
      {weak && <Badge status="weak" />}
      {kept !== null && <Badge status={kept ? 'kept' : 'binned'} />}
      <code class="dim">{where}</code>
    </>
  );
}
