// A project of 40 modules, each with a test file, whose history ends in four fixes.
import fs from 'node:fs';
import path from 'node:path';
import { commit, write } from '../support.js';

const MODULES = 40;
const FIXED = [3, 17, 26, 39];

const head = (i) => `const assert = require('node:assert');
const { test } = require('node:test');
const { times${i} } = require('../src/part${i}.js');
`;
const spec = (i, name, given, wanted) => `
test('${name}', () => {
  assert.strictEqual(times${i}(${given}), ${wanted});
});
`;

export function madeUp(top) {
  const folder = path.join(top, 'origin');
  const test = 'node --test test/*.js';
  for (let i = 1; i <= MODULES; i++) {
    const specs = [1, 2, 3, 4, 5].map((n) => spec(i, `multiplies ${n}`, n, n * i));
    write(folder, {
      [`src/part${i}.js`]: `exports.times${i} = (n) => n * ${i};\n`,
      [`test/part${i}.test.js`]: head(i) + specs.join(''),
    });
  }
  commit(folder);
  for (const i of FIXED) {
    write(folder, { [`src/part${i}.js`]: `exports.times${i} = (n = 0) => n * ${i};\n` });
    fs.appendFileSync(path.join(folder, `test/part${i}.test.js`), spec(i, 'takes nothing as zero', '', 0));
    commit(folder);
  }
  return { name: 'made-up', folder, test };
}
