// What a summary keeps of a run's claims and findings: how many, and never their text.
import type { JSX } from 'preact';
import type { RunSummary } from '../../../../analytics/summary.ts';
import { type Bar, Bars } from '../../charts/bars.tsx';
import { Card, Nothing } from '../../parts/card.tsx';
import { Quoted } from '../../parts/quoted.tsx';
import { DataTable, type TableColumn } from '../../parts/table.tsx';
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
        <Card title="Claims">
          {summary.claims.length === 0 ? (
            <Nothing>None.</Nothing>
          ) : (
            <DataTable label="Claims" columns={CLAIMS} rows={summary.claims} />
          )}
        </Card>
        <Card title="Findings">
          <Bars bars={barsOf(summary.findings)} />
        </Card>
      </div>
      <div class="columns">
        <Card title="Review issues">
          <Bars bars={barsOf(summary.issue_categories)} />
        </Card>
        <Card title="Bugs">
          <Bars bars={barsOf(summary.bug_severities)} />
        </Card>
      </div>
    </>
  );
}

function barsOf(counts: Record<string, number>): Bar[] {
  return Object.entries(counts)
    .map(([code, amount]) => ({ name: codeText(code), amount, text: String(amount) }))
    .toSorted((a, b) => b.amount - a.amount);
}
