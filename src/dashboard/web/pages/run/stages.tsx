import type { JSX } from 'preact';
import { costText, SCORE_LABELS, tokensText } from '../../../../analytics/format.ts';
import { type Cost, type RunSummary, SCORES, type StageSummary } from '../../../../analytics/summary.ts';
import type { Usage } from '../../../../protocol/usage.ts';
import { count, duration } from '../../../../support/text.ts';
import { joinWords } from '../../../../views/figures.ts';
import { list, section, toned } from '../../../../views/layout/compose.ts';
import { BarsCard } from '../../charts/bars.tsx';
import { statusLook } from '../../parts/badge.tsx';
import { Sections } from '../../parts/blocks.tsx';
import { Card } from '../../parts/card.tsx';
import { Quoted } from '../../parts/quoted.tsx';
import { figureColumn, TableCard, type TableColumn } from '../../parts/table.tsx';

function stageName({ name, cycle }: StageSummary): string {
  return cycle > 0 ? `${name}, rework ${cycle}` : name;
}

export function Stages({ summary: { stages, status } }: { summary: RunSummary }): JSX.Element {
  const { tone, label } = statusLook(status);
  const items = stages.map((stage) => ({
    mark: stage.finished ? toned('good', 'Done') : toned(tone, label),
    text: [stageName(stage), toned('dim', stage.finished ? ` · ${duration(stage.duration_ms)}` : '')],
    notes: [
      joinWords([
        stage.agent,
        stage.model,
        stage.repairs > 0 && count(stage.repairs, 'repair'),
        stage.recoveries > 0 && count(stage.recoveries, 'recovery', 'recoveries'),
      ]),
    ],
  }));
  return <Sections document={section('Stages', list(items))} />;
}

export function Scores({ scores }: Pick<RunSummary, 'scores'>): JSX.Element | null {
  const bars = SCORES.flatMap((name) => {
    const score = scores[name];
    return score === null ? [] : { name: SCORE_LABELS[name], amount: score, text: String(score) };
  });
  if (bars.length === 0) return null;
  return <BarsCard title="Reviewer's scores" about="Out of 10" bars={bars} full={10} />;
}

type StageCost = Cost & { name: string };

function tokens(title: string, kind: keyof Usage): TableColumn<StageCost> {
  return figureColumn(title, ({ usage }) => tokensText(usage[kind]));
}

const TOKEN_COLUMNS: TableColumn<StageCost>[] = [
  { title: 'Stage', kind: 'wide', cell: ({ name }) => <Quoted text={name} /> },
  tokens('Input', 'input_tokens'),
  tokens('Output', 'output_tokens'),
  tokens('Cache read', 'cache_read_tokens'),
  tokens('Cache write', 'cache_write_tokens'),
];

export function StageCosts({ summary: { cost, stages } }: { summary: RunSummary }): JSX.Element {
  const rows = stages.flatMap((stage) => (stage.cost ? { ...stage.cost, name: stageName(stage) } : []));
  if (cost === null || rows.length === 0) {
    const why = stages.length === 0 ? 'No stage has begun.' : 'Usage is hidden, or its stages were handed out.';
    return <Card title="Cost by stage" empty={why} />;
  }
  const bars = rows.map((row) => ({ name: row.name, amount: row.usage.cost_usd, text: costText(row) }));
  return (
    <>
      <BarsCard title="Cost by stage" bars={bars} full={cost.usage.cost_usd} />
      <TableCard label="Tokens by stage" columns={TOKEN_COLUMNS} rows={[...rows, { ...cost, name: 'Whole run' }]} />
    </>
  );
}
