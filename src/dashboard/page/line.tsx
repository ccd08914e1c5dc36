import type { VNode } from 'preact';
import { Badge } from './parts.tsx';

interface Props {
  word: string;
  title: string;
  lines: string[];
  /** The place that it leads to. */
  to?: string | null;
  aside?: string;
}

/** One run, loop, item or attempt in a list of them. */
export function Line({ word, title, lines, to, aside }: Props): VNode {
  return (
    <li>
      <Badge word={word} />
      <div>
        {to ? <a href={`#/${to}`}>{title}</a> : <strong>{title}</strong>}
        {lines.map((line) => (
          <p class="dim">{line}</p>
        ))}
      </div>
      {aside && <span class="dim aside">{aside}</span>}
    </li>
  );
}
