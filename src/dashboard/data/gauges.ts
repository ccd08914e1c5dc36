import { dollars, duration, grouped } from '../../core/words.ts';
import type { RunView } from '../../views/model.ts';
import { costText, spentMs } from '../../views/text.ts';

/** One figure of spend against its budget. */
export interface Gauge {
  name: string;
  spent: string;
  limit?: string;
  share?: number;
}

/** A figure that nobody has reported is not zero. Where no agent reports any, only its limit earns it a place. */
export function gaugesOf(view: RunView): Gauge[] {
  const { budget, spend, items } = view;
  const each = budget.attempts !== null &&
    items && { limit: `in all, up to ${budget.attempts} an item`, share: undefined };
  const tokens = gauge('Tokens', spend.tokens || null, budget.tokens, grouped);
  const cost = gauge('Cost', spend.cost, budget.cost, dollars);
  return [
    { ...gauge('Attempts', spend.attempts, budget.attempts, grouped), ...each },
    gauge('Time', spentMs(view), budget.timeMs, duration),
    ...(spend.tokens > 0 || tokens.limit ? [tokens] : []),
    ...(spend.cost !== null ? [{ ...cost, spent: costText(spend) }] : spend.tokens > 0 || cost.limit ? [cost] : []),
  ];
}

function gauge(name: string, spent: number | null, limit: number | null, format: (amount: number) => string): Gauge {
  return {
    name,
    spent: spent === null ? 'unknown' : format(spent),
    limit: limit === null ? undefined : `of ${format(limit)}`,
    share: limit && spent !== null ? spent / limit : undefined,
  };
}
