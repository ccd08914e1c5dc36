import type { ListItem } from '../state.ts';
import { clip, some } from '../words.ts';
import type { Item } from './item.ts';

/** The same order, but that each item comes after those that it depends on. */
export function inOrderOfNeeds(items: Item[]): Item[] {
  const byId = new Map(items.map((item) => [item.id, item]));
  const [entered, placed] = [new Set<Item>(), new Set<Item>()];
  // A chain of 10,000 would be too deep for recursion.
  const stack = items.toReversed();
  for (let item = stack.pop(); item; item = stack.pop()) {
    if (entered.has(item)) {
      placed.add(item);
      continue;
    }
    entered.add(item);
    stack.push(item);
    const needed = (item.needs ?? []).flatMap((id) => byId.get(id) ?? []);
    for (const other of needed.reverse()) if (!entered.has(other)) stack.push(other);
  }
  return [...placed];
}

/** For each item that has not started and cannot yet, the dependencies whose work is not joined. */
export function unmetNeeds(items: ListItem[]): Map<string, string[]> {
  const waiting = items.filter(({ run, needs }) => !run && needs?.length);
  const joined = new Set(waiting.length > 0 ? items.flatMap(({ id, join }) => (join ? id : [])) : []);
  const unmet = waiting.map(({ id, needs = [] }) => [id, needs.filter((need) => !joined.has(need))] as const);
  return new Map(unmet.filter(([, needs]) => needs.length > 0));
}

/** Why items are not worked: a dependency that failed, or a circle of them. */
export function whyUnworked(items: ListItem[]): Map<string, string> {
  const unmet = unmetNeeds(items);
  const places = new Map(items.map(({ id }, i) => [id, i]));
  const reasons = new Map<string, string>();
  for (const [id, needs] of unmet) {
    // The items are in the order of their needs, so only a circle makes one wait for a later one.
    const circle = needs.filter((need) => unmet.has(need) && Number(places.get(need)) >= Number(places.get(id)));
    const failed = needs.filter((need) => reasons.has(need) || hasFailed(items[places.get(need) ?? -1]));
    if (circle[0]) reasons.set(id, `it depends on ${clip(circle[0], 80)}, which depends on it in a cycle`);
    else if (failed.length > 0) reasons.set(id, `it depends on ${some(failed)}, whose work is not done`);
  }
  return reasons;
}

function hasFailed(item: ListItem | undefined): boolean {
  return item?.result !== undefined && !item.result.work && item.result.gates.length === 0;
}
