// Which days a period covers, for `report` and for both dashboards. They are whole days in UTC, as tallies are.
import { isRealDay } from '../support/text.ts';

export const DAY_MS = 86_400_000;

/** As YYYY-MM-DD. "7d" and "1w" are today and the six days before it. Undefined for what is neither days nor a date. */
export function firstDay(written: string, now: number): string | undefined {
  const text = written.trim().toLowerCase();
  const [, amount, weeks] = /^([1-9]\d{0,4}) ?(?:d|days?|(w|weeks?))$/.exec(text) ?? [];
  if (amount === undefined) return isRealDay(text) ? text : undefined;
  const days = Number(amount) * (weeks ? 7 : 1);
  return new Date(Math.max(0, now - (days - 1) * DAY_MS)).toISOString().slice(0, 10);
}
