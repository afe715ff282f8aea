import type { JSX } from 'preact';
import { SCORE_LABELS, tokensText } from '../../../../analytics/format.ts';
import type { Report } from '../../../../analytics/report.ts';
import { SCORES } from '../../../../analytics/summary.ts';
import { count } from '../../../../support/text.ts';
import { Tag } from '../../parts/badge.tsx';
import { Card } from '../../parts/card.tsx';
import { type Figure, FigureRow } from '../../parts/figures.tsx';
import { meanText, NONE, numberText } from '../../words.ts';

export function LegacyChains({ legacy }: { legacy: NonNullable<Report['legacy']> }): JSX.Element {
  const { runs, by_status, reworked, scores, self_reported_tokens: tokens } = legacy;
  const figures: Figure[] = [
    { label: 'Chains', value: numberText(runs), basis: `${by_status.approved ?? 0} approved, ${reworked} reworked` },
    { label: 'Tokens', value: tokens === null ? NONE : tokensText(tokens), basis: 'Never priced' },
    ...SCORES.map((name) => ({
      label: SCORE_LABELS[name],
      value: meanText(scores[name]),
      basis: count(scores[name].of, 'review'),
    })),
  ];
  return (
    <Card
      title={
        <>
          Chains from NeuralRelay 1.2 <Tag>self-reported</Tag>
        </>
      }
      about="All of this is the agents' own word, so it counts in no other figure"
    >
      <FigureRow figures={figures} />
    </Card>
  );
}
