import type { VNode } from 'preact';
import { Badge } from './parts.tsx';

interface Props {
  status: string;
  label?: string;
  title: string;
  lines: string[];
  /** The place that it leads to. */
  to?: string | null;
  aside?: string;
}

/** One run, loop, item or attempt in a list of them. */
export function Line({ status, label, title, lines, to, aside }: Props): VNode {
  return (
    <li>
      <Badge status={status} label={label} />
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
