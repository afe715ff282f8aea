import { lacksProof, type StatusFacts } from '../analytics/summary.ts';
import type { Run, RunStatus, StageRun } from '../chain/run.ts';
import type { Phase } from '../protocol/conversation.ts';
import { proofOf } from '../protocol/proof.ts';
import { countClaims, UNPROVEN } from '../protocol/strength.ts';
import { duration, oneLine } from '../support/text.ts';
import { joinWords, totalWords } from './figures.ts';
import type { Span, Tone } from './layout/document.ts';

const PHASES: Record<Phase, string> = {
  starting: 'starting',
  waiting: 'waiting for the model',
  thinking: 'thinking',
  tool: 'running a tool',
  permission: 'waiting for your permission',
  retrying: 'retrying',
  checking: 'checking',
};

/** Of a run or a batch's task, from what needs the least of the user to what needs the most. */
export const STATUS_TONES = {
  approved: 'good',
  passed: 'good',
  undone: 'dim',
  skipped: 'dim',
  running: 'accent',
  pending: 'dim',
  stopped: 'warn',
  needs_attention: 'warn',
  paused: 'warn',
  interrupted: 'bad',
  failed: 'bad',
} as const;

const DETAIL_LIMIT = 60;

/** Where a run stands, on one line with no colour. */
export function statusLine(run: Run, now: number): string {
  const stage = run.stages.at(-1);
  return oneLine(
    joinWords([
      stage && stageLabel(run, stage),
      stage && modelLabel(run, stage),
      run.status === 'running' ? phaseText(run, now, DETAIL_LIMIT) : statusWord(run),
      ...totalWords(run, now),
    ]),
  );
}

/** "testing (3 of 4, rework 1)". */
export function stageLabel(run: Run, { name, position, cycle }: StageRun): string {
  return `${oneLine(name)} (${position + 1} of ${run.plan.stages.length}${cycle > 0 ? `, rework ${cycle}` : ''})`;
}

/** Nobody knows which model, if any, does a stage that is handed out. */
export function modelLabel({ plan }: Run, { position, model }: StageRun): string {
  return plan.stages[position]?.runner === 'external' ? 'external' : model;
}

/** "running a tool for 12s: Bash npm test". */
export function phaseText({ health: { phase, detail, since } }: Run, now: number, detailLimit: number): string {
  return `${PHASES[phase]} for ${duration(now - Date.parse(since))}${detail ? `: ${oneLine(detail, detailLimit)}` : ''}`;
}

/** How every view names and colours a status. One that no test stands behind is never green. */
export function statusLabel(ending: StatusFacts): { word: string; tone: Tone } {
  if (ending.undone) return { word: 'undone', tone: 'warn' };
  const { status } = ending;
  const word = ending.command === 'plan' && status === 'passed' ? 'planned' : status.replace('_', ' ');
  if (lacksProof(ending)) return { word: `${word}, ${UNPROVEN}`, tone: 'warn' };
  return { word, tone: Object.hasOwn(STATUS_TONES, status) ? STATUS_TONES[status as RunStatus] : 'warn' };
}

function endingOf({ status, undone, command, claims, measured, baseline }: Run): StatusFacts {
  const untested = measured !== null && baseline !== null && proofOf(measured, baseline).is !== 'held';
  return { status, undone: undone !== null, command, claims: countClaims(claims), untested };
}

export function statusWord(run: Run): string {
  return statusLabel(endingOf(run)).word;
}

export function statusSpan(run: Run): Span {
  const { word, tone } = statusLabel(endingOf(run));
  return { text: word, tone };
}

export function endedUnproven(run: Run): boolean {
  return run.undone === null && lacksProof(endingOf(run));
}
