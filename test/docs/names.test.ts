import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { parseLoop } from '../../src/loop-file/file.ts';
import { CHECKOUT } from '../support/project.ts';
import { blocks, PAGES, read } from './pages.ts';

function anchorsOf(file) {
  const headings = read(file).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('every link between pages leads somewhere', () => {
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\(([\w./-]*)(?:#([\w-]+))?\)/g)].flatMap(([link, to, anchor]) => {
      const file = to ? path.join(path.dirname(page), to) : page;
      const leads = fs.existsSync(path.join(CHECKOUT, file)) && (!anchor || anchorsOf(file).includes(anchor));
      return leads ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test('every command and flag that a page names exists, and the list of commands has them all', async () => {
  vi.stubGlobal('PAWL_VERSION', '0');
  const pawl = (await import('../../src/cli/program.ts')).program();
  const find = (parent, word) => parent?.commands.find((command) => command.name() === word);
  const unknown = PAGES.flatMap((page) =>
    [...read(page).matchAll(/(?:^|`|^\$ )pawl ([a-z-]+)((?:[^`\n#|"']|"[^"\n]*"|'[^'\n]*')*)/gm)].flatMap(
      ([line, name, rest]) => {
        if (['stop-hook', '--help', '--version'].includes(name)) return [];
        const words = rest
          .replace(/"[^"]*"|'[^']*'/g, '')
          .split(/[\s[\]]+/)
          .filter(Boolean);
        const command = find(find(pawl, name), words[0]) ?? find(pawl, name);
        const known = [...(command?.options ?? []).map(({ long }) => long), '--help'];
        return command && words.every((word) => !word.startsWith('--') || known.includes(word))
          ? []
          : `${page}: ${line}`;
      },
    ),
  );
  expect(unknown).toEqual([]);
  const listed = read('docs/commands.md');
  expect(pawl.commands.map((command) => command.name()).filter((name) => !listed.includes(`\`${name}`))).toEqual([]);
});

test.each(blocks('yaml'))('a loop file of $page can be read', ({ page, text }) => {
  const whole = /^goal:/m.test(text) ? text : `goal: Show a part of a loop\n${text}`;
  expect(parseLoop(whole, page).goal).toBeTruthy();
});
