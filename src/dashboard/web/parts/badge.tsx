import type { ComponentChildren, JSX } from 'preact';
import { lacksProof, type StatusFacts } from '../../../analytics/summary.ts';
import type { Tone } from '../../../views/layout/document.ts';
import { statusLabel } from '../../../views/status-line.ts';
import { codeText } from '../words.ts';
import { Icon, type IconName } from './icon.tsx';

export interface Look {
  label: string;
  tone: Tone;
  icon: IconName;
}

/** Each has a word and a shape as well as a colour. */
export const STATUS_ICONS = new Map<string, IconName>([
  ['running', 'spinner'],
  ['approved', 'check'],
  ['passed', 'check'],
  ['needs_attention', 'warning'],
  ['paused', 'pause'],
  ['failed', 'cross'],
  ['interrupted', 'cross'],
  ['stopped', 'stop'],
  ['incomplete', 'ring'],
]);

/** The terminal's word and colour. One that no test stands behind must not look like one that was proven. */
export function runLook(run: StatusFacts & { self_reported?: boolean }): Look {
  const { word, tone } = statusLabel(run);
  const icon = run.undone ? 'stop' : lacksProof(run) ? 'info' : (STATUS_ICONS.get(run.status) ?? 'ring');
  if (run.self_reported) return { label: codeText(run.status), tone: lacksProof(run) ? 'dim' : tone, icon };
  return { label: codeText(word), tone, icon };
}

/** Of runs that are known only by their status, and by whether they lack proof. */
export function statusLook(status: string, untested = false): Look {
  // For `verify`, claims do not count, so `untested` alone decides.
  return runLook({ status, untested, undone: false, command: 'verify', claims: [] });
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
  return <span class="badge dim">{children}</span>;
}
