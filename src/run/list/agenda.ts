import type { Contract } from '../../core/contract.ts';
import type { Found, Item } from '../../core/list/item.ts';
import { inOrderOfNeeds } from '../../core/list/needs.ts';
import { LAST_REVIEW } from '../../core/list/plan.ts';
import type { Project } from '../../storage/home.ts';
import { sorted } from './discovery.ts';
import { needsIn } from './readers/needs.ts';

/** What this run will work on, in its order. A plan that it can finish ends with a review of the whole. */
export function agendaOf(found: Item[], project: Project, contract: Contract): Found {
  const taken = sorted(inOrderOfNeeds(withAbsent(found)), project, contract);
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
  const open = idsOf([...items, ...held]);
  const elsewhere = new Set(open);
  for (const { id } of taken) elsewhere.delete(id);
  return taken.flatMap((item) => {
    const needs = item.needs?.filter((id) => open.has(id));
    if (!needs?.some((id) => elsewhere.has(id))) return { ...item, needs };
    elsewhere.add(item.id);
    return [];
  });
}

/** A command prints only what is open, so a dependency that it lacks may be done, or may be misspelt. */
function withAbsent(found: Item[]): Item[] {
  const known = idsOf(found);
  return found.map((item) => {
    const absent = item.task ? [] : needsIn(Object(JSON.parse(item.json))).filter((id) => !known.has(id));
    return absent.length > 0 ? { ...item, absent } : item;
  });
}

function idsOf(items: { id: string }[]): Set<string> {
  return new Set(items.map(({ id }) => id));
}
