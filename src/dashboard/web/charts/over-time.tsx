// Charts of a trend. Colours are CSS variables, so a change of theme needs no redrawing.
import { barY, dot, lineY, type Markish, type PlotOptions, pointerX, ruleX, ruleY, tip } from '@observablehq/plot';
import type { JSX } from 'preact';
import type { Trend, TrendPoint } from '../../../analytics/trend.ts';
import { Chart } from './chart.tsx';

export interface Series {
  name: string;
  value: (point: TrendPoint) => number | null;
  /** The value in words, with its sample. */
  text: (point: TrendPoint) => string;
}

interface Props {
  kind: 'Bar' | 'Line';
  trend: Trend;
  /** One, or for lines two, of which the second is dashed. */
  series: Series[];
  height: number;
  y: PlotOptions['y'];
  marginLeft?: number;
}

const PIXELS_PER_LABEL = 72;
const WIDEST_BAR = 44;
/** Between bars, as a share of the step from one to the next. */
const PADDING = 0.25;
const MARGINS = { marginTop: 10, marginRight: 14, marginBottom: 24, marginLeft: 44 };

const DAY = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });
const MONTH = new Intl.DateTimeFormat('en', { month: 'short', year: 'numeric', timeZone: 'UTC' });

export function bucketText({ bucket }: Trend, start: string): string {
  return (bucket === 'month' ? MONTH : DAY).format(new Date(start));
}

export function OverTime(props: Props): JSX.Element {
  const { kind, trend, series } = props;
  const label = `${kind} chart of ${series.map(({ name }) => name.toLowerCase()).join(' and ')} by ${trend.bucket}`;
  return <Chart label={label} data={trend} draw={(_, width) => optionsOf(props, width)} />;
}

function optionsOf({ kind, trend, series, height, y, ...margin }: Props, width: number): PlotOptions {
  const { bucket, points } = trend;
  const starts = points.map(({ start }) => start);
  const every = Math.ceil(starts.length / Math.max(1, Math.floor((width - MARGINS.marginLeft) / PIXELS_PER_LABEL)));
  const ticks = starts.filter((_, index) => index % every === 0);
  const tickFormat = (start: string): string => bucketText(trend, start);
  const title = (point: TrendPoint): string =>
    [
      `${bucket === 'week' ? 'Week of ' : ''}${tickFormat(point.start)}`,
      ...series.map((one) => `${one.name}: ${one.text(point)}`),
    ].join('\n');
  const axis = { label: null, tickSize: 0 };
  const marks = kind === 'Bar' ? bars(points, series, width) : lines(points, series);
  return {
    ...MARGINS,
    ...margin,
    height,
    x: { ...axis, type: 'band', domain: starts, padding: PADDING, round: false, tickPadding: 9, ticks, tickFormat },
    y: { ...axis, tickPadding: 6, ticks: 4, grid: true, ...y },
    r: { range: [0.5, height / 56] },
    marks: [marks, tip(points, pointerX({ x: 'start', title, frameAnchor: 'top', lineHeight: 1.3 }))],
  };
}

function bars(points: TrendPoint[], [series]: Series[], width: number): Markish[] {
  // A few bars would each be as wide as the chart.
  const step = (width - MARGINS.marginLeft - MARGINS.marginRight) / (points.length + PADDING);
  const inset = Math.max(0, step * (1 - PADDING) - WIDEST_BAR) / 2;
  const look = { fill: 'var(--series-1)', ry2: 2, insetLeft: inset, insetRight: inset };
  return [barY(points, { x: 'start', y: series?.value, ...look }), ruleY([0], { stroke: 'var(--line-strong)' })];
}

function lines(points: TrendPoint[], series: Series[]): Markish[] {
  const drawn = series.map(({ value }, index) => {
    const known = points.filter((point) => value(point) !== null);
    const along = { x: 'start', y: value, stroke: `var(--series-${index + 1})` };
    return [
      lineY(known, { ...along, strokeWidth: 2, strokeDasharray: index > 0 ? '4 4' : undefined }),
      dot(known, { ...along, r: 'runs', fill: index > 0 ? 'var(--surface)' : along.stroke }),
    ];
  });
  return [ruleX(points, pointerX({ x: 'start', stroke: 'var(--line-strong)' })), drawn];
}
