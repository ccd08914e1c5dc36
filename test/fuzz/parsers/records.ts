import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { requireWhole } from '../../../src/bundles/sound.ts';
import { requireListed, unpack } from '../../../src/bundles/unpack.ts';
import { graftTests } from '../../../src/core/verdict/inner-tests.ts';
import { assess } from '../../../src/core/verdict/risk.ts';
import { diffView } from '../../../src/dashboard/data/diff.ts';
import { readPortable } from '../../../src/run/audit/portable.ts';
import { readJournal } from '../../../src/storage/journal.ts';
import { sha256 } from '../../../src/system/files.ts';
import { redact } from '../../../src/system/redact.ts';
import { Scanner } from '../../../src/system/secrets/scanner.ts';
import { onlyAdds } from '../../../src/workspace/additions/additions.ts';
import { assertCount, assertStorable, assertTexts, jsonLines, lines, saved } from './support.ts';

const row = { text: 'It is quick', where: 'README.md:3', probe: { run: 'true', fail: { missing: 'ok' } } };
const finding = {
  result: 'passes',
  verdict: 'confirmed',
  why: 'it ran',
  weak: false,
  pins: { node: '20' },
  output: 'é',
};
const LEDGER = {
  format: 1,
  run: '1',
  agents: ['claude'],
  loop: { goal: 'Audit', audit: { subject: ['README.md'] }, budget: { 'check-time': '60000ms' } },
  rows: [{ ...row, ...finding }],
};

const EVENTS = jsonLines({ type: 'started', format: 1, run: '1', at: 1 }, { type: 'steered', text: 'é "a"', at: 2 });

/** A journal of these lines, with a chain that holds. */
function chained(events) {
  let hash = '';
  return events.replace(/[^\n]+/g, (event) => {
    hash = sha256(hash + event);
    return `{"hash":"${hash}","event":${event}}`;
  });
}

export function bundleOf(files) {
  const entries = Object.entries(files).flatMap(([name, text]) => {
    const body = Buffer.from(text);
    const header = new Header({ path: name, type: 'File', size: body.length, mode: 0o644 });
    header.encode();
    return [header.block, body, Buffer.alloc(-body.length & 511)];
  });
  return gzipSync(Buffer.concat([...entries, Buffer.alloc(1024)]));
}

const PATCH = lines(
  ...['diff --git a/a.js b/a.js', 'index 1..2 100644', '--- a/a.js', '+++ b/a.js', '@@ -1 +1 @@', '-one', '+two'],
  ...['diff --git a/b b/c', 'similarity index 100%', 'rename from b', 'rename to c'],
);
const SOURCES = [
  lines("const assert = require('node:assert'); // @ts-nocheck", "test('adds', () => assert.equal(sum(1, 2), 3));"),
  lines('pub fn add() {}', '#[cfg(test)]', 'mod tests {', '    #[test]', '    fn adds() { assert!(true); }', '}'),
  lines('import pytest  # noqa', 'def test_adds():', '    assert add(1, 2) == 3'),
];

export const RECORDS = {
  "an audit's ledger": {
    samples: [JSON.stringify(LEDGER)],
    read: async (text, dir) => readPortable(saved(dir, 'ledger.json', text)),
    holds({ loop, rows }) {
      assertStorable({ loop, rows });
      assert.ok(loop.audit.subject);
      assertTexts(rows.flatMap(({ id, text, verdict, output }) => [id, text, verdict, output]));
    },
  },
  'a journal': {
    samples: [chained(EVENTS)],
    read: async (text, dir) => readJournal(path.dirname(saved(dir, 'journal.jsonl', text))),
    // No damage gives anything but the journal's own first events.
    holds: ({ entries }) => assert.ok(entries.length > 0 && EVENTS.startsWith(jsonLines(...entries))),
  },
  'a journal that another program chained': {
    samples: [EVENTS],
    read: async (text, dir) => readJournal(path.dirname(saved(dir, 'journal.jsonl', chained(text)))),
    holds({ entries }, _, dir) {
      assert.ok(entries.length > 0);
      assert.throws(() => requireWhole(dir, '1'), { name: 'PawlError' });
    },
  },
  "a bundle's manifest": {
    samples: [JSON.stringify({ format: 1, run: '20300101-120000-000', files: { 'report.md': sha256('A report') } })],
    async read(text, dir) {
      const file = saved(dir, 'run.pawl', bundleOf({ 'manifest.json': text, 'report.md': 'A report' }));
      const into = fs.mkdtempSync(path.join(dir, 'unpacked-'));
      try {
        const manifest = await unpack(file, into);
        await requireListed(into, manifest.files);
        return manifest;
      } finally {
        fs.rmSync(into, { recursive: true });
      }
    },
    holds({ run, files }) {
      assert.match(run, /^[\d.-]+$/);
      assert.deepEqual(files, { 'report.md': sha256('A report') });
    },
  },
  'a patch': {
    samples: [PATCH],
    read: async (text) => diffView(text),
    holds({ files }) {
      assertTexts(files.map((file) => file.path));
      files.flatMap(({ added, removed }) => [added, removed]).forEach(assertCount);
    },
  },
  "a maker's edit": {
    samples: SOURCES,
    async read(text) {
      const changes = ['src/a.js', 'src/a.rs', 'test/a.test.js'].map((file) => ({
        path: file,
        kind: 'other',
        before: SOURCES[1],
        after: text,
      }));
      return {
        assessment: assess(changes),
        adds: ['a.js', 'a.py', 'a.go', 'a.rs', 'a.c', 'a.sh'].map((file) => onlyAdds(file, text, `${text}\n${text}`)),
        graft: graftTests(SOURCES[1], text),
      };
    },
    holds: ({ assessment, graft = '' }) => assertTexts([assessment.tier, graft]),
  },
  'text to redact': {
    samples: [lines('password = "not-a-real-one"', 'Write to nobody@example.invalid about hunter-two')],
    read: (text) => redact(text, new Scanner([{ text: 'hunter-two', source: '$A', isKey: true }])),
    holds: (text) => assert.doesNotMatch(text, /hunter-two/),
  },
};
