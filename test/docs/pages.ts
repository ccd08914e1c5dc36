import fs from 'node:fs';
import path from 'node:path';
import { CHECKOUT } from '../support/project.ts';

export const read = (file) => fs.readFileSync(path.join(CHECKOUT, file), 'utf8');

export const PAGES = [
  'README.md',
  'CHANGELOG.md',
  ...['docs', 'skills'].flatMap((folder) =>
    fs.readdirSync(path.join(CHECKOUT, folder), { recursive: true }).map((file) => `${folder}/${file}`),
  ),
].filter((file) => file.endsWith('.md'));

/** The manual's fenced blocks of one language. The skills have tests of their own. */
export function blocks(language) {
  const fence = new RegExp(`(?<=^\`\`\`${language}\\n).*?(?=\\n\`\`\`$)`, 'gms');
  return PAGES.filter((page) => !page.startsWith('skills/')).flatMap((page) =>
    (read(page).match(fence) ?? []).map((text) => ({ page, text })),
  );
}
