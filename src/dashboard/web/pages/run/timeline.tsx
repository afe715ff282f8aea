import type { JSX } from 'preact';
import type { TimelineEntry } from '../../../api.ts';
import { Card } from '../../parts/card.tsx';
import { Icon, type IconName } from '../../parts/icon.tsx';
import { Notes, Prose } from '../../parts/quoted.tsx';

const ICONS: Record<TimelineEntry['kind'], IconName | null> = {
  heading: null,
  good: 'check',
  warn: 'warning',
  bad: 'cross',
  info: 'ring',
};

const CLOCK = new Intl.DateTimeFormat('en', { timeStyle: 'medium', hourCycle: 'h23' });

export function Timeline({ entries }: { entries: readonly TimelineEntry[] }): JSX.Element {
  const empty = entries.length === 0 && 'Nothing has happened yet.';
  return (
    <Card title="Timeline" about="What the engine did and saw, oldest first" empty={empty}>
      <ol class="timeline">{entries.map(drawEntry)}</ol>
    </Card>
  );
}

function drawEntry({ at, kind, text, notes }: TimelineEntry): JSX.Element {
  const icon = ICONS[kind];
  const Line = kind === 'heading' ? 'h3' : 'p';
  return (
    <li class={`is-${kind}`}>
      <time class="dim" dateTime={at}>
        {CLOCK.format(new Date(at))}
      </time>
      <span class={`mark ${kind}`}>{icon && <Icon name={icon} />}</span>
      <div>
        <Line>
          <Prose text={text} />
        </Line>
        <Notes notes={notes} />
      </div>
    </li>
  );
}
