import { expect, test } from 'vitest';
import { cronFault } from '../../src/loop-file/trigger.ts';
import { nextTime } from '../../src/triggers/trigger.ts';

test.each([
  ['0 8 * *', /needs 5 fields.*has 4/],
  ['60 8 * * *', /its minute is 60/],
  ['*/0 * * * *', /its minute is \*\/0/],
  ['0 8 L * *', /its day is L/],
  ['0 8 * * funday', /its weekday is funday/],
  ['0 8 30 feb *', /never comes/],
])('the cron line %s is refused', (line, fault) => expect(cronFault(line)).toMatch(fault));

/** Every time that is due in two days, whichever minute a server starts or a tick ends in. */
function times(cron, timezone, day) {
  const start = Date.parse(day);
  const asked = Array.from({ length: 48 * 6 }, (_, i) => nextTime({ cron, timezone }, start + i * 600_000));
  const due = [...new Set(asked)].filter((time) => time <= start + 48 * 3_600_000);
  return due.map((time) => new Date(time).toISOString().slice(8, 16));
}

test('a change of daylight saving neither doubles nor drops a run', () => {
  expect(times('30 2 * * *', 'Europe/Paris', '2027-03-28')).toEqual(['28T01:00', '29T00:30']);
  expect(times('30 2 * * *', 'Europe/Paris', '2027-10-31')).toEqual(['31T00:30', '01T01:30']);
  expect(times('30 1 * * *', 'America/New_York', '2027-11-07')).toEqual(['07T05:30', '08T06:30']);
  for (const day of ['2027-03-28', '2027-10-31']) expect(times('0 * * * *', 'Europe/Paris', day)).toHaveLength(48);
});
