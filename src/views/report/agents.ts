import type { Rate } from '../../analytics/figures.ts';
import { percent } from '../../analytics/format.ts';
import type { AgentRow, Report } from '../../analytics/report.ts';
import { CONFIDENCES } from '../../analytics/summary.ts';
import { dollars } from '../../protocol/prices.ts';
import { figureColumns, remark, section, table } from '../layout/compose.ts';
import type { Block, Document } from '../layout/document.ts';

export function agentSections({ agents, usage, calibration }: Report): Document {
  return [
    ...section('Agents and models', agentBlocks(agents, usage !== null)),
    ...section('Beliefs that turned out false', calibrationBlocks(agents, calibration)),
  ];
}

function agentBlocks(agents: readonly AgentRow[], showsCost: boolean): Block[] {
  if (agents.length === 0) return [];
  const titles = ['Runs', ...(showsCost ? ['Per run'] : []), '1st pass', 'Contradicted'];
  const rows = agents.map((row) => [
    agentText(row, agents),
    row.model,
    String(row.runs),
    ...(showsCost ? [perRunText(row)] : []),
    percent(row.first_pass.count, row.first_pass.of),
    rateText(row.contradicted),
  ]);
  const key =
    "1st pass: a developer's run needed no rework; another agent's handoff needed no repair. " +
    'Contradicted: of the claims that git or the tests could check.';
  return [...table(['Agent', 'Model', ...figureColumns(...titles)], rows), remark('dim', key)];
}

/** An agent that has had two roles has rows for each. */
function agentText({ agent, role }: AgentRow, agents: readonly AgentRow[]): string {
  const hasAnother = agents.some((other) => other.agent === agent && other.role !== role);
  return hasAnother ? `${agent} ${role}` : agent;
}

function perRunText({ cost, cost_per_run_usd: usd }: AgentRow): string {
  if (cost === null) return '-';
  return usd === null ? '$?' : `${cost.cost_estimated ? '~' : ''}${dollars(usd)}`;
}

function calibrationBlocks(agents: readonly AgentRow[], all: Report['calibration']): Block[] {
  const believers = agents.filter(({ calibration }) => CONFIDENCES.some((level) => calibration[level].false_rate.of));
  if (believers.length === 0) return [];
  const total = believers.length > 1 ? [{ agent: 'All', model: '', calibration: all }] : [];
  const rows = [...believers, ...total].map(({ agent, model, calibration }) => [
    agent,
    model,
    ...CONFIDENCES.map((level) => rateText(calibration[level].false_rate)),
  ]);
  const unsettled = CONFIDENCES.reduce((sum, level) => sum + all[level].unsettled, 0);
  const leftOut = unsettled > 0 ? ` Leaves out ${unsettled} that nothing settled.` : '';
  return [
    ...table(['Agent', 'Model', ...figureColumns('High', 'Medium', 'Low')], rows),
    remark('dim', `By the confidence that the developer gave.${leftOut}`),
  ];
}

function rateText({ count, of }: Rate): string {
  return of === 0 ? '-' : `${percent(count, of)} of ${of}`;
}
