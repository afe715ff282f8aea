import type { JSX } from 'preact';
import type { Rate } from '../../../analytics/figures.ts';
import type { Cost } from '../../../analytics/summary.ts';
import { rateText, sampleText } from '../words.ts';
import { figureColumn, type TableColumn } from './table.tsx';

export interface Figure {
  label: string;
  value: string;
  unit?: string;
  /** What it rests on, such as the size of its sample. */
  basis: string;
}

export function FigureRow({ figures }: { figures: readonly Figure[] }): JSX.Element {
  return (
    <dl class="figures">
      {figures.map(({ label, value, unit, basis }) => (
        <div key={label}>
          <dt class="note">{label}</dt>
          <dd class="value">
            {value}
            {unit && <small class="dim"> {unit}</small>}
          </dd>
          <dd class="basis dim">{basis}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A share, with its sample beneath. */
export function rateColumn<Row>(title: string, rateIn: (row: Row) => Rate): TableColumn<Row> {
  return {
    ...figureColumn(title, (row) => rateText(rateIn(row))),
    notes: (row) => [rateIn(row).of > 0 && sampleText(rateIn(row))],
  };
}

/** What the marks on these costs mean, where there are any. */
export function CostKey({ costs }: { costs: readonly (Omit<Cost, 'usage'> | null)[] }): JSX.Element | null {
  const meanings = [
    costs.some((cost) => cost?.cost_estimated) && '~ marks a cost that is partly estimated.',
    costs.some((cost) => cost?.cost_incomplete) &&
      '+ or ? marks a cost that leaves out tokens with no known price, or work that was handed out.',
  ];
  const key = meanings.filter(Boolean).join(' ');
  return key === '' ? null : <p class="note">{key}</p>;
}
