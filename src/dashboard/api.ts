import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import * as z from 'zod';
import { requireHuman } from '../run/control/human.ts';
import { answerGates, steeringText, steerRun, stopRun } from '../run/control/intervene.ts';
import { Evidence } from '../storage/evidence.ts';
import type { Project } from '../storage/home.ts';
import { chooseRun, type StoredRun } from '../storage/runs.ts';
import { explained, messageOf, PawlError } from '../system/errors.ts';
import { printable } from '../text/terminal.ts';
import { type RunView, viewOf } from '../views/model.ts';
import { unmarkedText } from '../views/patch.ts';
import { seenFrom, seenInChat } from '../views/seen.ts';
import { attemptView } from './data/attempt.ts';
import { chartView } from './data/chart.ts';
import { patchBetween, withUntested } from './data/diff.ts';
import { gateView, waitingGate } from './data/gate.ts';
import { gridView } from './data/grid.ts';
import { homeView } from './data/home.ts';
import { ledgerView } from './data/ledger.ts';
import { runPage } from './data/run.ts';
import { Runs } from './data/runs.ts';
import { stepsOf } from './data/steps.ts';
import { perform } from './perform.ts';

const MAX_BODY_BYTES = 64 * 1024;
const decision = z.object({ approved: z.boolean(), why: z.string().optional() });
const steering = z.object({ text: z.string() });
const step = z.object({ command: z.string(), snapshot: z.string() });

/** What the page can read and do. */
export function api(project: Project): Hono {
  const runs = new Runs(project);
  const read = (c: Context): StoredRun => runs.read(c.req.param('run') ?? '');
  const view = (c: Context): RunView => viewFor(read(c));
  const evidence = (c: Context): Evidence => new Evidence(read(c).folder);
  const toChange = (c: Context): StoredRun => chooseRun(project, c.req.param('run') ?? '');
  const app = new Hono().use(bodyLimit({ maxSize: MAX_BODY_BYTES, onError: refuseBody }));

  app.get('/runs', (c) => reply(c, homeView(runs, c.req.query())));
  app.get('/runs/:run', (c) =>
    reply(
      c,
      runPage(view(c), read(c), c.req.query(), (run) => runs.read(run).state),
    ),
  );
  app.get('/runs/:run/chart', (c) => reply(c, chartView(view(c))));
  app.get('/runs/:run/grid', (c) => reply(c, gridView(view(c), evidence(c), c.req.query())));
  app.get('/runs/:run/ledger', (c) => reply(c, ledgerView(view(c), evidence(c), c.req.query())));
  app.get('/runs/:run/attempts/:n{\\d+}', async (c) =>
    reply(c, await attemptView(view(c), read(c), Number(c.req.param('n')), c.req.query())),
  );
  app.get('/runs/:run/gates/:gate', async (c) => reply(c, await gateView(read(c), c.req.param('gate'))));
  app.get('/runs/:run/diff', async (c) => {
    const shown = view(c);
    const diff = await patchBetween(read(c), shown.baseline.snapshot, shown.best.snapshot);
    return reply(c, { ...withUntested(diff, shown.untested), note: unmarkedText(shown) });
  });

  app.post('/runs/:run/gates/:gate', async (c) => {
    const { approved, why } = await bodyOf(c, decision);
    const stored = toChange(c);
    requireHuman(approved ? 'approve' : 'reject', stored.state);
    const { id } = waitingGate(stored.state, c.req.param('gate'));
    if (approved && !(await gateView(stored, id)).isWhole) {
      throw new PawlError('This gate is too long to show whole.', `Use: pawl approve ${id} --run ${stored.state.run}`);
    }
    await answerGates(stored, [id], approved, why);
    return reply(c, {});
  });
  app.post('/runs/:run/steps', async (c) => {
    const { command, snapshot } = await bodyOf(c, step);
    const stored = toChange(c);
    requireHuman('apply, undo or resume from the page', stored.state);
    const offered = stepsOf(viewFor(stored), stored.state).find((one) => one.label && one.command === command);
    if (!offered || snapshot !== stored.state.best.snapshot) {
      throw new PawlError('Nothing was changed: the run has moved on since the page showed this.', 'Read it again.');
    }
    return reply(c, { done: await perform(project, offered.command) });
  });
  app.post('/runs/:run/steer', async (c) => {
    requireHuman('steer');
    const text = steeringText((await bodyOf(c, steering)).text);
    await steerRun(toChange(c), text);
    return reply(c, {});
  });
  app.post('/runs/:run/stop', async (c) => {
    await stopRun(toChange(c));
    return reply(c, {});
  });

  return app.onError((thrown, c) => {
    const error = explained(thrown);
    if (error instanceof PawlError) return reply(c, { error: `${error.message} ${error.hint}` }, 400);
    return reply(c, { error: `This is a fault in Pawl: ${messageOf(error)}` }, 500);
  });
}

/** A page stays open while other runs start, so each command names its run. */
function viewFor({ project, state }: StoredRun): RunView {
  return viewOf(state, { ...seenFrom(project, state.run), ...seenInChat(project, state), alone: false });
}

/** As in a terminal, no text can hide or reorder what stands beside it. */
function reply(c: Context, document: object, status: 200 | 400 | 500 = 200): Response {
  const text = JSON.stringify(document, (_, value) => (typeof value === 'string' ? printable(value) : value));
  return c.body(text, status, { 'content-type': 'application/json' });
}

async function bodyOf<T>(c: Context, shape: z.ZodType<T>): Promise<T> {
  return shape.safeParse(await c.req.json().catch(() => undefined)).data ?? refuseBody();
}

function refuseBody(): never {
  throw new PawlError('The request is malformed, or larger than 64 KB.', 'Shorten the text, or reload the page.');
}
