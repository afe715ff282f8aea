// Figures in the words that the terminal and the browser both use.

import { dollars } from '../protocol/prices.ts';
import { knownUsd } from './cost-json.ts';
import type { Cost, ScoreName } from './summary.ts';

export const SCORE_LABELS: Record<ScoreName, string> = {
  quality: 'Quality',
  requirements_clarity: 'Requirements',
  dev_handoff_completeness: "Developer's handoff",
  test_coverage_adequacy: 'Tests',
};

/** "950", "12.3k", "1.25M", "3.10B". */
export function tokensText(tokens: number): string {
  if (tokens < 999.5) return String(Math.round(tokens));
  if (tokens < 999_950) return `${(tokens / 1000).toFixed(1)}k`;
  return tokens < 999_995_000 ? `${(tokens / 1e6).toFixed(2)}M` : `${(tokens / 1e9).toFixed(2)}B`;
}

/** "$1.20"; "~$1.20" for an estimate; "$1.20+" or "$?" where some or all of the tokens have no known price. */
export function costText(cost: Cost): string {
  const usd = knownUsd(cost);
  return usd === null ? '$?' : `${cost.cost_estimated ? '~' : ''}${dollars(usd)}${cost.cost_incomplete ? '+' : ''}`;
}

/** "42%", or "-" of nothing. Only none is "0%", and only all is "100%". */
export function percent(part: number, whole: number): string {
  if (whole === 0) return '-';
  const rounded = Math.round((100 * part) / whole);
  if (rounded === 0 && part > 0) return '<1%';
  return rounded === 100 && part < whole ? '>99%' : `${rounded}%`;
}

/** A file of that name replaces the agent, so one that held only the advice would lose the rest of its instructions. */
export function agentFile(agent: string): string {
  return `your full copy of agents/${agent}.md`;
}
