// Numbers in the words that every view uses for them.

import { costText, tokensText } from '../analytics/format.ts';
import { spendOf } from '../analytics/spend.ts';
import type { Run, StageRun } from '../chain/run.ts';
import { totalTokens } from '../protocol/usage.ts';
import { duration } from '../support/text.ts';

/** Tokens and cost; nothing where the run hides usage or these stages have used none. */
export function usageWords(run: Run, stages: readonly StageRun[] = run.stages): string[] {
  const spend = spendOf(stages);
  const tokens = totalTokens(spend.usage);
  return run.plan.settings.tokenTracking && tokens > 0 ? [`${tokensText(tokens)} tokens`, costText(spend)] : [];
}

/** The running time since the latest event, which the fold has yet to count. */
export function uncountedMs(run: Run, now: number): number {
  return run.status === 'running' ? Math.max(0, now - Date.parse(run.updatedAt)) : 0;
}

/** Time, tokens and cost of the whole run. */
export function totalWords(run: Run, now: number): string[] {
  return [duration(run.activeMs + uncountedMs(run, now)), ...usageWords(run)];
}

/** "2026-03-22 14:30", in the user's time zone. */
export function localTime(iso: string): string {
  const time = new Date(iso);
  if (Number.isNaN(time.getTime())) return 'an unknown time';
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ');
}

export function reviewText(verdict: string, score: number | null): string {
  return `review: ${verdict.replace('_', ' ')}${score === null ? '' : `, ${score}/10`}`;
}

export function joinWords(words: readonly (string | false | null | undefined)[]): string {
  return words.filter(Boolean).join(' · ');
}
