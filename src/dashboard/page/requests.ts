import { useEffect, useState } from 'preact/hooks';

const POLL_MS = 300;
const REFUSED = 400;
const GONE = 'The dashboard does not answer. Start pawl ui again, and open the address that it prints.';

export interface Asked<T> {
  data?: T;
  error?: string;
}

async function request(path: string, init?: RequestInit): Promise<string> {
  const response = await fetch(`api/${path}`, init).catch(() => undefined);
  if (response?.ok) return response.text();
  const refusal = await response?.json().catch(() => undefined);
  throw new Error(refusal?.error ?? GONE, { cause: response?.status });
}

/**
 * Asks again when `version` changes, or all the time if that is `live`. The last answer stays until the next comes,
 * or until a refusal: what a removed or damaged run once said no longer holds.
 */
export function useData<T>(path: string, version: string): Asked<T> {
  const [asked, setAsked] = useState<Asked<T>>({});
  useEffect(() => {
    let isWanted = true;
    let last = '';
    const ask = async (): Promise<void> => {
      if (!isWanted) return;
      try {
        const text = await request(path);
        if (isWanted && text !== last) setAsked({ data: JSON.parse(text) });
        last = text;
      } catch (error) {
        last = '';
        const { message, cause } = error as Error;
        if (isWanted) setAsked(({ data }) => ({ data: cause === REFUSED ? undefined : data, error: message }));
      }
      if (version === 'live') setTimeout(ask, POLL_MS);
    };
    void ask();
    return () => {
      isWanted = false;
    };
  }, [path, version]);
  return asked;
}

export interface Action {
  /** False if it was refused. */
  post(path: string, body: object): Promise<boolean>;
  isBusy: boolean;
  /** What the last one did, where there is something to tell. */
  done?: string;
  error?: string;
}

export function useAction(): Action {
  const [progress, setProgress] = useState<Omit<Action, 'post'>>({ isBusy: false });
  const post = async (path: string, body: object): Promise<boolean> => {
    setProgress({ isBusy: true });
    const result: Pick<Action, 'done' | 'error'> = await request(path, {
      method: 'POST',
      body: JSON.stringify(body),
    }).then(JSON.parse, ({ message }: Error) => ({ error: message }));
    setProgress({ ...result, isBusy: false });
    return result.error === undefined;
  };
  return { ...progress, post };
}
