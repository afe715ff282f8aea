import type { JSX } from 'preact';
import { SCORE_LABELS } from '../../../../analytics/format.ts';
import type { Report } from '../../../../analytics/report.ts';
import { SCORES, type ScoreName } from '../../../../analytics/summary.ts';
import type { Trend, TrendPoint } from '../../../../analytics/trend.ts';
import { count } from '../../../../support/text.ts';
import { Chart } from '../../charts/chart.tsx';
import { barsOverTime, bucketText, linesOverTime, type Series } from '../../charts/over-time.ts';
import { type CardProps, ToggleCard } from '../../parts/card.tsx';
import { DataTable, figureColumn, type TableColumn } from '../../parts/table.tsx';
import { codeText, meanText, movementText, NONE, rateText, sampleText, usdText } from '../../words.ts';

const COST: Series = {
  name: 'Cost',
  colour: 'var(--series-1)',
  value: (point) => point.cost_usd,
  text: (point) =>
    point.cost_usd === null
      ? NONE
      : `${usdText(point.cost_usd)}${point.cost_incomplete ? '+' : ''} (${count(point.runs, 'run')})`,
};

const PER_APPROVED: Series = {
  name: 'Per approved task',
  colour: 'var(--series-1)',
  value: (point) => point.cost_per_approved_usd,
  text: (point) => usdText(point.cost_per_approved_usd),
};

const RATES = [
  rateSeries('first_pass_approval', { name: 'First-pass approval', colour: 'var(--series-1)' }),
  rateSeries('rework', { name: 'Rework', colour: 'var(--series-2)', dashed: true }),
];

type RateName = 'first_pass_approval' | 'rework';

function rateSeries(key: RateName, look: Omit<Series, 'value' | 'text'>): Series & { key: RateName } {
  return {
    ...look,
    key,
    value: (point) => point[key].rate,
    text: (point) => (point[key].of === 0 ? NONE : `${rateText(point[key])} (${sampleText(point[key])})`),
  };
}

const SHARE_AXIS = { domain: [0, 1], ticks: [0, 0.25, 0.5, 0.75, 1], tickFormat: '.0%' };
const SCORE_AXIS = { domain: [1, 10], ticks: [1, 4, 7, 10] };

function scoreSeries(name: ScoreName): Series {
  return {
    name: SCORE_LABELS[name],
    colour: 'var(--series-1)',
    value: ({ scores }) => scores[name].mean,
    text: ({ scores: { [name]: score } }) =>
      score.of === 0 ? NONE : `${meanText(score)} (${count(score.of, 'review')})`,
  };
}

export function CostTrend({ report }: { report: Report }): JSX.Element {
  const { trend, usage, cost_estimated, cost_incomplete } = report;
  const about = [
    `By ${trend.bucket}`,
    cost_estimated && 'partly estimated',
    cost_incomplete && 'without unpriced tokens',
  ];
  return (
    <TrendCard
      title="Cost"
      about={about.filter(Boolean).join(', ')}
      trend={trend}
      series={[COST, PER_APPROVED]}
      empty={!usage?.cost_usd && 'No cost is known for these runs.'}
    >
      <Chart
        label={`Bar chart of cost by ${trend.bucket}`}
        data={trend}
        draw={(_, width) => barsOverTime({ trend, width, height: 228 }, COST, { tickFormat: dollarTick, nice: true })}
      />
    </TrendCard>
  );
}

function dollarTick(amount: number): string {
  if (amount >= 1000) return `$${amount / 1000}k`;
  return Number.isInteger(amount) ? `$${amount}` : `$${amount.toLocaleString('en', { minimumFractionDigits: 2 })}`;
}

export function RateTrend({ report: { trend, rework } }: { report: Report }): JSX.Element {
  return (
    <TrendCard
      title="First pass and rework"
      about={`By ${trend.bucket}. A larger dot has more runs behind it.`}
      trend={trend}
      series={RATES}
      empty={rework.of === 0 && 'No run has finished.'}
    >
      <ul class="legend note">
        {RATES.map(({ key, name, colour, dashed }) => (
          <li key={key}>
            <span style={{ color: colour, borderTopStyle: dashed ? 'dashed' : 'solid' }} />
            {name}: {movementText(trend.directions[key])}
          </li>
        ))}
      </ul>
      <Chart
        label={`Line chart of first-pass approval and rework by ${trend.bucket}`}
        data={trend}
        draw={(_, width) => linesOverTime({ trend, width, height: 200 }, RATES, SHARE_AXIS)}
      />
    </TrendCard>
  );
}

export function ScoreTrends({ report: { trend, scores } }: { report: Report }): JSX.Element {
  return (
    <TrendCard
      title="Reviewers' scores"
      about={`The code, and the three links of the chain, out of 10, by ${trend.bucket}`}
      trend={trend}
      series={SCORES.map(scoreSeries)}
      empty={SCORES.every((name) => scores[name].of === 0) && 'No run has had a review.'}
    >
      <div class="multiples">
        {SCORES.map((name) => (
          <div key={name}>
            <h3>{SCORE_LABELS[name]}</h3>
            <p class="note">
              <strong>{meanText(scores[name])}</strong> {count(scores[name].of, 'review')},{' '}
              {movementText(trend.directions[name])}
            </p>
            <Chart
              label={`Line chart of ${SCORE_LABELS[name]} by ${trend.bucket}`}
              data={trend}
              draw={(_, width) => ({
                ...linesOverTime({ trend, width, height: 140 }, [scoreSeries(name)], SCORE_AXIS),
                marginLeft: 22,
              })}
            />
          </div>
        ))}
      </div>
    </TrendCard>
  );
}

/** Its table has the chart's figures for a keyboard, a screen reader, or anyone who wants them exact. */
function TrendCard({ trend, series, ...card }: CardProps & { trend: Trend; series: readonly Series[] }): JSX.Element {
  const columns: TableColumn<TrendPoint>[] = [
    { title: codeText(trend.bucket), cell: ({ start }) => bucketText(trend, start) },
    ...series.map(({ name, text }) => figureColumn(name, text)),
  ];
  const label = `${series.map(({ name }) => name).join(', ')} by ${trend.bucket}`;
  const table = <DataTable label={label} columns={columns} rows={trend.points.filter(({ runs }) => runs > 0)} />;
  const toggle = (
    <>
      Table<span class="unseen">: {card.title}</span>
    </>
  );
  return <ToggleCard {...card} toggle={toggle} second={table} />;
}
