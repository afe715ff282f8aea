import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { SCORE_LABELS } from '../../../../analytics/format.ts';
import type { Report } from '../../../../analytics/report.ts';
import { SCORES, type ScoreName } from '../../../../analytics/summary.ts';
import type { Trend, TrendPoint } from '../../../../analytics/trend.ts';
import { count } from '../../../../support/text.ts';
import { bucketText, OverTime, type Series } from '../../charts/over-time.tsx';
import { Card, type CardProps } from '../../parts/card.tsx';
import { DataTable, figureColumn, type TableColumn } from '../../parts/table.tsx';
import { codeText, meanText, movementText, NONE, rateText, sampleText, usdText } from '../../words.ts';

const COST: Series = {
  name: 'Cost',
  value: (point) => point.cost_usd,
  text: (point) =>
    point.cost_usd === null
      ? NONE
      : `${usdText(point.cost_usd)}${point.cost_incomplete ? '+' : ''} (${count(point.runs, 'run')})`,
};

const PER_APPROVED: Series = {
  name: 'Per approved task',
  value: (point) => point.cost_per_approved_usd,
  text: (point) => usdText(point.cost_per_approved_usd),
};

const RATES = (['first_pass_approval', 'rework'] as const).map((key): Series & { key: typeof key } => ({
  key,
  name: key === 'rework' ? 'Rework' : 'First-pass approval',
  value: (point) => point[key].rate,
  text: (point) => (point[key].of === 0 ? NONE : `${rateText(point[key])} (${sampleText(point[key])})`),
}));

const COST_AXIS = { tickFormat: dollarTick, nice: true };
const SHARE_AXIS = { domain: [0, 1], ticks: [0, 0.25, 0.5, 0.75, 1], tickFormat: '.0%' };
const SCORE_AXIS = { domain: [1, 10], ticks: [1, 4, 7, 10] };

function scoreSeries(name: ScoreName): Series {
  return {
    name: SCORE_LABELS[name],
    value: ({ scores }) => scores[name].mean,
    text: ({ scores: { [name]: score } }) =>
      score.of === 0 ? NONE : `${meanText(score)} (${count(score.of, 'review')})`,
  };
}

export function CostTrend({ report }: { report: Report }): JSX.Element {
  const { trend, usage, cost_estimated, cost_incomplete } = report;
  const about = `By ${trend.bucket}${cost_estimated ? ', partly estimated' : ''}${cost_incomplete ? ', without unpriced tokens' : ''}`;
  const empty = !usage?.cost_usd && 'No cost is known for these runs.';
  return (
    <TrendCard title="Cost" about={about} trend={trend} series={[COST, PER_APPROVED]} empty={empty}>
      <OverTime kind="Bar" trend={trend} series={[COST]} height={228} y={COST_AXIS} />
    </TrendCard>
  );
}

function dollarTick(amount: number): string {
  if (amount >= 1000) return `$${amount / 1000}k`;
  return Number.isInteger(amount) ? `$${amount}` : `$${amount.toLocaleString('en', { minimumFractionDigits: 2 })}`;
}

export function RateTrend({ report: { trend, rework } }: { report: Report }): JSX.Element {
  const about = `By ${trend.bucket}. A larger dot has more runs behind it.`;
  const empty = rework.of === 0 && 'No run has finished.';
  return (
    <TrendCard title="First pass and rework" about={about} trend={trend} series={RATES} empty={empty}>
      <ul class="legend note row wrap">
        {RATES.map(({ key, name }) => (
          <li key={key}>{`${name}: ${movementText(trend.directions[key])}`}</li>
        ))}
      </ul>
      <OverTime kind="Line" trend={trend} series={RATES} height={200} y={SHARE_AXIS} />
    </TrendCard>
  );
}

export function ScoreTrends({ report: { trend, scores } }: { report: Report }): JSX.Element {
  const about = `The code, and the three links of the chain, out of 10, by ${trend.bucket}`;
  const empty = SCORES.every((name) => scores[name].of === 0) && 'No run has had a review.';
  return (
    <TrendCard title="Reviewers' scores" about={about} trend={trend} series={SCORES.map(scoreSeries)} empty={empty}>
      <div class="multiples">
        {SCORES.map((name) => (
          <div key={name}>
            <h3>{SCORE_LABELS[name]}</h3>
            <p class="note">
              <strong>{meanText(scores[name])}</strong> {count(scores[name].of, 'review')},{' '}
              {movementText(trend.directions[name])}
            </p>
            <OverTime
              kind="Line"
              trend={trend}
              series={[scoreSeries(name)]}
              height={140}
              y={SCORE_AXIS}
              marginLeft={22}
            />
          </div>
        ))}
      </div>
    </TrendCard>
  );
}

/** Its table has the chart's figures for a keyboard, a screen reader, or anyone who wants them exact. */
function TrendCard({ trend, series, ...card }: CardProps & { trend: Trend; series: readonly Series[] }): JSX.Element {
  const [isTable, setTable] = useState(false);
  const columns: TableColumn<TrendPoint>[] = [
    { title: codeText(trend.bucket), cell: ({ start }) => bucketText(trend, start) },
    ...series.map(({ name, text }) => figureColumn(name, text)),
  ];
  const label = `${series.map(({ name }) => name).join(', ')} by ${trend.bucket}`;
  const rows = trend.points.filter(({ runs }) => runs > 0);
  const toggle = (
    <button type="button" class="small" aria-pressed={isTable} onClick={() => setTable(!isTable)}>
      Table<span class="unseen">: {card.title}</span>
    </button>
  );
  return (
    <Card {...card} aside={toggle} empty={!isTable && card.empty}>
      {isTable ? <DataTable label={label} columns={columns} rows={rows} /> : card.children}
    </Card>
  );
}
