import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Rate } from '../../../analytics/figures.ts';
import type { Tone } from '../../../views/layout/document.ts';
import { Card, type CardProps } from '../parts/card.tsx';
import { Quoted } from '../parts/quoted.tsx';
import { useSteady } from '../state/steady.ts';
import { rateText, sampleText } from '../words.ts';

export interface Bar {
  name: string;
  href?: string;
  amount: number;
  /** The amount in words, and what it rests on. */
  text: string;
  basis?: string;
  tone?: Tone;
  /** The amount is a rate, from 0 to 1. */
  isRate?: boolean;
}

interface Props extends CardProps {
  bars: readonly Bar[];
  /** The whole of which each amount is a share. Without one or rates, the largest amount fills the width. */
  full?: number;
}

const FIRST_BARS = 10;

export function rateBar(name: string, rate: Rate): Bar {
  return { name, amount: rate.rate ?? 0, text: rateText(rate), basis: sampleText(rate), isRate: true };
}

export function longestFirst(bars: readonly Bar[]): Bar[] {
  return bars.toSorted((a, b) => b.amount - a.amount);
}

/** A bar chart made of text, so that it reads aloud and any name fits. `empty` is said when there is no bar. */
export function BarsCard({ bars: latest, full: whole, empty = 'None.', children, ...card }: Props): JSX.Element {
  const [all, setAll] = useState(false);
  const { rows: bars, onPointerMove } = useSteady(latest);
  const full = bars.some(({ isRate }) => isRate) ? 1 : whole;
  const longest = full ?? Math.max(...bars.map(({ amount }) => amount));
  return (
    <Card {...card} empty={bars.length === 0 && empty}>
      <ul class={full === undefined ? 'bars stack' : 'bars stack shares'} onPointerMove={onPointerMove}>
        {(all ? bars : bars.slice(0, FIRST_BARS)).map(({ name, href, amount, text, basis, tone }) => (
          <li key={name}>
            <span>
              <Quoted text={name} href={href} />
            </span>
            <span>
              {basis && <span class="note">{basis} </span>}
              <strong>{text}</strong>
            </span>
            <span class={`track ${tone ?? 'plain'}`}>
              {amount > 0 && <span style={{ width: `${(100 * amount) / longest}%` }} />}
            </span>
          </li>
        ))}
      </ul>
      {bars.length > FIRST_BARS && (
        <button type="button" class="small more" onClick={() => setAll(!all)}>
          {all ? 'Show fewer' : `Show all ${bars.length}`}
        </button>
      )}
      {children}
    </Card>
  );
}
