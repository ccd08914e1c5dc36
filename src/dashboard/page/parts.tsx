import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { grouped } from '../../core/words.ts';
import { MEANINGS } from '../../views/terms.ts';
import type { Row } from '../../views/text.ts';
import type { Page } from '../data/paging.ts';

const TYPING_MS = 200;
const SETTLE_MS = 1000;
/** What only a human can settle. */
const NEEDS = ['blocked', 'gate', 'missed', 'flipped', 'does-not-fit', 'question', 'cut short', 'apply cut short'];
const UNAPPLIED = ['not applied', 'partly applied'];
/** The statuses and verdicts of each colour. */
const TONES = {
  good: ['success', 'no-op', 'promoted', 'confirmed', 'pass', 'applied', 'all is well'],
  bad: ['regressed', 'error', 'refuted', 'failing', 'fail', 'blocking'],
  warn: [
    ...NEEDS,
    ...UNAPPLIED,
    'stalled',
    'exhausted',
    'unconfirmed',
    'rejected',
    'dropped',
    'untested',
    'never read',
  ],
  live: ['running', 'waiting', 'open', 'being checked'],
};

interface Parent {
  children: ComponentChildren;
}

export function toneOf(status = ''): string {
  return Object.entries(TONES).find(([, statuses]) => statuses.includes(status))?.[0] ?? 'plain';
}

export function Badge({ status, label = status }: { status: string; label?: string }): VNode {
  return (
    <span class={`badge ${toneOf(status)}`} title={MEANINGS[status]}>
      {label}
    </span>
  );
}

export function Card({ title, note, tone = '', children }: Parent & Record<'title', string> & Extras): VNode {
  return (
    <section class={`card ${tone}`}>
      <header>
        <h2>{title}</h2>
        {note && <span class="dim">{note}</span>}
      </header>
      {children}
    </section>
  );
}

type Extras = Partial<Record<'note' | 'tone', string>>;

/** The terminal's rows. One without lines is left out. */
export function Rows({ rows }: { rows: Row[] }): VNode {
  const shown = rows.filter((row) => row.length > 1);
  return (
    <dl class="rows">
      {shown.map(([label, ...lines]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>
            {lines.map((line) => (
              <p class={line.startsWith('  ') ? 'mono' : ''}>{line}</p>
            ))}
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** What is folded away is not drawn. */
export function Fold({
  head,
  isOpen = false,
  children,
}: Parent & { head: ComponentChildren; isOpen?: boolean }): VNode {
  const [open, setOpen] = useState(isOpen);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{typeof head === 'string' ? <span class="grow">{head}</span> : head}</summary>
      {open && children}
    </details>
  );
}

export function Pager({ of, name, turn }: { of: Page<unknown>; name: string; turn(page: number): void }): VNode | null {
  const { page, size, total } = of;
  if (total <= size) return null;
  const last = Math.ceil(total / size) - 1;
  const steps = Object.entries({ First: 0, Previous: page - 1, Next: page + 1, Last: last });
  return (
    <nav class="bar" aria-label={`Pages of ${name}`}>
      <span class="dim grow">{`${grouped(page * size + 1)}–${grouped(page * size + of.rows.length)} of ${grouped(total)}`}</span>
      {steps.map(([label, to]) => (
        <button key={label} type="button" aria-disabled={to === page || to < 0 || to > last} onClick={() => turn(to)}>
          {label}
        </button>
      ))}
    </nav>
  );
}

export function Search({ label, text, find }: { label: string; text: string; find(text: string): void }): VNode {
  const pause = useRef<number>(undefined);
  const [value, setValue] = useState(text);
  const latest = useRef(find);
  latest.current = find;
  useEffect(() => () => clearTimeout(pause.current), []);
  const typed = (next: string): void => {
    setValue(next);
    clearTimeout(pause.current);
    pause.current = window.setTimeout(() => latest.current(next), TYPING_MS);
  };
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={value}
      onInput={(e) => typed(e.currentTarget.value)}
    />
  );
}

export function Trouble({ error }: { error?: string }): VNode | null {
  if (!error) return null;
  return (
    <p class="notice bad" role="alert">
      {error}
    </p>
  );
}

/** A button that moves into another's place must not get the click that was meant for that one. */
export function useSettled(layout: string): boolean {
  const [settled, setSettled] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(setSettled, SETTLE_MS, layout);
    return () => {
      clearTimeout(timer);
      setSettled(undefined);
    };
  }, [layout]);
  return settled === layout;
}

export function useTitle(title = 'Pawl'): void {
  useEffect(() => {
    document.title = title;
  }, [title]);
}

export function when(time: number | string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}
