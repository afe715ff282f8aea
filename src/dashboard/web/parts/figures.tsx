import type { JSX } from 'preact';
import type { Rate } from '../../../analytics/figures.ts';
import type { Cost } from '../../../analytics/summary.ts';
import { NONE, rateText, sampleText } from '../words.ts';
import { Notes } from './quoted.tsx';
import { figureColumn, type TableColumn } from './table.tsx';

/** `basis` is what it rests on, such as the size of its sample. */
export type Figure = [label: string, value: string, basis: string, unit?: string];

export function FigureRow({ figures }: { figures: readonly Figure[] }): JSX.Element {
  return (
    <dl class="figures">
      {figures.map(([label, value, basis, unit]) => (
        <div key={label}>
          <dt class="note">{label}</dt>
          <dd class="value">
            {value}
            {unit && value !== NONE && <small class="dim"> {unit}</small>}
          </dd>
          <dd class="tiny dim">{basis}</dd>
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
export function CostKey({ costs }: { costs: readonly (Omit<Cost, 'usage'> | null)[] }): JSX.Element {
  const meanings = [
    costs.some((cost) => cost?.cost_estimated) && '~ marks a cost that is partly estimated.',
    costs.some((cost) => cost?.cost_incomplete) &&
      '+ or ? marks a cost that leaves out tokens with no known price, or work that was handed out.',
  ];
  return <Notes notes={[meanings.filter(Boolean).join(' ')]} />;
}
