import type { JSX } from 'preact';
import type { ClaimKind } from '../../../../protocol/claims.ts';
import { joinWords } from '../../../../views/figures.ts';
import { KIND_WORDS } from '../../../../views/ledger.ts';
import type { DetailClaim } from '../../../api.ts';
import { Badge, type Look } from '../../parts/badge.tsx';
import { Notes } from '../../parts/blocks.tsx';
import { Card } from '../../parts/card.tsx';
import { Prose } from '../../parts/quoted.tsx';
import { TableCard, type TableColumn } from '../../parts/table.tsx';

/** A later release may have pushed a kind that this one does not know. */
export function kindText(kind: string): string {
  return Object.hasOwn(KIND_WORDS, kind) ? KIND_WORDS[kind as ClaimKind] : kind;
}

const BLOCKS: Look = { label: 'Blocks', tone: 'bad', icon: 'cross' };
const FAILS: Look = { label: 'Fails', tone: 'bad', icon: 'cross' };
const OPEN: Look = { label: 'Open', tone: 'warn', icon: 'ring' };
const WORD: Look = { label: "Agent's word", tone: 'dim', icon: 'info' };
const VERIFIED: Look = { label: 'Verified', tone: 'good', icon: 'check' };
const WORST_FIRST = [BLOCKS, FAILS, OPEN, WORD, VERIFIED];

function standing({ blocking, status, verified }: DetailClaim): Look {
  if (blocking) return BLOCKS;
  if (status === 'pass') return verified ? VERIFIED : WORD;
  return status === 'fail' ? FAILS : OPEN;
}

const COLUMNS: TableColumn<DetailClaim>[] = [
  { title: 'Claim', kind: 'wide', cell: claimCell },
  { title: 'Id', kind: 'tight', cell: ({ id }) => <code>{id}</code> },
  { title: 'Result', kind: 'tight', cell: (claim) => <Badge {...standing(claim)} /> },
];

function claimCell({ text, kind, stage, severity, confidence, location, tests, note }: DetailClaim): JSX.Element {
  const origin = joinWords([
    `${kindText(kind)} from ${stage}`,
    severity,
    confidence && `${confidence} confidence`,
    location,
  ]);
  return (
    <>
      <Prose text={text} />
      <Notes notes={[origin, note, ...tests.map((test) => `Test: ${test}`)]} />
    </>
  );
}

export function Claims({ claims }: { claims: readonly DetailClaim[] }): JSX.Element {
  if (claims.length === 0) return <Card title="Claims" empty="No agent has made a claim." />;
  const sorted = WORST_FIRST.flatMap((look) => claims.filter((claim) => standing(claim) === look));
  const group = (label: string, rows: DetailClaim[]): JSX.Element | false =>
    rows.length > 0 && (
      <TableCard label={label} about={`${rows.length} of ${claims.length} claims`} columns={COLUMNS} rows={rows} />
    );
  const left = sorted.filter((claim) => standing(claim) !== VERIFIED);
  const verified = sorted.filter((claim) => standing(claim) === VERIFIED);
  return (
    <>
      {group('Left for you to check', left)}
      {group('Verified by tests that NeuralRelay ran', verified)}
    </>
  );
}
