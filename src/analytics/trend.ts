import { knownUsd } from './cost-json.ts';
import { type Mean, meanScore, type OutcomeFigures, outcomeFigures } from './figures.ts';
import { byScore, type ScoreName } from './summary.ts';
import { addTo, costFrom, costOfRuns, namedRows, type ScoreSums } from './sums.ts';
import { type DayTally, EMPTY_TALLY, type OutcomeSums, type Tally } from './tally.ts';

type Bucket = 'day' | 'week' | 'month';

export interface TrendPoint extends OutcomeFigures {
  /** The bucket's first day, in UTC. A week begins on Monday. */
  start: string;
  /** Null where no run shows its usage, or none of it has a price. */
  cost_usd: number | null;
  /** Set where that is only the part whose price is known. */
  cost_incomplete: boolean;
  cost_by_stage: { name: string; cost_usd: number | null }[];
}

/** The earlier half of the runs against the later half. It is `steady` unless chance is a poor explanation. */
export interface Movement {
  direction: 'rising' | 'falling' | 'steady' | 'unknown';
  /** Of a score out of 10, or of a rate from 0 to 1. */
  earlier: Mean;
  later: Mean;
}

export interface Trend {
  bucket: Bucket;
  /** Oldest first, with the buckets that had no runs. */
  points: TrendPoint[];
  directions: Record<ScoreName | 'first_pass_approval' | 'rework', Movement>;
}

/** The part of a tally that a point needs. Adding up the rest as well would double the work of a report. */
type PointSums = OutcomeSums & Pick<Tally, 'stages'>;

const DAY_MS = 86_400_000;
const MOST_DAYS = 42;
const MOST_WEEKS = 42;
/** Beyond this, one run with a wrong clock would make a series of empty months. */
const MOST_MONTHS = 120;
const FEWEST_IN_HALF = 10;
/** Two-sided, 1%: a report tests six figures at once. */
const CLEAR_Z = 2.58;
const LEAST_SCORE_CHANGE = 0.3;
const LEAST_RATE_CHANGE = 0.05;

export function trendOf(given: readonly DayTally[]): Trend {
  const days = given.filter(({ tally }) => tally.runs > 0).toSorted((a, b) => (a.day < b.day ? -1 : 1));
  const span = (Date.parse(days.at(-1)?.day ?? '') - Date.parse(days[0]?.day ?? '')) / DAY_MS || 0;
  const bucket = span < MOST_DAYS ? 'day' : span < MOST_WEEKS * 7 ? 'week' : 'month';
  const groups = sumsBy(days, bucket);
  const starts = span > MOST_MONTHS * 31 ? [...groups.keys()] : withoutGaps([...groups.keys()], bucket);
  const points = starts.map((start) => pointOf(start, groups.get(start) ?? EMPTY_TALLY));
  return { bucket, points, directions: directionsOf([...sumsBy(days, 'day').values()]) };
}

function bucketStart(day: string, bucket: Bucket): string {
  if (bucket === 'month') return `${day.slice(0, 7)}-01`;
  return bucket === 'day' ? day : daysAfter(day, -((new Date(day).getUTCDay() + 6) % 7));
}

function daysAfter(day: string, days: number): string {
  return new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
}

function withoutGaps(starts: readonly string[], bucket: Bucket): string[] {
  const [first, last] = [starts[0], starts.at(-1)];
  if (first === undefined || last === undefined) return [];
  const step = { day: 1, week: 7, month: 31 }[bucket];
  const all = [];
  for (let start = first; start < last; start = bucketStart(daysAfter(start, step), bucket)) all.push(start);
  return [...all, last];
}

/** By the bucket's first day. */
function sumsBy(days: readonly DayTally[], bucket: Bucket): Map<string, PointSums> {
  const groups = new Map<string, PointSums>();
  for (const { day, tally } of days) {
    const { runs, approved, costed, attempts, stages, first_passes, reviewed, reworked, finished, scores } = tally;
    const sums = { runs, approved, costed, attempts, stages, first_passes, reviewed, reworked, finished, scores };
    const start = bucketStart(day, bucket);
    groups.set(start, addTo(groups.get(start) ?? ({} as PointSums), sums));
  }
  return groups;
}

function pointOf(start: string, tally: PointSums): TrendPoint {
  const cost = costOfRuns(tally.costed);
  return {
    start,
    ...outcomeFigures(tally),
    cost_usd: tally.costed.runs === 0 ? null : knownUsd(cost),
    cost_incomplete: cost.cost_incomplete,
    cost_by_stage: namedRows(tally.stages).map((row) => ({ name: row.name, cost_usd: knownUsd(costFrom(row.cost)) })),
  };
}

function directionsOf(days: readonly OutcomeSums[]): Trend['directions'] {
  // A rate is the mean of scores of 0 and 1.
  const asScores = (count: number, of: number): ScoreSums => ({ of, sum: count * 100, squares: count * 100 ** 2 });
  const firstPasses = days.map((day) => asScores(day.first_passes, day.reviewed));
  const reworks = days.map((day) => asScores(day.reworked, day.finished));
  const scores = (name: ScoreName): ScoreSums[] => days.map((day) => day.scores[name]);
  return {
    ...byScore((name) => movementOf(scores(name), LEAST_SCORE_CHANGE)),
    first_pass_approval: movementOf(firstPasses, LEAST_RATE_CHANGE),
    rework: movementOf(reworks, LEAST_RATE_CHANGE),
  };
}

function movementOf(days: readonly ScoreSums[], leastChange: number): Movement {
  const [before, after] = halves(days);
  const [earlier, later] = [meanScore(before), meanScore(after)];
  if (Math.min(earlier.of, later.of) < FEWEST_IN_HALF) return { direction: 'unknown', earlier, later };
  const change = (later.mean ?? 0) - (earlier.mean ?? 0);
  const error = Math.sqrt(varianceOf(sumOf(days)) * (1 / earlier.of + 1 / later.of));
  if (Math.abs(change) < Math.max(leastChange, CLEAR_Z * error)) return { direction: 'steady', earlier, later };
  return { direction: change > 0 ? 'rising' : 'falling', earlier, later };
}

/** Each day goes whole to the half in which its middle lies. */
function halves(days: readonly ScoreSums[]): [ScoreSums, ScoreSums] {
  const half = sumOf(days).of / 2;
  const [earlier, later] = [sumOf([]), sumOf([])];
  for (const day of days) addTo(earlier.of + later.of + day.of / 2 <= half ? earlier : later, day);
  return [earlier, later];
}

function sumOf(parts: readonly ScoreSums[]): ScoreSums {
  return parts.reduce((total, part) => addTo(total, part), { ...EMPTY_TALLY.scores.quality });
}

function varianceOf({ of, sum, squares }: ScoreSums): number {
  return Math.max(0, squares - sum ** 2 / of) / (of - 1) / 100 ** 2;
}
