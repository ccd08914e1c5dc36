import type { Item, Node } from './outline.ts';

/** One name that a file imports. `source` is all that decides what the name stands for. */
export interface Import {
  name: string;
  source: string;
}

/** The names of an import, however they are grouped. Undefined for any other statement. */
export function importsIn(item: Item): Import[] | undefined {
  const [first, second] = item;
  if (!/^(from|import|use|const|let|var)$/.test(String(first))) return undefined;
  const tokens = flat(item);
  const [from, word] = [tokens.lastIndexOf('from'), tokens.indexOf('import')];
  if (first === 'from' && word > 0) return named(tokens.slice(word + 1), tokens.slice(0, word));
  if (first === 'import' && from > 0) return named(tokens.slice(1, from), tokens.slice(from));
  if (first === 'import' && second !== '.') return named(tokens.slice(1), []);
  if (first === 'use') {
    const last = tokens.includes(',') ? tokens.indexOf(',') : tokens.lastIndexOf(':') + 1;
    return named(tokens.slice(last), tokens.slice(0, last));
  }
  const [, , equals, call] = item;
  const isRequire = /^(const|let|var)$/.test(String(first)) && equals === '=' && call === 'require';
  return isRequire ? named(flat([second as Node]), flat(item.slice(2))) : undefined;
}

function named(list: string[], module: string[]): Import[] {
  const specifiers: string[][] = [[]];
  for (const token of list) {
    if (token === ',') specifiers.push([]);
    else if (token !== 'type') specifiers.at(-1)?.push(token);
  }
  return specifiers.flatMap((words) => {
    // Go names a package by the end of its path.
    const name = words.at(-1)?.replace(/^"(.*\/)?/, '');
    return name ? { name, source: [...module, ...words].join(' ') } : [];
  });
}

function flat(item: Item): string[] {
  return item.flatMap((node) =>
    typeof node === 'string' ? node : [',', ...node.items.flatMap((one) => [...flat(one), ','])],
  );
}
