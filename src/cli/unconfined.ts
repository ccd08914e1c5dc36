import { agentMark } from '../run/control/human.ts';
import type { Asker } from '../run/start/confining.ts';
import { type Consent, rememberConsent } from '../system/sandbox/consent.ts';
import type { NoSandbox } from '../system/sandbox/sandbox.ts';
import type { Live } from '../views/live.ts';
import { ask, willAsk } from './ask.ts';
import type { CommonFlags } from './output.ts';

/** Asks a human at a terminal, and at most once, since the members of a council start together. */
export function unconfinedAsker(home: string, live: Live, flags: CommonFlags, signal: AbortSignal): Required<Asker> {
  const askOnce = async ({ problem, hint = '' }: NoSandbox): Promise<Consent | undefined> => {
    if (!willAsk(flags) || agentMark()) return undefined;
    live.pause();
    live.print(
      [
        ['No sandbox', problem],
        ['To get one', ...hint.split('\n')],
        ['Without one', 'An agent has your rights. It can read your secrets, and change any of your files.'],
      ],
      '\n',
    );
    if (!(await ask('Let agents run without a sandbox on this machine, now and later?', flags, signal, false)))
      return undefined;
    const consent = rememberConsent(home);
    live.print([['To take back', consent.undo]], '\n');
    return consent;
  };
  let answer: Promise<Consent | undefined> | undefined;
  return {
    askUnconfined(lack) {
      answer ??= askOnce(lack);
      return answer;
    },
  };
}
