import type { JSX } from 'preact';
import { costText, tokensText } from '../../../../analytics/format.ts';
import type { Cost, RunSummary } from '../../../../analytics/summary.ts';
import type { Usage } from '../../../../protocol/usage.ts';
import { BarsCard } from '../../charts/bars.tsx';
import { Card } from '../../parts/card.tsx';
import { Quoted } from '../../parts/quoted.tsx';
import { TableCard, type TableColumn } from '../../parts/table.tsx';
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
    const why = stages.length === 0 ? 'No stage has begun.' : 'Usage is hidden, or its stages were handed out.';
    return <Card title="Cost by stage" empty={why} />;
  }
  const bars = rows.map((row) => ({ name: row.name, amount: row.usage.cost_usd, text: costText(row) }));
  return (
    <>
      <BarsCard title="Cost by stage" bars={bars} full={cost.usage.cost_usd} />
      <TableCard label="Tokens by stage" columns={COLUMNS} rows={[...rows, { ...cost, name: 'Whole run' }]} />
    </>
  );
}
