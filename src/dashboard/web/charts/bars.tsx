import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Tone } from '../../../views/layout/document.ts';
import { Nothing } from '../parts/card.tsx';
import { Quoted } from '../parts/quoted.tsx';

export interface Bar {
  name: string;
  href?: string;
  amount: number;
  /** The amount in words, and what it rests on. */
  text: string;
  basis?: string;
  tone?: Tone;
}

interface Props {
  bars: readonly Bar[];
  /** The whole of which each amount is a share. Without one, the largest amount fills the width. */
  full?: number;
  /** Said when there is no bar. */
  empty?: string;
}

const FIRST_BARS = 10;

/** A bar chart made of text, so that it reads aloud and any name fits. */
export function Bars({ bars, full, empty = 'None.' }: Props): JSX.Element {
  const [all, setAll] = useState(false);
  if (bars.length === 0) return <Nothing>{empty}</Nothing>;
  const longest = full ?? Math.max(...bars.map(({ amount }) => amount));
  return (
    <>
      <ul class={full === undefined ? 'bars' : 'bars shares'}>
        {(all ? bars : bars.slice(0, FIRST_BARS)).map(({ name, href, amount, text, basis, tone }, index) => (
          <li key={index}>
            <span class="name">
              {href ? (
                <a href={href}>
                  <Quoted text={name} />
                </a>
              ) : (
                <Quoted text={name} />
              )}
            </span>
            <span class="amount">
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
    </>
  );
}
