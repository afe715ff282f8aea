import type { JSX } from 'preact';
import { costText, tokensText } from '../../../../analytics/format.ts';
import type { Cost, RunSummary } from '../../../../analytics/summary.ts';
import type { Usage } from '../../../../protocol/usage.ts';
import { Bars } from '../../charts/bars.tsx';
import { Card, Nothing } from '../../parts/card.tsx';
import { Quoted } from '../../parts/quoted.tsx';
import { DataTable, type TableColumn } from '../../parts/table.tsx';
import { stageName } from './stages.tsx';

type Row = Cost & { name: string };

function tokens(title: string, kind: keyof Usage): TableColumn<Row> {
  return { title, kind: 'figure', cell: ({ usage }) => tokensText(usage[kind]) };
}

const COLUMNS: TableColumn<Row>[] = [
  { title: 'Stage', kind: 'wide', cell: ({ name }) => <Quoted text={name} /> },
  tokens('Input', 'input_tokens'),
  tokens('Output', 'output_tokens'),
  tokens('Cache read', 'cache_read_tokens'),
  tokens('Cache write', 'cache_write_tokens'),
];

export function StageCosts({ summary: { cost, stages } }: { summary: RunSummary }): JSX.Element {
  const rows = stages.flatMap((stage) => (stage.cost ? { ...stage.cost, name: stageName(stage) } : []));
  if (cost === null || rows.length === 0) {
    return (
      <Card title="Cost by stage">
        <Nothing>
          {stages.length === 0 ? 'No stage has begun.' : 'Usage is hidden, or its stages were handed out.'}
        </Nothing>
      </Card>
    );
  }
  return (
    <>
      <Card title="Cost by stage">
        <Bars
          bars={rows.map((row) => ({ name: row.name, amount: row.usage.cost_usd, text: costText(row) }))}
          full={cost.usage.cost_usd}
        />
      </Card>
      <Card title="Tokens by stage">
        <DataTable label="Tokens by stage" columns={COLUMNS} rows={[...rows, { ...cost, name: 'Whole run' }]} />
      </Card>
    </>
  );
}
