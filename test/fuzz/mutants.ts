// Valid samples, damaged as disks, editors, tools and models damage them.
import fc from 'fast-check';

const WORDS = ['__proto__', 'constructor', 'toString', 'hasOwnProperty', 'length', '0', '-1', '1e999', '9'.repeat(400)];
const UNICODE = [...'\0\r\n\t\u001b\u0085\u00a0\u2028\u202e\ufeff\u0301İß😀', '\ud83d', '\r\n', '\u001b[31m'];
const SIGNS = [...'"\'`\\{}[]()<>&*!#|:,=$%@/ ', '---', '<!--', '&a ', '*a', '<<: ', '${', '$(', '../', '!!set '];
const VALUES = [
  ...['null', 'true', '0', '-1', '0.5', '1e308', '1e999', '""', '"\\u0000"', '"\\ud83d"', '[]', '[null]', '[[]]', '{}'],
  ...['{"__proto__":{"polluted":true}}', '{"toString":0}', '[{"toString":0}]', '{"length":9}'],
  ...WORDS.map((word) => `"${word}"`),
];
const NESTS = [
  ['[', ']'],
  ['{"a":', '}'],
  ['(', ')'],
  ['<testsuite>', '</testsuite>'],
  ['- ', ''],
];
const VALUE_START = /"(?:[^"\\\n]|\\.)*"|[\w.-]+|[[{]/g;

const place = fc.noBias(fc.nat(9999)).map((n) => (length) => Math.floor((n / 10_000) * length));
const oneOf = (items) => fc.noBias(fc.constantFrom(...items));
const nest = fc
  .tuple(oneOf(NESTS), oneOf([9, 9, 101, 101, 8000]))
  .map(([[open, close], depth]) => `${open.repeat(depth)}0${close.repeat(depth)}`);

/** Any text that a few edits make of one of `samples`. */
export function mutantsOf(samples) {
  const sample = oneOf(samples);
  const edit = fc.oneof(
    place.map((at) => (text) => text.slice(0, at(text.length))),
    editing(
      spanOf,
      fc.constant(() => ''),
    ),
    editing(spanOf, repetition()),
    editing(spanOf, oneOf([...WORDS, ...UNICODE, ...SIGNS]).map(ahead)),
    editing(
      lineOf,
      fc.constant(() => ''),
    ),
    editing(lineOf, repetition()),
    editing(lineOf, fc.tuple(sample, place).map(spliced)),
    editing(wordOf, oneOf(WORDS).map(instead)),
    { arbitrary: editing(valueIn, oneOf(VALUES).map(instead)), weight: 4 },
    editing(valueIn, nest.map(instead)),
  );
  const edits = fc.array(edit, { minLength: 1, maxLength: 3 });
  return fc.tuple(sample, edits).map(([text, all]) => all.reduce((so, one) => one(so), text));
}

/** An edit finds a range of the text, and changes what is in it. */
function editing(find, change) {
  return fc.tuple(place, fc.nat(30), change).map(([at, length, changed]) => (text) => {
    const [from, to] = find(text, at, length);
    return text.slice(0, from) + changed(text.slice(from, to)) + text.slice(to);
  });
}

const instead = (text) => () => text;
const ahead = (text) => (old) => text + old;
const spliced = ([other, at]) => instead(other.slice(at(other.length)));
const repetition = () => oneOf([2, 3, 60]).map((times) => (old) => (old.length < 1000 ? old.repeat(times) : old));

function spanOf(text, at, length) {
  return [at(text.length), at(text.length) + length];
}

function matchOf(text, at, pattern) {
  const matches = [...text.matchAll(pattern)];
  const match = matches[at(matches.length)];
  return match ? [match.index, match.index + match[0].length] : [0, 0];
}

function lineOf(text, at) {
  return matchOf(text, at, /[^\n]+\n?/g);
}

function wordOf(text, at) {
  return matchOf(text, at, /\w+/g);
}

/** A string, a word, or a pair of brackets with all that is in it. */
function valueIn(text, at) {
  const [from, to] = matchOf(text, at, VALUE_START);
  let depth = 0;
  let end = from;
  do {
    if ('[{'.includes(text[end])) depth++;
    if (']}'.includes(text[end])) depth--;
    end++;
  } while (depth > 0 && end < text.length);
  return [from, Math.max(to, end)];
}
