import type { ComponentChildren, JSX } from 'preact';
import { useSteady } from '../state/steady.ts';
import { Card } from './card.tsx';
import { Notes, type NoteText } from './quoted.tsx';

export interface TableColumn<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** Shown beneath the cell. */
  notes?(row: Row): NoteText[];
  /** `figure` is set to the right, `wide` takes the room that is left, and `tight` never wraps. */
  kind?: 'figure' | 'wide' | 'tight';
}

export function figureColumn<Row>(title: string, cell: TableColumn<Row>['cell']): TableColumn<Row> {
  return { title, kind: 'figure', cell };
}

interface Props<Row> {
  label: string;
  /** The first names the row. */
  columns: readonly TableColumn<Row>[];
  rows: readonly Row[];
  /** Tells a row from the others. Needed wherever rows come and go, or change places. */
  keyOf?: (row: Row) => string;
}

/** On a narrow screen, each row becomes a small list of its cells. */
export function DataTable<Row>({ label, columns, rows: latest, keyOf }: Props<Row>): JSX.Element {
  const { rows, onPointerMove } = useSteady(latest);
  const cellsOf = (row: Row): JSX.Element[] =>
    columns.map((column, index) => {
      const Cell = index === 0 ? 'th' : 'td';
      return (
        <Cell scope={index === 0 ? 'row' : undefined} class={column.kind} data-title={column.title}>
          {column.cell(row)}
          <Notes notes={column.notes?.(row) ?? []} />
        </Cell>
      );
    });
  return (
    <div class="table" role="group" aria-label={label} tabIndex={0} onPointerMove={keyOf && onPointerMove}>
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
            <tr key={keyOf?.(row) ?? index}>{cellsOf(row)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

type TableCardProps<Row> = Props<Row> & { about?: string; empty?: string };

/** The table's label is the card's title. `empty` is said when there is no row. */
export function TableCard<Row>({ about, empty = 'None.', ...table }: TableCardProps<Row>): JSX.Element {
  return (
    <Card title={table.label} about={about} empty={table.rows.length === 0 && empty}>
      <DataTable {...table} />
    </Card>
  );
}
