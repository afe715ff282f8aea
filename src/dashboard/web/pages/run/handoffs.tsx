import type { JSX } from 'preact';
import { joinWords } from '../../../../views/figures.ts';
import type { DetailHandoff } from '../../../api.ts';
import { Tag } from '../../parts/badge.tsx';
import { Blocks } from '../../parts/blocks.tsx';
import { Card, ToggleCard } from '../../parts/card.tsx';
import { Quoted, Verbatim } from '../../parts/quoted.tsx';

export function Handoffs({ handoffs }: { handoffs: readonly DetailHandoff[] }): JSX.Element {
  if (handoffs.length === 0) return <Card title="Handoffs" empty="No stage has handed off." />;
  return (
    <>
      {handoffs.map((handoff, index) => (
        <Handoff key={index} {...handoff} />
      ))}
    </>
  );
}

function Handoff({ stage, agent, cycle, file, handoff, readable }: DetailHandoff): JSX.Element {
  return (
    <ToggleCard
      title={
        <>
          <Quoted text={stage} /> {cycle > 0 && <Tag>rework {cycle}</Tag>}
        </>
      }
      about={<Quoted text={joinWords([agent !== stage && agent, file])} />}
      toggle="JSON"
      second={<Verbatim text={JSON.stringify(handoff, null, 2)} />}
    >
      <Blocks blocks={readable} />
    </ToggleCard>
  );
}
