import { useState } from 'preact/hooks';

const SETTLE_MS = 2000;

// Each entry of the browser's history keeps its pages, its searches and how far it was scrolled.

const scrolls = new Map<number, number>();
let entry = 0;

/** As `useState`, and Back returns to it. */
export function useKept<T>(name: string, initial: T): [T, (value: T) => void] {
  const [value, setValue] = useState<T>(history.state?.[name] ?? initial);
  const keep = (next: T): void => {
    history.replaceState({ ...history.state, [name]: next }, '');
    setValue(next);
  };
  return [value, keep];
}

/** Calls `show` now, and for each new place. */
export function followPlaces(show: () => void): void {
  history.scrollRestoration = 'manual';
  const arrive = (): void => {
    scrolls.set(entry, scrollY);
    entry = history.state?.entry ?? Math.random();
    history.replaceState({ ...history.state, entry }, '');
    show();
    scrollWhileLoading(scrolls.get(entry) ?? 0);
  };
  addEventListener('hashchange', () => {
    arrive();
    document.querySelector('main')?.focus({ preventScroll: true });
  });
  arrive();
}

/** The page grows as its parts come. */
function scrollWhileLoading(top: number): void {
  const own = entry;
  const sizes = new ResizeObserver(() => {
    if (own === entry) scrollTo(0, top);
    if (own !== entry || scrollY >= top - 1) sizes.disconnect();
  });
  scrollTo(0, top);
  if (top > 0) sizes.observe(document.body);
  setTimeout(() => sizes.disconnect(), SETTLE_MS);
}

/** For when the button that had the focus is about to go. */
export function focusOn(id: string): void {
  document.getElementById(id)?.focus();
}
