import type { JSX } from 'preact';
import { joinWords } from '../../../../views/figures.ts';
import type { Document } from '../../../../views/layout/document.ts';
import type { RunDetail } from '../../../api.ts';
import { Badge, type Look } from '../../parts/badge.tsx';
import { Blocks, Notes, Spans } from '../../parts/blocks.tsx';
import { Card } from '../../parts/card.tsx';
import { Quoted } from '../../parts/quoted.tsx';
import { TableCard, type TableColumn } from '../../parts/table.tsx';

type Finding = RunDetail['findings'][number];

const BLOCKS: Look = { label: 'Blocks', tone: 'bad', icon: 'cross' };
const NOTED: Look = { label: 'Noted', tone: 'warn', icon: 'info' };
const RESOLVED: Look = { label: 'Resolved', tone: 'good', icon: 'check' };

function standing({ resolved, blocking }: Finding): Look {
  if (resolved) return RESOLVED;
  return blocking ? BLOCKS : NOTED;
}

const COLUMNS: TableColumn<Finding>[] = [
  {
    title: 'Finding',
    kind: 'wide',
    cell: ({ code, stage, subject, message }) => (
      <>
        <Quoted text={subject} />
        <Notes notes={[joinWords([code.replaceAll('_', ' '), stage ? `after ${stage}` : 'before the run']), message]} />
      </>
    ),
  },
  { title: 'State', kind: 'tight', cell: (finding) => <Badge {...standing(finding)} /> },
];

export function Findings({ findings }: { findings: readonly Finding[] }): JSX.Element {
  const rows = [BLOCKS, NOTED, RESOLVED].flatMap((look) => findings.filter((finding) => standing(finding) === look));
  const about = 'What the engine saw for itself, in git and in the checks';
  return <TableCard label="Findings" about={about} columns={COLUMNS} rows={rows} />;
}

export function Sections({ document }: { document: Document }): JSX.Element {
  return (
    <>
      {document.map(({ title, blocks }, index) => (
        <Card key={index} title={<Spans text={title ?? 'Notes'} />}>
          <Blocks blocks={blocks} />
        </Card>
      ))}
    </>
  );
}
