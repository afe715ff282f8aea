import { expect, it } from 'vitest';
import { withoutUsage } from '../../src/analytics/summary.ts';
import { terminalText } from '../../src/views/layout/terminal.ts';
import { csvChunks } from '../../src/views/report/csv.ts';
import { reportDocument } from '../../src/views/report/document.ts';
import { aCost, aStage, aSummary, inventSummaries, reportOn } from '../support/summaries.ts';
import { PLAIN } from './runs.ts';

const MANY = [...inventSummaries({ runs: 300, days: 200, drift: -2, legacy: 0.02 })];
const text = (runs: typeof MANY) => terminalText(reportDocument(reportOn(runs), null), PLAIN);
const csv = (runs: typeof MANY, rows: 'runs' | 'stages' = 'runs') => [...csvChunks(runs, rows)].join('');

it('fits every section in 80 columns, with no row of a table broken', () => {
  const shown = text(MANY);
  expect(shown.split('\n').filter((line) => line.length > 80)).toEqual([]);
  expect(shown).toMatch(/Quality +[▁-█]{24} +\d\.\d-\d\.\d +down \d\.\d → \d\.\d\n/);
  expect(shown).toMatch(/test-agent specifier +claude-sonnet-5-6 +\d+ +\$0\.\d\d +\d+% +\d+% of \d+\n/);
  expect(shown).toMatch(/Beliefs that turned out false[^]*by severity[^]*by category[^]*Re-discovery[^]*Quality fell/);
  expect(shown).toContain('self-reported and not priced');
});

it('shows no usage where it is hidden', () => {
  expect(text(MANY.map(withoutUsage))).not.toMatch(/\$|tokens|cost/i);
});

it('still gives the figures that are known beside a price that is not', () => {
  const unpriced = aStage({ name: 'testing', cost: aCost(0, { cost_incomplete: true }) });
  const shown = text([aSummary({ stages: [aStage()] }), aSummary({ stages: [aStage(), unpriced] })]);
  expect(shown).toContain('$1.00 per approved task (1 of 2 whose whole cost is known');
  expect(shown).toMatch(/development .* \$2\.00 +100%\n +testing .* \$\? +\?\n/);
});

it('shows no trend for one day, and says why it has no advice', () => {
  const shown = text([aSummary({ stages: [aStage()] })]);
  expect(shown).not.toMatch(/Trends|NaN|null|undefined/);
  expect(shown).toContain('they need 10 finished runs');
});

it('marks a day without runs in a trend', () => {
  const runs = ['01', '01', '03'].map((day) => aSummary({ started_at: `2026-03-${day}T10:00:00Z` }));
  expect(text(runs)).toMatch(/Runs +█·▅ +1-2\n/);
});

it('writes a row for each run or stage, under a header that Excel reads as UTF-8', () => {
  const stages = [aStage({ repairs: 1 }), aStage({ name: 'testing', model: 'haiku' })];
  const runs = [aSummary({ stages }), aSummary({ self_reported: true, self_reported_tokens: 900, cost: null })];
  const records = (written: string) => {
    const [header = [], ...rows] = written
      .split('\r\n')
      .slice(0, -1)
      .map((line) => line.split(','));
    return rows.map((row) => Object.fromEntries(header.map((name, at) => [name, row[at]])));
  };
  expect(records(csv(runs))).toMatchObject([
    {
      '\ufeffid': '20260302-100000',
      started_utc: '2026-03-02 10:00:00',
      cost_usd: '2',
      models: 'sonnet haiku',
      repairs: '1',
    },
    { cost_usd: '', tokens: '', bugs: '', self_reported: 'true', self_reported_tokens: '900' },
  ]);
  expect(records(csv(runs, 'stages'))).toMatchObject([{ stage: 'development' }, { stage: 'testing', tokens: '1000' }]);
  expect(records(csv([]))).toEqual([]);
});

it.each([
  ['=1+1', "'=1+1"],
  ['+1', "'+1"],
  ['- item', "'- item"],
  ['@SUM(A1)', "'@SUM(A1)"],
  ['Say "a, b"', '"Say ""a, b"""'],
  ['a;b', '"a;b"'],
])('keeps the title %s as text', (title, cell) => {
  expect(csv([aSummary({ title })])).toContain(`,${cell},approved,`);
});
