import fs from 'node:fs';
import path from 'node:path';
import * as tar from 'tar';
import { describe, expect, test } from 'vitest';
import { FORMAT } from '../../src/core/events.ts';
import { sha256 } from '../../src/system/files.ts';
import { CHECKOUT, project } from '../support/project.ts';
import { FILES, KINDS, testOf } from './kinds.ts';

const STORED = path.join(CHECKOUT, 'test/release/stored');
/** What belongs to a process or a machine, and the copies that hold no work under way. */
const UNKEPT = /\/(lock|starter|activity|optional|hooks)(\/|$)|\/slots\/\d+\/(?!claim|maker$|maker[/]|maker.index)/;

/** All that the run says of itself. Advice on what to do next may change from one release to another. */
async function readings(p) {
  const { next: _next, uncovered: _uncovered, ticks: _ticks, ...status } = await p.json('status');
  const receipts = await Promise.all(status.attempts.map(({ n }) => p.json('show', String(n))));
  return { status, receipts, diff: await p.json('diff') };
}

async function record(kind, file) {
  const p = project(FILES);
  await KINDS[kind].leave(p);
  p.write({ '../readings.json': JSON.stringify(await readings(p)) });
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const filter = (entry) => !UNKEPT.test(entry);
  await tar.create({ file, cwd: p.top, gzip: true, portable: true, filter }, fs.readdirSync(p.top));
}

/** Unpacks a project with its state. The folder of a project's runs is named after its path, and so moves too. */
async function unpack(file) {
  const p = project({}, { git: false });
  await tar.extract({ file, cwd: p.top });
  p.sh(`cd ${p.state}/projects; mv * project-${sha256(p.dir).slice(0, 10)}`);
  const journals = () => p.sh(`find ${p.state} -name journal.jsonl`).trim().split('\n');
  return { ...p, journals };
}

describe.each(Array.from({ length: FORMAT }, (_, i) => i + 1))('a run of format %i', (format) => {
  for (const kind of Object.keys(KINDS)) {
    testOf(kind)(`opens whole and goes on: ${kind}`, async () => {
      const file = path.join(STORED, String(format), `${kind}.tgz`);
      if (format === FORMAT && !fs.existsSync(file)) {
        await record(kind, file);
        expect.fail(`${file} was missing, and is now recorded. Commit it with the release, and never change it.`);
      }
      const p = await unpack(file);
      const before = p.journals().map((journal) => [journal, p.read(journal)]);
      const recorded = JSON.parse(p.read('../readings.json'));
      // Why an item has no outcome yet, and why a gate waits, are put into words when they are read, and are not stored.
      for (const gate of recorded.status.gates) gate.summary = expect.any(String);
      for (const item of recorded.status.items ?? []) if (!item.outcome) item.reason = expect.any(String);
      expect(await readings(p)).toMatchObject(recorded);
      expect(await p.json('report')).toMatchObject({ code: 0 });
      await KINDS[kind].finish(p);
      for (const [journal, text] of before) expect(p.read(journal).slice(0, text.length)).toBe(text);
    });
  }
});

test('a run of a newer format is refused untouched', async () => {
  const p = await unpack(path.join(STORED, String(FORMAT), 'exhausted.tgz'));
  const [journal] = p.journals();
  // A line without its end is one that a writer of this format would cut off.
  p.write({ [journal]: `${p.read(journal).replace(`"format":${FORMAT}`, `"format":${FORMAT + 1}`)}{"hash` });
  const contents = () => p.sh(`cd ${p.state}/projects/*; find runs store.git -type f -exec cksum {} + | sort`);
  const before = [contents(), p.everything()];
  const looks = ['status', 'log', 'show 1', 'diff', 'report', 'verify'];
  for (const command of [...looks, 'resume', 'stop', 'steer more', 'approve --all', 'apply', 'undo']) {
    const error = { message: expect.stringContaining(`format ${FORMAT + 1}`), hint: 'Upgrade Pawl.' };
    expect(await p.json(...command.split(' ')), command).toEqual({ code: 2, error });
  }
  expect([contents(), p.everything()]).toEqual(before);
  expect(await p.json('gc', '--yes')).toMatchObject({ removed: [] });
  p.write({ [journal]: p.read(journal).replace(`"format":${FORMAT + 1}`, `"format":${FORMAT}`) });
  await KINDS.exhausted.finish(p);
});
