/** "1 test", "2 tests". */
export function count(n: number, noun: string): string {
  return `${grouped(n)} ${noun}${n === 1 ? '' : 's'}`;
}

/** "1,000". `Intl` would take as long to start as the rest of `status`. */
export function grouped(whole: number): string {
  return String(whole).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** "a, b, c and 4 more". */
export function some(items: string[], most = 3, total = items.length): string {
  const shown = items.slice(0, most).map((item) => clip(item, 160));
  return total > shown.length ? `${shown.join(', ')} and ${total - shown.length} more` : shown.join(', ');
}

/** "a and b", "a, b, and c". */
export function inProse(items: string[]): string {
  return items.length < 3 ? items.join(' and ') : `${items.slice(0, -1).join(', ')}, and ${items.at(-1)}`;
}

/** One line of at most `length` characters. */
export function clip(text: string, length: number): string {
  const line = text.trim().replace(/\s+/g, ' ');
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}

/** "45s", "3m 20s", "2h". */
export function duration(ms: number): string {
  if (ms > 0 && ms < 950) return `${Math.round(ms)}ms`;
  const seconds = Math.round(ms / 1000);
  const pair = (large: string, small: number, unit: string): string => (small ? `${large} ${small}${unit}` : large);
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return pair(`${Math.floor(seconds / 60)}m`, seconds % 60, 's');
  return pair(`${Math.floor(seconds / 3600)}h`, Math.floor(seconds / 60) % 60, 'm');
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}

/** "12 KB", "1.4 GB". */
export function size(bytes: number): string {
  const power = Math.min(3, Math.max(1, Math.floor(Math.log2(bytes) / 10)));
  const amount = bytes / 1024 ** power;
  return `${amount < 10 && power > 1 ? amount.toFixed(1) : Math.ceil(amount)} ${' KMG'[power]}B`;
}
