import type { JSX } from 'preact';
import type { Rate } from '../../../analytics/figures.ts';
import type { Cost } from '../../../analytics/summary.ts';
import { costKey, rateText, sampleText } from '../words.ts';

export function RateCell({ rate }: { rate: Rate }): JSX.Element {
  return (
    <>
      {rateText(rate)}
      {rate.of > 0 && <p class="note">{sampleText(rate)}</p>}
    </>
  );
}

export function CostKey({ costs }: { costs: readonly (Omit<Cost, 'usage'> | null)[] }): JSX.Element | null {
  const key = costKey(costs);
  return key === '' ? null : <p class="note">{key}</p>;
}
