import type { ComponentChildren, JSX } from 'preact';

export interface TableColumn<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** `figure` is set to the right, `wide` takes the room that is left, and `tight` never wraps. */
  kind?: 'figure' | 'wide' | 'tight';
}

interface Props<Row> {
  label: string;
  /** The first names the row. */
  columns: readonly TableColumn<Row>[];
  rows: readonly Row[];
}

/** On a narrow screen, each row becomes a small list of its cells. */
export function DataTable<Row>({ label, columns, rows }: Props<Row>): JSX.Element {
  const [first, ...others] = columns;
  return (
    <div class="table" role="group" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map(({ title, kind }) => (
              <th key={title} scope="col" class={kind}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              <th scope="row" class={first?.kind}>
                {first?.cell(row)}
              </th>
              {others.map((column) => (
                <td key={column.title} class={column.kind} data-title={column.title}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
