import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Suggestion } from '../../../views/layout/document.ts';
import { Icon } from './icon.tsx';
import { Quoted } from './quoted.tsx';

const COPIED_MS = 2000;

export function Commands({ items }: { items: readonly Suggestion[] }): JSX.Element {
  return (
    <ul class="commands stack">
      {items.map(({ command, why }) => (
        <li key={command}>
          <p>{why}</p>
          <div class="row">
            <code>
              {command.split(' ').flatMap((word, index) => [index > 0 && ' ', <Quoted key={index} text={word} />])}
            </code>
            {/* Browsers offer no clipboard to a page from another machine over plain HTTP. */}
            {isSecureContext && <CopyButton text={command} />}
          </div>
        </li>
      ))}
    </ul>
  );
}

function CopyButton({ text }: { text: string }): JSX.Element {
  const [outcome, setOutcome] = useState<'Copied' | 'Not copied' | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => setOutcome(null), COPIED_MS);
    return () => clearTimeout(timer);
  }, [outcome]);
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(text).then(
      () => setOutcome('Copied'),
      () => setOutcome('Not copied'),
    );
  return (
    <>
      <button type="button" class="quiet" aria-label={`Copy ${text}`} onClick={() => void copy()}>
        <Icon name={outcome === null ? 'copy' : outcome === 'Copied' ? 'check' : 'cross'} />
      </button>
      <span class="unseen" role="status">
        {outcome}
      </span>
    </>
  );
}
