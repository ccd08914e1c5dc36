// For bench/limits.js: an input just past each limit, the command that meets it, and what that must say.
//
// files, prepare(dir)   The project.
// before, args, after   Commands. `args` is the one that is measured, and `after` shows what it recorded.
// seconds, megabytes    Wider bounds, where the limit itself is that much to read.
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';

const [KB, MB, GB] = [1024, 1024 ** 2, 1024 ** 3];
const RUN = ['run', '--yes'];
const LOOP = {
  goal: 'Go too far',
  checks: { done: 'test -f done' },
  maker: { command: 'true' },
  budget: { attempts: 1 },
};

const text = (length) => 'x'.repeat(length);
const list = (length, make) => Array.from({ length }, (_, i) => make(i));
const named = (length, value) => Object.fromEntries(list(length, (i) => [`n${i}`, value]));
const nested = (depth, open = '[', close = ']') => open.repeat(depth) + close.repeat(depth);
const sparse = (file, bytes) => `dd if=/dev/null of=${file} bs=1 seek=${bytes} 2>/dev/null`;
const hole = (file, bytes) => (dir) => {
  fs.writeFileSync(path.join(dir, file), '');
  fs.truncateSync(path.join(dir, file), bytes);
};

const yaml = (source, says) => ({ files: { 'loop.yaml': source }, args: RUN, says });
/** A loop with these keys. Its commands find `input` in a file of that name. */
function loop(keys, says, input = '') {
  return { files: { 'loop.yaml': JSON.stringify({ ...LOOP, ...keys }), input }, args: RUN, says };
}
const check = (keys, says, input) => loop({ checks: { far: keys } }, says, input);
const discovering = (run, says, input) => loop({ discover: { run } }, says, input);
const plan = (input, says) =>
  loop({ discover: { tasks: 'input' }, prove: false, checker: { command: 'true' } }, says, input);
const verifying = (report, says) => loop({ checks: undefined, verifier: 'cat input' }, says, JSON.stringify(report));
const replying = (keys, reply, says) => loop({ ...keys, maker: { command: 'cat input' } }, says, JSON.stringify(reply));
const audit = (keys) => ({ checks: undefined, audit: { subject: 'input', ...keys } });
const claiming = (claims, says) => replying(audit(), { claims }, says);
const probing = (probe, says) => ({ ...claiming([{ text: 'A claim', probe }], says), after: ['audit', 'export'] });
const proposing = (actions, says) => replying({ actions: { send: { run: 'true', inputs: 'to' } } }, { actions }, says);

/** Only headers: a size is refused before its bytes are read. */
function bundle(entry, says, times = 1) {
  function prepare(dir) {
    const header = new Header({ type: 'File', size: 0, mode: 0o755, ...entry });
    header.encode();
    // In parts, since a command's peak memory starts at that of this process.
    const part = gzipSync(Buffer.alloc(512 * Math.min(times, 1000), header.block));
    fs.writeFileSync(path.join(dir, 'run.tgz'), Buffer.concat(list(Math.ceil(times / 1000), () => part)));
  }
  return { prepare, args: ['verify', 'run.tgz'], says };
}

function manyFiles(dir) {
  for (let folder = 0; folder < 500; folder++) {
    fs.mkdirSync(path.join(dir, `${folder}`));
    for (let file = 0; file < 1000; file++) fs.writeFileSync(path.join(dir, `${folder}/${file}`), '');
  }
}

const ALIASES = list(9, (i) => `a${i + 1}: &a${i + 1} [${list(9, () => `*a${i}`)}]\n`).join('');
const GO_OUTPUT = `{"Action":"output","Package":"a","Test":"T%d","Output":"${text(7000)}"}\\n`;

export const LIMITS = {
  'a loop file': yaml(`goal: Go\n#${text(256 * KB)}`, /limit of 256 KB/),
  'its nesting': yaml(`goal: ${nested(9)}`, /more than 8 deep/),
  'its nesting, by far': { ...yaml(`goal: ${nested(100_000)}`, /more than 8 deep/), seconds: 5 },
  'its aliases': yaml(`a: &a x\nb: [${list(101, () => '*a')}]`, /limit of 100 uses/),
  'its aliases, of aliases': yaml(`a0: &a0 x\n${ALIASES}`, /limit of 100 /),
  'its keys': yaml(list(25_000, (i) => `k${i}: 1\n`).join(''), /unknown key/),
  goal: loop({ goal: text(200_001) }, /200000 bytes/),
  'a goal file': {
    files: { 'goal.md': text(200_001) },
    args: ['run', 'goal.md', '--agent-command', 'true'],
    says: /limit of 200 KB/,
  },
  not: loop({ not: text(1501) }, /1500 bytes/),
  rubric: loop({ checker: { command: 'true', rubric: text(1001) } }, /1000 bytes/),
  'a command': loop({ setup: text(120_001) }, /120000 bytes/),
  'a time': loop({ budget: { time: '3651d' } }, /at most 3650 days/),
  'other text': loop({ dir: text(2001) }, /2000 bytes/),
  ...Object.fromEntries(
    ['checks', 'guards', 'holdouts', 'actions'].map((key) => [key, loop({ [key]: named(201, 'true') }, /200 entries/)]),
  ),
  times: loop({ checks: { far: { run: 'true', times: 10_001 } } }, /1 to 10000/),
  makers: loop({ maker: list(8, () => LOOP.maker) }, /at most 7/),
  council: loop({ council: list(8, () => LOOP.maker) }, /at most 7/),
  candidates: loop({ candidates: 33 }, /1 to 32/),
  uses: loop({ uses: named(31, {}) }, /at most 30/),
  workers: loop({ discover: { run: 'true', workers: 33 } }, /1 to 32/),
  verdicts: loop(audit({ verdicts: list(31, (exit) => ({ odd: { exit } })) }), /at most 30/),
  lenses: loop(audit({ lenses: list(31, () => 'Speed') }), /at most 30/),

  items: discovering('cat input', /limit of 10,000 items/, JSON.stringify(list(10_001, (id) => ({ id })))),
  'an item': discovering('cat input', /limit of 120 KB/, JSON.stringify({ id: 1, text: text(120_000) })),
  "an item's nesting": discovering('cat input', /limit of 100 levels/, `{"id":1,"a":${nested(100)}}`),
  "discovery's output": discovering(`yes '{"id":"${text(100)}"}'`, /limit of 32 MB/),
  "discovery's output, in short lines": discovering('yes 1', /limit of 32 MB/),
  "discovery's output, in one line": discovering("tr '\\0' x < /dev/zero", /limit of 32 MB/),
  'a plan': plan(`- [ ] Go\n${text(MB)}`, /limit of 1 MB/),
  tasks: plan('- [ ] Go\n'.repeat(10_001), /limit of 10,000 /),
  'a task': plan(`- [ ] ${text(120_001)}`, /limit of 120 KB/),
  'all tasks with their headings': plan(`- ${text(100_000)}\n${' - [ ] Go\n'.repeat(9000)}`, /limit of 32 MB/),
  "a plan's nesting": plan(list(101, (i) => `${' '.repeat(i)}- [ ] Go\n`).join(''), /limit of 100 levels/),

  'a report file': check({ run: sparse('r.xml', 200 * MB + 1), report: { junit: 'r.xml' } }, /larger than 200 MB/),
  "JUnit's nesting": check(
    { run: 'cp input r.xml', report: { junit: 'r.xml' } },
    /100 levels/,
    nested(102, '<testsuite>', '</testsuite>'),
  ),
  "Go's results": {
    ...check(`awk 'BEGIN { for (i = 0; i < 30500; i++) printf "${GO_OUTPUT.replaceAll('"', '\\"')}", i }'`, /200 MB/),
    seconds: 20,
    megabytes: 450,
  },
  TAP: { ...check({ run: `yes 'ok 1 - ${text(99)}' | head -n 470000`, report: 'tap' }, /64 MB/), seconds: 10 },
  "TAP's nesting": check({ run: 'cat input', report: 'tap' }, /100 levels/, `1..1\n${' '.repeat(404)}ok 1\nok 1\n`),
  'a SARIF log': check({ run: sparse('r.sarif', 64 * MB + 1), report: { sarif: 'r.sarif' } }, /larger than 64 MB/),
  "a command's output": { ...check(`head -c ${GB + 1} /dev/zero`, /more than 1 GB/), seconds: 30 },
  "a verifier's JSON": verifying({ checks: { [text(MB)]: true } }, /limit of 1 MB/),
  "a verifier's names": verifying({ checks: named(1001, true) }, /more than 1000 names/),

  'proposed actions': proposing(
    list(26, (to) => ({ name: 'send', inputs: { to } })),
    /25 actions at most/,
  ),
  "an action's input": proposing([{ name: 'send', inputs: { to: text(30_001) } }], /at most 30000 characters/),
  "a claim's text": claiming([{ text: text(4001) }], /4,000 characters/),
  "a probe's command": claiming([{ text: 'A claim', probe: { run: text(20_001) } }], /probe 20,000/),
  "a claim's place": claiming([{ text: 'A claim', where: text(1001) }], /place 1,000/),
  "a probe's output": probing({ run: `head -c ${4 * MB + 1} /dev/zero` }, /more than 4 MB/),
  "a probe's pattern": {
    ...probing({ run: `echo ${text(40)}`, fail: { matches: '(x+)+y' } }, /2 seconds/),
    seconds: 5,
  },
  "a ledger's rows": {
    ...claiming(
      list(20_001, (i) => ({ text: `Claim ${i}` })),
      /limit of 20,000 rows/,
    ),
    seconds: 10,
  },
  "a ledger's file": {
    prepare: hole('a.json', 400 * MB + 1),
    args: ['audit', 'recheck', 'a.json'],
    says: /limit of 400 MB/,
  },

  'a file of the project': { ...loop({}, /limit of 1 GB/), prepare: hole('large', GB + 1) },
  'files of the project': { ...loop({}, /limit of 500,000/), prepare: manyFiles, seconds: 40, megabytes: 600 },
  'a bundle': bundle({ path: 'snapshots.pack', size: 4 * GB + 1 }, /limit of 4 GB/),
  "a bundle's record": bundle({ path: 'manifest.json', size: 400 * MB + 1 }, /limit of 400 MB/),
  "a bundle's files": {
    ...bundle({ path: 'runs', type: 'Directory' }, /200,000 files/, 201_000),
    seconds: 20,
  },
  "a bundle's nesting": bundle({ path: `carried/${'a/'.repeat(63)}a` }, /limit of 64 levels/),

  steer: { ...loop({}, /1,?000 bytes/), before: RUN, args: ['steer', text(1001)] },
  'a feedback entry': { args: ['feedback', 'add', 'idea', '-'], input: text(20_001), says: /20,000 characters/ },
  needs: { args: ['reuse', ...list(21, (i) => `need ${i}`)], says: /20 needs/ },
  'a need': { args: ['reuse', text(201)], says: /200 characters/ },
  "a loop's name": { args: ['new', text(65), '--goal', 'No link is dead', '--check', 'true', '--yes'], says: /64/ },
};
