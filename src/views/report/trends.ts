import { percent, SCORE_LABELS } from '../../analytics/format.ts';
import type { Report } from '../../analytics/report.ts';
import { SCORES } from '../../analytics/summary.ts';
import type { Movement, Trend, TrendPoint } from '../../analytics/trend.ts';
import { dollars } from '../../protocol/prices.ts';
import { figureColumns, remark, section, table, toned } from '../layout/compose.ts';
import type { Block, Document, Text } from '../layout/document.ts';

interface Series {
  label: string;
  valueAt: (point: TrendPoint) => number | null;
  write: (value: number) => string;
  /** The least range drawn at full height, so that a ripple is not a cliff. Without one, bars start at 0. */
  leastRange?: number;
  movement?: Movement;
  betterWhen?: Movement['direction'];
}

const BARS = '▁▂▃▄▅▆▇█';
const NO_VALUE = '·';
const WIDEST_LINE = 24;

export function scoreTable(scores: Report['scores']): Block[] {
  const rows = SCORES.flatMap((name) => {
    const { mean, of } = scores[name];
    return mean === null ? [] : [[SCORE_LABELS[name], mean.toFixed(1), String(of)]];
  });
  return table(['Score', ...figureColumns('Mean of 10', 'Runs')], rows);
}

export function trendSection({ bucket, points, directions }: Trend): Document {
  const shown = points.slice(-WIDEST_LINE);
  const [first, last] = [shown[0], shown.at(-1)];
  if (first === undefined || last === undefined || first === last) return [];
  const rows = seriesOf(directions).flatMap((series): Text[][] => {
    const values = shown.map(series.valueAt);
    const known = values.filter((value) => value !== null);
    if (known.length === 0) return [];
    const [low, high] = [Math.min(...known), Math.max(...known)];
    const range = [...new Set([low, high].map(series.write))].join('-');
    return [[series.label, sparkline(values, series, low, high), range, moveText(series)]];
  });
  const columns = ['', { title: `By ${bucket}`, figures: true }, 'Range', 'Direction'];
  const key =
    `The lines begin on ${first.start} (UTC). A direction sets the earlier half of all the runs against the later, ` +
    'and is steady unless the change is beyond chance.';
  return section('Trends', [...table(columns, rows), remark('dim', key)]);
}

function seriesOf(directions: Trend['directions']): Series[] {
  const rate = (label: string, name: 'first_pass_approval' | 'rework', betterWhen: Movement['direction']): Series => ({
    label,
    valueAt: (point) => point[name].rate,
    write: (value) => percent(value, 1),
    leastRange: 0.4,
    movement: directions[name],
    betterWhen,
  });
  return [
    { label: 'Runs', valueAt: ({ runs }) => runs || null, write: String },
    { label: 'Cost per approved', valueAt: (point) => point.cost_per_approved_usd, write: dollars },
    rate('First pass', 'first_pass_approval', 'rising'),
    rate('Rework', 'rework', 'falling'),
    ...SCORES.map(
      (name): Series => ({
        label: SCORE_LABELS[name],
        valueAt: ({ scores }) => scores[name].mean,
        write: (value) => value.toFixed(1),
        leastRange: 3,
        movement: directions[name],
        betterWhen: 'rising',
      }),
    ),
  ];
}

function sparkline(values: readonly (number | null)[], { leastRange }: Series, low: number, high: number): string {
  const range = leastRange === undefined ? high || 1 : Math.max(high - low, leastRange);
  const bottom = leastRange === undefined ? 0 : (low + high - range) / 2;
  const bar = (value: number): string => BARS.charAt(Math.round(((value - bottom) / range) * (BARS.length - 1)));
  return values.map((value) => (value === null ? NO_VALUE : bar(value))).join('');
}

function moveText({ movement, betterWhen, write }: Series): Text {
  if (movement === undefined) return '';
  const { direction, earlier, later } = movement;
  if (direction === 'unknown') return toned('dim', 'too few runs');
  if (direction === 'steady') return direction;
  const change = `${write(earlier.mean ?? 0)} → ${write(later.mean ?? 0)}`;
  return toned(direction === betterWhen ? 'good' : 'bad', `${direction === 'rising' ? 'up' : 'down'} ${change}`);
}
