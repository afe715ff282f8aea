// A run on a team server, which has its counts and figures and none of its text.
import type { JSX } from 'preact';
import { tokensText } from '../../../../analytics/format.ts';
import type { RunSummary } from '../../../../analytics/summary.ts';
import type { ClaimKind } from '../../../../protocol/claims.ts';
import { count, duration } from '../../../../support/text.ts';
import { KIND_WORDS } from '../../../../views/ledger.ts';
import { type Bar, BarsCard, longestFirst } from '../../charts/bars.tsx';
import { type Figure, FigureRow } from '../../parts/figures.tsx';
import { Quoted } from '../../parts/quoted.tsx';
import { Notice } from '../../parts/states.tsx';
import { figureColumn, TableCard, type TableColumn } from '../../parts/table.tsx';
import { codeText, costBasis, costOrNone, NONE } from '../../words.ts';
import { Scores, StageCosts, Stages } from './stages.tsx';

export function SummaryAlone({ summary }: { summary: RunSummary }): JSX.Element {
  return (
    <>
      <FigureRow figures={figuresOf(summary)} />
      <div class="run-body">
        <div class="stack">
          <Notice icon="info" tone="accent" title="A team server has only a run's summary">
            <p>
              Handoffs, claims and diffs can hold source code, so they never leave the machine that made them. There,{' '}
              <code>neuralrelay dashboard</code> shows the whole run.
            </p>
          </Notice>
          {!summary.self_reported && <Counts summary={summary} />}
          {!summary.self_reported && <StageCosts summary={summary} />}
        </div>
        <div class="stack">
          <Stages summary={summary} />
          <Scores scores={summary.scores} />
        </div>
      </div>
    </>
  );
}

/** A later release may have pushed a kind that this one does not know. */
function kindText(kind: string): string {
  return Object.hasOwn(KIND_WORDS, kind) ? KIND_WORDS[kind as ClaimKind] : kind;
}

const COUNT_COLUMNS: TableColumn<RunSummary['claims'][number]>[] = [
  { title: 'Kind', cell: ({ kind, status }) => <Quoted text={`${codeText(kindText(kind))}, ${status}`} /> },
  figureColumn('Claims', ({ count }) => count),
  figureColumn('Verified by tests', ({ verified, fixed = 0 }) => verified - fixed),
  figureColumn('Fixed', ({ fixed = 0 }) => fixed),
];

/** What a summary keeps of them: how many, and never their text. */
function Counts({ summary }: { summary: RunSummary }): JSX.Element {
  return (
    <>
      <div class="columns">
        <TableCard label="Claims" columns={COUNT_COLUMNS} rows={summary.claims} />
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

function figuresOf(summary: RunSummary): Figure[] {
  const { cost, scores, verdict, rework_cycles, duration_ms, self_reported_tokens: told } = summary;
  const review: Figure[] = [
    {
      label: 'Quality',
      value: String(scores.quality ?? NONE),
      unit: scores.quality === null ? undefined : '/ 10',
      basis: verdict ? `Review: ${verdict.replaceAll('_', ' ')}` : 'No final review',
    },
    { label: 'Rework', value: String(rework_cycles), basis: rework_cycles === 1 ? 'cycle' : 'cycles' },
  ];
  if (duration_ms === null) {
    return [
      { label: 'Tokens', value: told === null ? NONE : tokensText(told), basis: 'Self-reported, so not priced' },
      ...review,
    ];
  }
  const handedOut = summary.stages.some((stage) => stage.cost === null);
  const isUnseen = handedOut && cost !== null && summary.stages.every((stage) => stage.cost === null);
  return [
    {
      label: 'Cost',
      value: costOrNone(isUnseen ? null : cost),
      basis: isUnseen
        ? 'Not known: every stage was handed out'
        : costBasis(cost) + (cost && handedOut ? ', without the stages handed out' : ''),
    },
    {
      label: 'Time',
      value: duration(duration_ms),
      basis: `${count(summary.stages.length, 'stage')}, without pauses`,
    },
    ...review,
  ];
}
