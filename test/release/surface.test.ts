import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { EXIT } from '../../src/system/exit.ts';
import { CHECKOUT } from '../support/project.ts';
import { commands, keys } from './surface.ts';
import { typedSurface } from './types.ts';

const RELEASED = path.join(CHECKOUT, 'test/release/surface.txt');
const read = (file) => fs.readFileSync(path.resolve(CHECKOUT, file), 'utf8');

function linesOf({ name, command }) {
  const withChoices = (line, { argChoices = [] }) => [line, ...argChoices.map((choice) => `${line} = ${choice}`)];
  return [
    `command ${name}`,
    ...command.registeredArguments.flatMap((one, i) => withChoices(`command ${name} argument ${i + 1}`, one)),
    ...command.options.flatMap((option) =>
      [option.short ?? [], option.long]
        .flat()
        .flatMap((flag) => withChoices(`command ${name} ${flag}${option.required ? ' VALUE' : ''}`, option)),
    ),
  ];
}

/** Those that the manual tells of, and that the source still names. */
function variables() {
  const named = (folder) =>
    fs
      .readdirSync(path.join(CHECKOUT, folder), { recursive: true })
      .filter((file) => /\.(md|ts)$/.test(file))
      .flatMap((file) => read(`${folder}/${file}`).match(/\bPAWL_[A-Z]+(_[A-Z]+)*/g) ?? []);
  const inSource = named('src');
  return named('docs').filter((name) => inSource.includes(name));
}

test('all that was released is still there', async () => {
  const { bin, exports } = JSON.parse(read('package.json'));
  const lines = new Set([
    ...(await commands()).flatMap(linesOf),
    ...keys().flatMap(({ key, forms }) => [...forms].map((form) => `key ${key}: ${form}`)),
    ...Object.entries(EXIT).map(([cause, code]) => `exit ${code} ${cause}`),
    ...Object.keys({ ...bin, ...exports }).map((name) => `package ${name}`),
    ...variables().map((name) => `variable ${name}`),
    ...typedSurface(),
  ]);
  const released = read(RELEASED).split('\n').filter(Boolean);
  expect(released.filter((line) => !lines.has(line))).toEqual([]);
  await expect(`${[...lines].sort().join('\n')}\n`).toMatchFileSnapshot(RELEASED);
});
