// How a run went, folded away below its change. `tab=ID` in the address opens a part.
import type { ComponentChildren, JSX } from 'preact';
import type { RunSummary } from '../../../../analytics/summary.ts';
import { list, section, toned } from '../../../../views/layout/compose.ts';
import type { Item, Section } from '../../../../views/layout/document.ts';
import type { RunDetail, TimelineEntry } from '../../../api.ts';
import { Sections } from '../../parts/blocks.tsx';
import { Scores, StageCosts } from './stages.tsx';

const CLOCK = new Intl.DateTimeFormat('en', { timeStyle: 'medium', hourCycle: 'h23' });
const SIGNS = { good: toned('good', '✓ '), warn: toned('warn', '! '), bad: toned('bad', '✗ '), info: '' };

export function RunRecord({ summary, detail }: { summary: RunSummary; detail: RunDetail }): JSX.Element {
  const isFindings = ({ title }: Section): boolean => title === 'Findings' || title === 'Resolved findings';
  const findings = detail.account.record.filter(isFindings);
  const stages = detail.account.record.filter((one) => !isFindings(one));
  const timeline = section('What the engine did and saw', list(detail.timeline.map(timelineItem)));
  const json = detail.handoffs.flatMap(({ file, handoff }) =>
    section(file, [{ kind: 'verbatim', text: JSON.stringify(handoff, null, 2), language: 'text' }]),
  );
  return (
    <section class="record" aria-label="How it went">
      {findings.length > 0 && fold('findings', 'All findings', <Sections document={findings} />)}
      {timeline.length > 0 && fold('timeline', 'Timeline', <Sections document={timeline} />)}
      {stages.length > 0 &&
        fold('handoffs', 'Stages and handoffs', <Sections document={stages} />, <Scores scores={summary.scores} />)}
      {json.length > 0 && fold('json', 'Handoffs as JSON', <Sections document={json} />)}
      {summary.stages.length > 0 && fold('cost', 'Cost', <StageCosts summary={summary} />)}
    </section>
  );
}

function timelineItem({ at, kind, text, notes }: TimelineEntry): Item {
  const mark = CLOCK.format(new Date(at));
  return { mark, text: kind === 'heading' ? toned('strong', text) : [SIGNS[kind], text], notes };
}

function fold(id: string, title: string, ...parts: ComponentChildren[]): JSX.Element {
  return (
    <details id={id} tabIndex={-1}>
      <summary>{title}</summary>
      <div class="stack">{parts}</div>
    </details>
  );
}
