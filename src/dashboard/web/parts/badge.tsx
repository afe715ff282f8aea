import type { ComponentChildren, JSX } from 'preact';
import { lacksProof, type RunSummary } from '../../../analytics/summary.ts';
import { UNPROVEN } from '../../../protocol/strength.ts';
import type { Tone } from '../../../views/layout/document.ts';
import { Icon, type IconName } from './icon.tsx';

export interface Look {
  label: string;
  tone: Tone;
  icon: IconName;
}

/** Each has a word and a shape as well as a colour. */
export const STATUSES = new Map<string, Look>([
  ['running', { label: 'Running', tone: 'accent', icon: 'spinner' }],
  ['approved', { label: 'Approved', tone: 'good', icon: 'check' }],
  ['passed', { label: 'Passed', tone: 'good', icon: 'check' }],
  ['needs_attention', { label: 'Needs attention', tone: 'warn', icon: 'warning' }],
  ['paused', { label: 'Paused', tone: 'warn', icon: 'pause' }],
  ['failed', { label: 'Failed', tone: 'bad', icon: 'cross' }],
  ['interrupted', { label: 'Interrupted', tone: 'bad', icon: 'cross' }],
  ['stopped', { label: 'Stopped', tone: 'dim', icon: 'stop' }],
  ['incomplete', { label: 'Incomplete', tone: 'dim', icon: 'ring' }],
]);

export function statusLook(status: string): Look {
  return STATUSES.get(status) ?? { label: status, tone: 'dim', icon: 'ring' };
}

/** A run that ended well with no test, or no criterion verified, must not look like one that was proven. */
export function runLook(summary: RunSummary): Look {
  const look = statusLook(summary.status);
  if (summary.self_reported) return look.tone === 'good' ? { ...look, tone: 'dim', icon: 'info' } : look;
  return lacksProof(summary) ? unprovenLook(summary.status) : look;
}

export function unprovenLook(status: string): Look {
  return { label: `${statusLook(status).label}, ${UNPROVEN}`, tone: 'warn', icon: 'info' };
}

export function Badge({ label, tone, icon }: Look): JSX.Element {
  return (
    <span class={`badge ${tone}`}>
      <Icon name={icon} />
      {label}
    </span>
  );
}

export function Tag({ children }: { children: ComponentChildren }): JSX.Element {
  return <span class="tag dim">{children}</span>;
}
