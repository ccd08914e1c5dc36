import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RunPage } from '../data/run.ts';
import type { Step } from '../data/steps.ts';
import { Card, Fold, Rows, Trouble, useSettled } from './parts.tsx';
import { focusOn } from './place.ts';
import { useAction } from './requests.ts';

/** Where the work is, and what can be done with it: by a button, or else in a terminal. */
export function Next({ view }: { view: RunPage }): VNode | null {
  const { run, steps, snapshot, delivery, noGates, gates, now } = view;
  const { post, isBusy, done, error } = useAction();
  const [pressed, setPressed] = useState<Step>();
  const buttons = noGates ? [] : steps.filter(({ label }) => label);
  const isSettled = useSettled(JSON.stringify([buttons, snapshot]));
  const isAnswerable = gates.length > 0 && !noGates;
  const press = async (step: Step): Promise<void> => {
    setPressed(step);
    await post(`runs/${run}/steps`, { command: step.command, snapshot });
    focusOn('done');
  };
  if (steps.length === 0 && delivery.every((row) => row.length < 2) && !done) return null;
  // The nearest attempt is offered above, and has no button.
  const hasOffer = steps.some(({ command }) => command.startsWith('pawl apply --attempt'));
  const isNeeded = hasOffer || (buttons.length === 0 && !isAnswerable && !now && !isBusy);
  return (
    <Card title="What next">
      <Rows rows={delivery} />
      {(buttons.length > 0 || isBusy) && (
        <div class="bar">
          {isBusy ? (
            <button type="button" disabled>
              {pressed?.doing}
            </button>
          ) : (
            buttons.map((step, i) => (
              <button
                key={step.command}
                type="button"
                class={i === 0 && !step.command.startsWith('pawl undo') ? 'primary' : ''}
                title={step.command}
                disabled={!isSettled}
                onClick={() => press(step)}
              >
                {step.label}
              </button>
            ))
          )}
        </div>
      )}
      <div id="done" role="status" tabIndex={-1} class={done || error ? '' : 'unseen'}>
        {done} <Trouble error={error} />
      </div>
      {noGates && steps.some(({ label }) => label) && (
        <p class="dim">This dashboard has no buttons for these. They are for a human, and {noGates}.</p>
      )}
      {steps.length > 0 && (
        <Fold key={isNeeded} head="In a terminal" isOpen={isNeeded}>
          <Commands steps={steps} />
        </Fold>
      )}
    </Card>
  );
}

function Commands({ steps }: { steps: Step[] }): VNode {
  const [copied, setCopied] = useState('');
  const copy = (command: string): Promise<void> =>
    navigator.clipboard.writeText(command).then(() => setCopied(command));
  return (
    <div class="commands">
      {steps.map(({ command }) => (
        <div key={command} class="command">
          <code>{command}</code>
          <button type="button" aria-label={`Copy ${command}`} onClick={() => copy(command)}>
            {copied === command ? 'Copied' : 'Copy'}
          </button>
        </div>
      ))}
    </div>
  );
}
