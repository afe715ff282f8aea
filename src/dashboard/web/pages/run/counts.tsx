// What a summary keeps of a run's claims and findings: how many, and never their text.
import type { JSX } from 'preact';
import type { RunSummary } from '../../../../analytics/summary.ts';
import { type Bar, BarsCard, longestFirst } from '../../charts/bars.tsx';
import { Quoted } from '../../parts/quoted.tsx';
import { TableCard, type TableColumn } from '../../parts/table.tsx';
import { codeText } from '../../words.ts';
import { kindText } from './claims.tsx';

const CLAIMS: TableColumn<RunSummary['claims'][number]>[] = [
  { title: 'Kind', cell: ({ kind, status }) => <Quoted text={`${codeText(kindText(kind))}, ${status}`} /> },
  { title: 'Claims', kind: 'figure', cell: ({ count }) => count },
  { title: 'Verified', kind: 'figure', cell: ({ verified }) => verified },
];

export function Counts({ summary }: { summary: RunSummary }): JSX.Element {
  return (
    <>
      <div class="columns">
        <TableCard label="Claims" columns={CLAIMS} rows={summary.claims} />
        <BarsCard title="Findings" bars={barsOf(summary.findings)} />
      </div>
      <div class="columns">
        <BarsCard title="Review issues" bars={barsOf(summary.issue_categories)} />
        <BarsCard title="Bugs" bars={barsOf(summary.bug_severities)} />
      </div>
    </>
  );
}

function barsOf(counts: Record<string, number>): Bar[] {
  const bars = Object.entries(counts).map(([code, amount]) => ({ name: codeText(code), amount, text: String(amount) }));
  return longestFirst(bars);
}
