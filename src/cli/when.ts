import { firstDay } from '../analytics/period.ts';
import { UserError } from '../support/errors.ts';
import { isRealDay, oneLine } from '../support/text.ts';

const HOUR_MS = 3_600_000;
const UNIT_MS: Record<string, number> = { h: HOUR_MS, d: 24 * HOUR_MS, w: 7 * 24 * HOUR_MS };

/** The moment that an age ("7d") or a local date ("2026-03-01") stands for, in milliseconds. */
export function parseWhen(flag: string, written: string, now: number): number {
  const text = written.trim();
  if (text === '0') return now;
  const [, amount, unit = ''] = /^(\d{1,5}) ?(h|hours?|d|days?|w|weeks?)$/.exec(text.toLowerCase()) ?? [];
  const unitMs = UNIT_MS[unit.charAt(0)];
  if (unitMs !== undefined) return now - Number(amount) * unitMs;

  const [, day, time = 'T00:00'] = /^(\d{4}-\d\d-\d\d)([T ]\d\d:\d\d.*)?$/.exec(text) ?? [];
  const moment = day !== undefined && isRealDay(day) ? Date.parse(`${day}T${time.slice(1)}`) : Number.NaN;
  if (!Number.isNaN(moment)) return moment;
  throw new UserError(
    `${flag}: "${oneLine(written, 60)}" is neither an age, such as 12h, 7d or 4w, nor a date, such as 2026-03-01.`,
  );
}

/** Where a report begins. Days and dates are the dashboard's. Only hours, and a date with a time, are to the minute. */
export function parseSince(written: string, now: number): string {
  return new Date(firstDay(written, now) ?? parseWhen('--since', written, now)).toISOString();
}
