import type { Forecast, Range } from '../../analytics/comparison/forecast.ts';
import type { Comparison } from '../../config/compare-file.ts';
import type { Proposal } from '../../engine/compare/comparison.ts';
import { count, oneLine } from '../../support/text.ts';
import { type Block, type Document, list, paragraph, section, table, toned } from './layout/document.ts';

export function proposalDocument({ tasks, arms, repeats }: Comparison, { forecast, warnings }: Proposal): Document {
  const size = [count(tasks.length, 'task'), count(arms.length, 'arm'), count(repeats, 'repeat')].join(' × ');
  const taskRows = tasks.map(({ name, text, check }) => [
    name,
    oneLine(text, 90),
    check ? 'hidden check' : 'run status',
  ]);
  const armRows = forecast.arms.map(({ name, runs, stages, usd }) => [
    name,
    String(runs),
    stagesText(stages),
    usdText(usd),
  ]);
  return [
    ...section(`${count(forecast.runs, 'run')}: ${size}`, [
      paragraph(
        'Each starts from a scratch copy of your tree as it is now, uncommitted and untracked files included. Your own tree is not changed.',
      ),
    ]),
    ...section(
      'Tasks',
      table(
        ['Name', 'Task', 'Judged by'].map((title) => ({ title })),
        taskRows,
      ),
    ),
    ...section('What it may cost', [
      ...table(
        [{ title: 'Arm' }, ...['Runs', 'Stages', 'Cost'].map((title) => ({ title, figures: true }))],
        [
          ...armRows,
          [toned('strong', 'In all'), String(forecast.runs), stagesText(forecast.stages), usdText(forecast.usd)],
        ],
      ),
      ...basis(forecast),
    ]),
    ...warningSection(warnings),
  ];
}

export function warningSection(warnings: readonly string[]): Document {
  return section('Warnings', list(warnings.map((text) => ({ mark: toned('warn', '!'), text }))));
}

function stagesText({ low, high }: Range): string {
  return low === high ? String(low) : `${low} to ${high}`;
}

function usdText(usd: Range | null): string {
  if (usd === null) return 'not known';
  const [low, high] = [usd.low.toFixed(2), usd.high.toFixed(2)];
  return low === high ? `about $${low}` : `$${low} to $${high}`;
}

function basis({ pastRuns, usd, stages }: Forecast): Block[] {
  const sentences = [
    stages.high > stages.low && 'The higher count of stages has every rework cycle.',
    pastRuns > 0 &&
      `Costs are the least and the most that the same agents and models cost in ${count(pastRuns, 'earlier run')} here. These tasks may cost more: nothing caps it.`,
    usd === null && 'A cost is not known until this project has a finished run with the same agents and models.',
  ];
  return [paragraph(toned('dim', sentences.filter(Boolean).join(' ')))];
}

export function proposalJson(
  { tasks, repeats }: Comparison,
  { forecast, warnings }: Proposal,
): Record<string, unknown> {
  return {
    tasks: tasks.map(({ name, text, check }) => ({ name, task: text, check: check ?? null })),
    repeats,
    forecast: {
      runs: forecast.runs,
      stages: forecast.stages,
      cost_usd: forecast.usd,
      earlier_runs: forecast.pastRuns,
      arms: forecast.arms.map(({ name, runs, stages, usd }) => ({ name, runs, stages, cost_usd: usd })),
    },
    warnings,
  };
}
