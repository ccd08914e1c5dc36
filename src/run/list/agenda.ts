import type { Contract } from '../../core/contract.ts';
import type { Found, Item } from '../../core/list/item.ts';
import { inOrderOfNeeds } from '../../core/list/needs.ts';
import { LAST_REVIEW } from '../../core/list/plan.ts';
import type { Project } from '../../storage/home.ts';
import { sorted } from './discovery.ts';

/** What this run will work on, in its order. A plan that it can finish ends with a review of the whole. */
export function agendaOf(found: Item[], project: Project, contract: Contract): Found {
  const taken = sorted(inOrderOfNeeds(found), project, contract);
  const items = found.some(({ needs }) => needs?.length)
    ? withinReach(taken.items, found, project, contract)
    : taken.items;
  const left = taken.left + taken.items.length - items.length;
  return { ...taken, left, items: items[0]?.task && left === 0 ? [...items, LAST_REVIEW] : items };
}

/** A dependency that an earlier run has done is met. An item whose dependency is left to another run is left too. */
function withinReach(taken: Item[], found: Item[], project: Project, contract: Contract): Item[] {
  const discover = contract.discover && { ...contract.discover, maxItems: null };
  const { items, held } = sorted(found, project, { ...contract, discover });
  const [known, open] = [idsOf(found), idsOf([...items, ...held])];
  const elsewhere = new Set(open);
  for (const { id } of taken) elsewhere.delete(id);
  return taken.flatMap((item) => {
    const needs = item.needs?.filter((id) => open.has(id) || !known.has(id));
    if (!needs?.some((id) => elsewhere.has(id))) return { ...item, needs };
    elsewhere.add(item.id);
    return [];
  });
}

function idsOf(items: { id: string }[]): Set<string> {
  return new Set(items.map(({ id }) => id));
}
