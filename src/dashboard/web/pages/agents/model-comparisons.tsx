import { dot, type PlotOptions, ruleX, ruleY } from '@observablehq/plot';
import type { JSX } from 'preact';
import type { ModelComparison, ModelRecord } from '../../../../analytics/model-comparison.ts';
import { Chart } from '../../charts/chart.tsx';
import { Card } from '../../parts/card.tsx';
import { Notes, Quoted } from '../../parts/quoted.tsx';
import { DataTable, figureColumn, type TableColumn } from '../../parts/table.tsx';
import { numberText, rateText, usdText } from '../../words.ts';

const COLUMNS: TableColumn<ModelRecord>[] = [
  { title: 'Model', kind: 'wide', cell: ({ model }) => <Quoted text={model} /> },
  figureColumn('Runs', ({ runs }) => numberText(runs)),
  figureColumn('First pass', ({ first_pass }) => rateText({ count: first_pass, of: 1 })),
  figureColumn('Stage cost', ({ stage_cost_usd }) => usdText(stage_cost_usd)),
  figureColumn('Run cost', ({ run_cost_usd }) => usdText(run_cost_usd)),
];

const POINTS = new Intl.NumberFormat('en', { signDisplay: 'exceptZero', maximumFractionDigits: 0 });
const points = (share: number): string => POINTS.format(100 * share).replace('-', '−');

export function drawComparison({ stage, complexities, cheaper, dearer, difference }: ModelComparison): JSX.Element {
  const title = `${cheaper.model} against ${dearer.model}, at ${stage}`;
  const { estimate, low, high } = difference;
  const finding = `First-pass rate of ${cheaper.model}, less that of ${dearer.model}: ${points(estimate)} points (95% interval ${points(low)} to ${points(high)})`;
  const about = `Like with like, over the kinds of task that both did: ${complexities.join(', ')}`;
  return (
    <Card key={title} title={<Quoted text={title} />} about={<Quoted text={about} />}>
      <div class="columns comparison">
        <DataTable label={title} columns={COLUMNS} rows={[cheaper, dearer]} />
        <div>
          <Notes notes={[finding]} />
          <Chart label="The difference and its interval, against zero" data={difference} draw={intervalChart} />
        </div>
      </div>
    </Card>
  );
}

function intervalChart({ estimate, low, high }: ModelComparison['difference']): PlotOptions {
  const reach = Math.max(0.1, -low, high);
  return {
    height: 84,
    margin: 16,
    marginBottom: 24,
    x: { domain: [-reach, reach], nice: true, ticks: 5, tickSize: 0, tickPadding: 9, tickFormat: points, grid: true },
    marks: [
      ruleX([0], { stroke: 'var(--ink-soft)' }),
      ruleY([estimate], { y: null, x1: low, x2: high, stroke: 'var(--series-1)', strokeWidth: 3 }),
      dot([estimate], { x: estimate, r: 6, fill: 'var(--series-1)', stroke: 'var(--surface)', strokeWidth: 2 }),
    ],
  };
}
