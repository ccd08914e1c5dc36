import type { VNode } from 'preact';
import { Badge } from './parts.tsx';

interface Props {
  status: string;
  label?: string;
  title: string;
  lines: (string | undefined)[];
  /** A second badge. */
  tag?: string;
  /** The place that it leads to. */
  to?: string | null;
  aside?: string;
}

/** One run, loop, item or attempt in a list of them. */
export function Line({ status, label, title, lines, tag, to, aside }: Props): VNode {
  return (
    <li>
      <Badge status={status} label={label} />
      <div>
        {to ? <a href={`#/${to}`}>{title}</a> : <strong>{title}</strong>}
        {lines.map((line) => line && <p class="dim">{line}</p>)}
      </div>
      <span class="dim aside">
        {tag && <Badge status={tag} />} {aside}
      </span>
    </li>
  );
}
