import type { ComponentChildren, JSX } from 'preact';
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
