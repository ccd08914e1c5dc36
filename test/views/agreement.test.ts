// Plays the simulation's histories, applies work now and then, and reads every view after each event that matters.
import assert from 'node:assert/strict';
import { expect, test } from 'vitest';
import { foldDelivery } from '../../src/core/delivery.ts';
import { initial } from '../../src/core/state.ts';
import { runPage } from '../../src/dashboard/data/run.ts';
import { plain } from '../../src/text/rows.ts';
import { viewOf } from '../../src/views/model.ts';
import { summaryRows } from '../../src/views/outcome.ts';
import { sectionsOf } from '../../src/views/report/sections.ts';
import { jsonOf } from '../../src/views/run.ts';
import { statePage } from '../../src/views/state-page.ts';
import { audit } from '../simulation/audit.ts';
import { dice, play } from '../simulation/history.ts';
import { list } from '../simulation/list.ts';
import { loop } from '../simulation/loop.ts';

const HISTORIES = Number(process.env.PAWL_TEST_HISTORIES ?? 60);
const NEWS = ['judged', 'probed', 'closed', 'joined', 'answered', 'waiting', 'resumed', 'ended'];
/** What a view needs of a contract, and no machine does. */
const TOLD = { goal: 'Mend it', mode: 'unattended', checks: [], holdouts: [], makers: [], council: [] };

/** What each view shows, read back as a person would. */
function readViews(view, state) {
  const rows = Object.fromEntries(summaryRows(view).map(([label, ...lines]) => [label, lines.map(plain)]));
  const report = Object.fromEntries(sectionsOf(view, [], [], view.next, []).map(({ title, lines }) => [title, lines]));
  const file = statePage('loop', view).replaceAll('\\', '');
  return {
    rows,
    report,
    file,
    json: jsonOf(view),
    page: runPage(view, { folder: '/nowhere', state }, {}, () => state),
  };
}

function agree({ rows, report, file, json, page }, message) {
  const same = (...told) => assert.equal(new Set(told.map(String)).size, 1, `${message}: ${told.join(' | ')}`);
  const heads = (lines = []) => lines.map((line) => line.split(':')[0]);
  const under = (title) => file.match(`## ${title}\n\n((- .*\n?)*)`)[1].match(/(?<=^- ).*/gm) ?? [];
  const number = (text) => text.match(/\d+/)[0];

  same(json.outcome ?? page.status, page.status, heads(rows.Outcome)[0], heads(report.Outcome)[0]);
  same(page.status, file.match(/UTC\n- ([^:]+)/)[1]);
  same(json.spend.attempts, page.gauges[0].spent, number(rows.Spent[0]), number(report.Spend[0]));
  same(json.spend.attempts, number(file.match(/- Spent.*/)[0]));
  const ids = (lines = []) => lines.map((line) => line.match(/[^ :]+/)[0]);
  const gates = [json, page].map((one) => one.gates.map(({ id }) => id));
  same(...gates, ids(rows.Gates), ids(report.Gates), ids(under('Waiting')));
  same(
    json.next,
    page.steps.slice(0, json.next.length).map(({ command }) => command),
    rows.Next,
    report.Next ?? [],
    under('Next').join().replaceAll('`', ''),
  );
  same(rows['Not done'], page.unmet);
  same(rows['Not covered'], page.uncovered);
  same(json.uncovered.toSorted(), [...rows['Not done'], ...rows['Not covered']].sort());
  assert(!/goal is met/.test(json.reason) || json.items || !/goal is not met/.test(report.Outcome), message);
  if (!json.items) return;
  const statuses = page.items.rows.map(({ status }) => status);
  const outcomes = json.items.map(({ outcome }, i) => outcome ?? statuses[i]);
  same(statuses, outcomes, heads(rows.Items), heads(report.Items));
  same(under('Done').length, number(page.grounds[0].text), statuses.filter((one) => one === 'success').length);
  assert(json.running || !statuses.includes('running'), 'An item runs in a list that does not');
}

/** An item's own run has not heard what its list has. */
function agreeWithItems(view, state) {
  for (const { run, status, outcome, reason } of view.items?.filter((item) => item.run) ?? []) {
    const contract = { ...state.contract, discover: undefined };
    const own = {
      ...initial({ ...state, contract, run, at: 0 }),
      end: { outcome: 'blocked', reason: 'A gate waits.' },
    };
    const told = viewOf(own, { running: false, alone: false, list: { state, running: view.running } });
    assert.deepEqual([told.status, told.outcome, told.reason], [status, outcome, reason]);
  }
}

test.for([
  ['loop', loop, ['approval', 'rejection', 'applied partly', 'applied yes', 'met at a gate']],
  ['list', list, ['approval', 'rejection', 'applied partly', 'applied yes', 'met at a gate']],
  ['audit', audit, ['probed']],
])('all views of a %s agree in every history', { timeout: 0 }, ([_name, worldOf, expected]) => {
  const seen = new Set();
  for (let seed = 1; seed <= HISTORIES; seed++) {
    const [chance, user] = [dice(seed), dice(-seed)];
    const world = worldOf(chance);
    let delivered = { deliveries: [] };
    let taken: string | undefined;
    world.check = (_before, { type }, folded) => {
      if (!NEWS.includes(type)) return;
      const rows = folded.ledger?.rows.map((row) => ({ text: 'It holds', where: 'a.md', ...row }));
      const ledger = rows && { ...folded.ledger, rows };
      const state = { ...folded, ...delivered, ledger, contract: { ...TOLD, ...folded.contract } };
      const view = viewOf(state, { running: !state.end && user.odds(0.5), alone: false });
      const views = readViews(view, state);
      agree(views, `History ${seed}, after "${type}"`);
      agreeWithItems(view, state);

      const applied = !taken ? 'no' : taken === `${view.best.attempt} ${view.best.snapshot}` ? 'yes' : 'partly';
      assert.equal(view.applied, applied, `History ${seed}`);
      assert.equal(/rest/.test(views.rows.Applied), applied === 'partly');
      assert(applied !== 'yes' || !view.next.some((command) => command.startsWith('pawl apply --run')));
      seen.add(`applied ${applied}`).add(view.isGoalMet && view.gates.length > 0 && 'met at a gate');
      if (!state.end || view.gates.length > 0 || !view.best.hasChanged || user.odds(0.3)) return;
      const delivery = { to: 'files', attempt: view.best.attempt };
      delivered = [{ type: 'applying', delivery }, { type: 'applied' }].reduce(foldDelivery, delivered);
      taken = `${view.best.attempt} ${view.best.snapshot}`;
    };
    play(world, chance, (kind) => seen.add(kind));
  }
  expect([...seen]).toEqual(expect.arrayContaining(['resumed', ...expected]));
});
