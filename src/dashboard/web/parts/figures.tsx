import type { JSX } from 'preact';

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
