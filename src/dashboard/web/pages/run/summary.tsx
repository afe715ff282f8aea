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

const WHY_ALONE =
  'Handoffs, claims and diffs can hold source code, so they never leave the machine that made them. ' +
  'There, `neuralrelay dashboard` shows the whole run.';

export function SummaryAlone({ summary }: { summary: RunSummary }): JSX.Element {
  return (
    <>
      <FigureRow figures={figuresOf(summary)} />
      <div class="run-body stack">
        <div class="stack">
          <Notice tone="accent" title="A team server has only a run's summary" text={WHY_ALONE} />
          {!summary.self_reported && <Counts summary={summary} />}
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
      <StageCosts summary={summary} />
    </>
  );
}

function barsOf(counts: Record<string, number>): Bar[] {
  const bars = Object.entries(counts).map(([code, amount]) => ({ name: codeText(code), amount, text: String(amount) }));
  return longestFirst(bars);
}

function figuresOf(summary: RunSummary): Figure[] {
  const { cost, stages, scores, verdict, rework_cycles, duration_ms, self_reported_tokens: told } = summary;
  const reviewed = verdict ? `Review: ${verdict.replaceAll('_', ' ')}` : 'No final review';
  const review: Figure[] = [
    ['Quality', String(scores.quality ?? NONE), reviewed, '/ 10'],
    ['Rework', String(rework_cycles), rework_cycles === 1 ? 'cycle' : 'cycles'],
  ];
  if (duration_ms === null)
    return [['Tokens', told === null ? NONE : tokensText(told), 'Self-reported, so not priced'], ...review];
  const handedOut = cost === null ? 0 : stages.filter((stage) => stage.cost === null).length;
  return [
    handedOut > 0 && handedOut === stages.length
      ? ['Cost', NONE, 'Not known: every stage was handed out']
      : ['Cost', costOrNone(cost), costBasis(cost) + (handedOut > 0 ? ', without the stages handed out' : '')],
    ['Time', duration(duration_ms), `${count(stages.length, 'stage')}, without pauses`],
    ...review,
  ];
}
