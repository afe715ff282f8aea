import { expect, it } from 'vitest';
import { parseWhen } from '../../src/cli/when.ts';

const NOW = Date.parse('2026-03-10T12:00:00Z');

it.each([
  ['7d', Date.parse('2026-03-03T12:00:00Z')],
  ['12 Hours', Date.parse('2026-03-10T00:00:00Z')],
  ['2026-03-01', new Date(2026, 2, 1).getTime()],
  ['2026-03-01T09:30:00Z', Date.parse('2026-03-01T09:30:00Z')],
])('reads %s', (text, moment) => {
  expect(parseWhen('--since', text, NOW)).toBe(moment);
});

it.each(['7', '-1d', '3m', '2026-02-30', '2026-13-01', 'yesterday', ''])('refuses %j', (text) => {
  expect(() => parseWhen('--since', text, NOW)).toThrow(/--since: .* neither an age/);
});
