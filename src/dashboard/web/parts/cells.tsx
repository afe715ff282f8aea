import type { JSX } from 'preact';
import type { Rate } from '../../../analytics/figures.ts';
import type { Cost } from '../../../analytics/summary.ts';
import { rateText, sampleText } from '../words.ts';

export function RateCell({ rate }: { rate: Rate }): JSX.Element {
  return (
    <>
      {rateText(rate)}
      {rate.of > 0 && <p class="note">{sampleText(rate)}</p>}
    </>
  );
}

/** What the marks on these costs mean, where there are any. */
export function CostKey({ costs }: { costs: readonly (Omit<Cost, 'usage'> | null)[] }): JSX.Element | null {
  const meanings = [
    costs.some((cost) => cost?.cost_estimated) && '~ marks a cost that is partly estimated.',
    costs.some((cost) => cost?.cost_incomplete) && '+ or ? marks a cost that leaves out tokens with no known price.',
  ];
  const key = meanings.filter(Boolean).join(' ');
  return key === '' ? null : <p class="note">{key}</p>;
}
