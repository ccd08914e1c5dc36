/** A part of a text that can be written to any size. */
export type Shrinkable = (maxBytes: number) => string;

export function bytes(text: string): number {
  return Buffer.byteLength(text);
}

/** Joins parts within `maxBytes`. Each gets an equal share, and what the short ones leave goes to the long ones. */
export function share(parts: Shrinkable[], maxBytes: number, separator = '\n\n'): string {
  const whole = parts.map((part) => ({ part, text: part(maxBytes) })).filter(({ text }) => text);
  let left = maxBytes - bytes(separator) * whole.length;
  whole
    .toSorted((a, b) => bytes(a.text) - bytes(b.text))
    .forEach((entry, i) => {
      const share = Math.floor(left / (whole.length - i));
      if (bytes(entry.text) > share) entry.text = entry.part(share);
      if (bytes(entry.text) > share) entry.text = '';
      left -= bytes(entry.text);
    });
  return whole.flatMap(({ text }) => text || []).join(separator);
}

export function titled(title: string, body: Shrinkable): Shrinkable {
  return (maxBytes) => {
    const text = body(maxBytes - bytes(title) - 2);
    return text && `${title}\n\n${text}`;
  };
}

/** Text from a program, in a fence that nothing inside it can close. The middle gives way first. */
export function fenced(text: string, label = 'text'): Shrinkable {
  return (maxBytes) => {
    const body = shorten(text.trim().replace(/`{8,}/g, '```````'), maxBytes - 40);
    const longest = (body.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
    const fence = '`'.repeat(longest + 1);
    return body && `${fence}${label}\n${body}\n${fence}`;
  };
}

/** The user's own words. The middle gives way first. */
export function prose(text: string): Shrinkable {
  return (maxBytes) => shorten(text, maxBytes);
}

/** As many whole lines as fit, from the top. */
export function lines(all: string[]): Shrinkable {
  return (maxBytes) => {
    let used = 0;
    const shown = all.filter((line) => {
      used += bytes(line) + 1;
      return used <= maxBytes - 24;
    });
    const rest = all.length - shown.length;
    return [...shown, ...(rest > 0 && shown.length > 0 ? [`(and ${rest} more)`] : [])].join('\n');
  };
}

export function shorten(text: string, maxBytes: number): string {
  const buffer = Buffer.from(text);
  if (buffer.length <= maxBytes) return text;
  // The margin is for the mark, and for a character that a cut splits.
  const half = Math.floor(maxBytes / 2) - 12;
  return half > 0 ? `${buffer.subarray(0, half)}\n[…]\n${buffer.subarray(-half)}` : '';
}
