import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { joinWords } from '../../../../views/figures.ts';
import type { DetailHandoff } from '../../../api.ts';
import { Tag } from '../../parts/badge.tsx';
import { Blocks } from '../../parts/blocks.tsx';
import { Card, Nothing } from '../../parts/card.tsx';
import { Quoted } from '../../parts/quoted.tsx';

export function Handoffs({ handoffs }: { handoffs: readonly DetailHandoff[] }): JSX.Element {
  if (handoffs.length === 0) {
    return (
      <Card title="Handoffs">
        <Nothing>No stage has handed off.</Nothing>
      </Card>
    );
  }
  return (
    <>
      {handoffs.map((handoff, index) => (
        <Handoff key={index} {...handoff} />
      ))}
    </>
  );
}

function Handoff({ stage, agent, cycle, file, handoff, readable }: DetailHandoff): JSX.Element {
  const [asJson, setAsJson] = useState(false);
  return (
    <Card
      title={
        <>
          <Quoted text={stage} /> {cycle > 0 && <Tag>rework {cycle}</Tag>}
        </>
      }
      about={<Quoted text={joinWords([agent !== stage && agent, file])} />}
      aside={
        <button type="button" class="small" aria-pressed={asJson} onClick={() => setAsJson(!asJson)}>
          JSON
        </button>
      }
    >
      <Blocks
        blocks={asJson ? [{ kind: 'verbatim', language: 'text', text: JSON.stringify(handoff, null, 2) }] : readable}
      />
    </Card>
  );
}
