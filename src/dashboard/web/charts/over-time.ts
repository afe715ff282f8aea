// Charts of a trend, as Plot's options. Colours are CSS variables, so a change of theme needs no redrawing.
import { barY, dot, lineY, type Markish, type PlotOptions, pointerX, ruleX, ruleY, tip } from '@observablehq/plot';
import type { Trend, TrendPoint } from '../../../analytics/trend.ts';

export interface Series {
  name: string;
  colour: string;
  dashed?: boolean;
  value: (point: TrendPoint) => number | null;
  /** The value in words, with its sample. */
  text: (point: TrendPoint) => string;
}

export interface Frame {
  trend: Trend;
  width: number;
  height: number;
}

const PIXELS_PER_LABEL = 72;
const WIDEST_BAR = 44;
/** Between bars, as a share of the step from one to the next. */
const PADDING = 0.25;
const MARGINS = { marginTop: 10, marginRight: 14, marginBottom: 24, marginLeft: 44 };

const utc = (parts: Intl.DateTimeFormatOptions): Intl.DateTimeFormat =>
  new Intl.DateTimeFormat('en', { ...parts, timeZone: 'UTC' });
const DAY = utc({ month: 'short', day: 'numeric' });
const MONTH = utc({ month: 'short', year: 'numeric' });

export function bucketText({ bucket }: Trend, start: string): string {
  return (bucket === 'month' ? MONTH : DAY).format(new Date(start));
}

export function barsOverTime(frame: Frame, series: Series, y: PlotOptions['y']): PlotOptions {
  const { points } = frame.trend;
  // A few bars would each be as wide as the chart.
  const step = (frame.width - MARGINS.marginLeft - MARGINS.marginRight) / (points.length + PADDING);
  const inset = Math.max(0, step * (1 - PADDING) - WIDEST_BAR) / 2;
  const bars = barY(points, {
    x: 'start',
    y: series.value,
    fill: series.colour,
    ry2: 2,
    insetLeft: inset,
    insetRight: inset,
  });
  return overTime(frame, [series], y, [bars, ruleY([0], { stroke: 'var(--line-strong)' })]);
}

export function linesOverTime(frame: Frame, series: readonly Series[], y: PlotOptions['y']): PlotOptions {
  const lines = series.flatMap(({ value, colour, dashed }) => {
    const known = frame.trend.points.filter((point) => value(point) !== null);
    const along = { x: 'start', y: value, stroke: colour };
    return [
      lineY(known, { ...along, strokeWidth: 2, strokeDasharray: dashed ? '4 4' : undefined }),
      dot(known, { ...along, r: 'runs', fill: dashed ? 'var(--surface)' : colour }),
    ];
  });
  const cursor = ruleX(frame.trend.points, pointerX({ x: 'start', stroke: 'var(--line-strong)' }));
  return { ...overTime(frame, series, y, [cursor, ...lines]), r: { range: [0.5, frame.height / 56] } };
}

function overTime(frame: Frame, series: readonly Series[], y: PlotOptions['y'], marks: Markish[]): PlotOptions {
  const { trend, width, height } = frame;
  const starts = trend.points.map(({ start }) => start);
  const every = Math.ceil(starts.length / Math.max(1, Math.floor((width - MARGINS.marginLeft) / PIXELS_PER_LABEL)));
  const title = (point: TrendPoint): string =>
    [
      `${trend.bucket === 'week' ? 'Week of ' : ''}${bucketText(trend, point.start)}`,
      ...series.map((one) => `${one.name}: ${one.text(point)}`),
    ].join('\n');
  return {
    ...MARGINS,
    height,
    x: {
      type: 'band',
      domain: starts,
      padding: PADDING,
      round: false,
      label: null,
      tickSize: 0,
      tickPadding: 9,
      ticks: starts.filter((_, index) => index % every === 0),
      tickFormat: (start: string) => bucketText(trend, start),
    },
    y: { label: null, tickSize: 0, tickPadding: 6, ticks: 4, grid: true, ...y },
    marks: [...marks, tip(trend.points, pointerX({ x: 'start', title, frameAnchor: 'top', lineHeight: 1.3 }))],
  };
}
