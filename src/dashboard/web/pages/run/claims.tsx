// A run's claims and findings: whole, or as its summary counts them.

import type { JSX } from 'preact';
import type { RunSummary } from '../../../../analytics/summary.ts';
import type { ClaimKind } from '../../../../protocol/claims.ts';
import { DOUBT_WORDS } from '../../../../protocol/strength.ts';
import { joinWords } from '../../../../views/figures.ts';
import { KIND_WORDS, standingOf } from '../../../../views/ledger.ts';
import type { DetailClaim, RunDetail } from '../../../api.ts';
import { type Bar, BarsCard, longestFirst } from '../../charts/bars.tsx';
import { Badge, type Look } from '../../parts/badge.tsx';
import { Card } from '../../parts/card.tsx';
import { type NoteText, Prose, Quoted } from '../../parts/quoted.tsx';
import { figureColumn, TableCard, type TableColumn } from '../../parts/table.tsx';
import { codeText } from '../../words.ts';

/** A later release may have pushed a kind that this one does not know. */
function kindText(kind: string): string {
  return Object.hasOwn(KIND_WORDS, kind) ? KIND_WORDS[kind as ClaimKind] : kind;
}

const BLOCKS: Look = { label: 'Blocks', tone: 'bad', icon: 'cross' };
const FAILS: Look = { label: 'Fails', tone: 'bad', icon: 'cross' };
const OPEN: Look = { label: 'Open', tone: 'warn', icon: 'ring' };
const WORD: Look = { label: "Agent's word", tone: 'dim', icon: 'info' };
const UNPROVEN: Look = { label: 'Unproven', tone: 'warn', icon: 'info' };
const VERIFIED: Look = { label: 'Verified', tone: 'good', icon: 'check' };
const WORST_FIRST = [BLOCKS, FAILS, OPEN, WORD, UNPROVEN, VERIFIED];
const LOOKS = { fail: FAILS, open: OPEN, word: WORD, tests_pass: UNPROVEN, verified: VERIFIED };

function claimLook(claim: DetailClaim): Look {
  return claim.blocking ? BLOCKS : LOOKS[standingOf(claim)];
}

const CLAIM_COLUMNS: TableColumn<DetailClaim>[] = [
  { title: 'Claim', kind: 'wide', cell: ({ text }) => <Prose text={text} />, notes: claimNotes },
  { title: 'Id', kind: 'tight', cell: ({ id }) => <code>{id}</code> },
  { title: 'Result', kind: 'tight', cell: (claim) => <Badge {...claimLook(claim)} /> },
];

function claimNotes({ kind, stage, severity, confidence, location, tests, note, doubt }: DetailClaim): NoteText[] {
  const origin = [`${kindText(kind)} from ${stage}`, severity, confidence && `${confidence} confidence`, location];
  return [joinWords(origin), note, doubt ? `${DOUBT_WORDS[doubt]}.` : null, ...tests.map((test) => `Test: ${test}`)];
}

export function Claims({ claims }: { claims: readonly DetailClaim[] }): JSX.Element {
  if (claims.length === 0) return <Card title="Claims" empty="No agent has made a claim." />;
  const sorted = WORST_FIRST.flatMap((look) => claims.filter((claim) => claimLook(claim) === look));
  const group = (label: string, rows: DetailClaim[]): JSX.Element | false =>
    rows.length > 0 && (
      <TableCard
        label={label}
        about={`${rows.length} of ${claims.length} claims`}
        columns={CLAIM_COLUMNS}
        rows={rows}
      />
    );
  const left = sorted.filter((claim) => claimLook(claim) !== VERIFIED);
  const verified = sorted.filter((claim) => claimLook(claim) === VERIFIED);
  return (
    <>
      {group('Left for you to check', left)}
      {group('Verified by tests that NeuralRelay ran', verified)}
    </>
  );
}

type Finding = RunDetail['findings'][number];

const NOTED: Look = { label: 'Noted', tone: 'warn', icon: 'info' };
const RESOLVED: Look = { label: 'Resolved', tone: 'good', icon: 'check' };

function findingLook({ resolved, blocking }: Finding): Look {
  if (resolved) return RESOLVED;
  return blocking ? BLOCKS : NOTED;
}

const FINDING_COLUMNS: TableColumn<Finding>[] = [
  {
    title: 'Finding',
    kind: 'wide',
    cell: ({ subject }) => <Quoted text={subject} />,
    notes: ({ code, stage, message }) => [
      joinWords([code.replaceAll('_', ' '), stage ? `after ${stage}` : 'before the run']),
      message,
    ],
  },
  { title: 'State', kind: 'tight', cell: (finding) => <Badge {...findingLook(finding)} /> },
];

export function Findings({ findings }: { findings: readonly Finding[] }): JSX.Element {
  const rows = [BLOCKS, NOTED, RESOLVED].flatMap((look) => findings.filter((finding) => findingLook(finding) === look));
  const about = 'What the engine saw for itself, in git and in the checks';
  return <TableCard label="Findings" about={about} columns={FINDING_COLUMNS} rows={rows} />;
}

const COUNT_COLUMNS: TableColumn<RunSummary['claims'][number]>[] = [
  { title: 'Kind', cell: ({ kind, status }) => <Quoted text={`${codeText(kindText(kind))}, ${status}`} /> },
  figureColumn('Claims', ({ count }) => count),
  figureColumn('Verified', ({ verified }) => verified),
];

/** What a summary keeps of them: how many, and never their text. */
export function Counts({ summary }: { summary: RunSummary }): JSX.Element {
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
