// Advice on whose word to trust. Every agent and model is tested, so a rate must be clear of chance to be named.

import type { Rate } from '../figures.ts';
import { agentFile, percent } from '../format.ts';
import type { Recommendation } from '../recommendations.ts';
import type { AgentRow, ReportFigures } from '../report.ts';
import { successInterval } from '../statistics.ts';

const HIGH_UNTRUTH = 0.1;

export function trustAdvice(figures: ReportFigures): (Recommendation | undefined)[] {
  const agents = figures.agents.filter(({ escalated }) => !escalated);
  return [...agents.map((row) => oftenContradicted(row, agents)), ...agents.map(overconfident)];
}

function oftenContradicted(row: AgentRow, agents: readonly AgentRow[]): Recommendation | undefined {
  const { agent, model, role, family, runs, contradicted } = row;
  const { low } = intervalOf(contradicted);
  if (low <= HIGH_UNTRUTH) return undefined;
  const [better] = agents
    // A stage cannot be given another client's model by its name alone.
    .filter((other) => other.agent === agent && other.role === role && other.family === family)
    .filter((other) => intervalOf(other.contradicted).high < low);
  return {
    code: 'often_contradicted',
    finding: `As ${role}, ${agent} on ${model} had ${share(contradicted)} of its checked claims contradicted, over ${runs} runs.`,
    advice: better
      ? `On ${better.model} it was ${share(better.contradicted)}. Give its stage that model.`
      : 'Give its stage a stronger model. `chain` shows what it claimed, and what the engine saw.',
    config: better ? `model_preference: ${better.model}` : null,
    sample: runs,
  };
}

function overconfident({ agent, model, runs, calibration }: AgentRow): Recommendation | undefined {
  const wrong = calibration.high.false_rate;
  if (intervalOf(wrong).low <= HIGH_UNTRUTH) return undefined;
  return {
    code: 'overconfident',
    finding: `${agent} on ${model}: ${share(wrong)} of high-confidence beliefs were false, over ${runs} runs.`,
    advice: `Say in ${agentFile(agent)} that high confidence needs a test, and keep a tester after it.`,
    config: null,
    sample: runs,
  };
}

function intervalOf({ count, of }: Rate): { low: number; high: number } {
  return of === 0 ? { low: 0, high: 1 } : successInterval({ successes: count, trials: of });
}

function share({ count, of }: Rate): string {
  return `${percent(count, of)} (${count} of ${of})`;
}
