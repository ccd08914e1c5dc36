/** The fields that format 2 names otherwise. */
const RENAMED = new Map([
  ['standing', 'scores'],
  ['holding', 'holdoutResult'],
  ['doubt', 'unconfirmedReason'],
  ['bare', 'withoutNewTests'],
  ['seat', 'agentId'],
]);

/** The parts of an event that hold such fields. The rest may have keys that a user or an agent chose. */
const PARTS = ['trial', 'confirmation', 'holding', 'candidate'];

/** An event of format 1 as one of today's. A run that was resumed has both kinds, and today's stay as they are. */
export function fromFormat1<E extends object>(event: E): E {
  const fields = Object.entries(event).map(([key, value]) => [
    RENAMED.get(key) ?? key,
    PARTS.includes(key) && value ? fromFormat1(value) : value,
  ]);
  return Object.fromEntries(fields);
}
