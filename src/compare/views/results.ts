import { costText, percent, tokensText } from '../../analytics/format.ts';
import type { Cost } from '../../analytics/summary.ts';
import { count, duration, listSome, oneLine, sizeText } from '../../support/text.ts';
import { figureColumns, list, paragraph, remark, section, table, toned } from '../../views/layout/compose.ts';
import type { Block, Document, Item, Text } from '../../views/layout/document.ts';
import type { Guard } from '../analysis/regressions.ts';
import { type ArmResult, type Results, resultsOf } from '../analysis/results.ts';
import { MEASURES, type Measure, spendJson, type Trial, trialJson } from '../analysis/trial.ts';
import type { Comparison } from '../compare-file.ts';
import type { ComparisonOutcome } from '../comparison.ts';
import { proposalJson, warningSection } from './proposal.ts';

const FIGURES: Record<Measure, { title: string; text(value: number, spend: Cost): string }> = {
  requests: { title: 'Requests', text: (value) => String(Number(value.toFixed(1))) },
  tokens: { title: 'Tokens', text: tokensText },
  cost_usd: { title: 'Cost', text: usdText },
  time_ms: { title: 'Time', text: duration },
  bytes_read: { title: 'Read', text: sizeText },
  lines_added: { title: 'Lines added', text: (value) => String(Math.round(value)) },
};

/** A share of `spend`, with its marks for an estimate or a missing price. */
function usdText(usd: number, spend: Cost): string {
  return costText({ ...spend, usage: { ...spend.usage, cost_usd: usd } });
}

function results({ tasks, arms }: Comparison, { trials }: ComparisonOutcome): Results {
  const namesOf = (named: readonly { name: string }[]): string[] => named.map(({ name }) => name);
  return resultsOf(trials, namesOf(tasks), namesOf(arms));
}

export function comparisonDocument(comparison: Comparison, outcome: ComparisonOutcome): Document {
  const found = results(comparison, outcome);
  const { byArm, byTask, spend } = found;
  const scored = outcome.trials.filter(({ success }) => success !== null).length;
  return [
    ...section(`Comparison ${outcome.id}`, [
      paragraph(`${scored} of ${count(outcome.forecast.runs, 'run')} scored · ${costText(spend)} spent`),
      outcome.halt && remark('warn', `Ended early. ${outcome.halt.message}`),
      !found.balanced && remark('warn', 'The arms did not all do the same tasks, so compare them task by task.'),
      spend.cost_estimated && remark('dim', '~ is partly estimated, from tokens that the client gave no cost for.'),
      spend.cost_incomplete && remark('dim', '+ and ? mark tokens whose price is not known.'),
    ]),
    ...section('Success', byArm.length > 0 ? [successTable(byArm), verdict(found), selfGraded(comparison)] : []),
    ...section('Regressions', list(outcome.trials.flatMap(regressionItems))),
    ...section('Against plain Claude Code', ratioTable(byArm)),
    ...section('Per run: mean, ± standard deviation', measureTable(byArm)),
    ...(byTask.length > 1 ? byTask.flatMap(taskSection) : []),
    ...warningSection(outcome.warnings),
    ...section('Chains and diffs', [paragraph(outcome.folder)]),
  ];
}

function taskSection({ task, arms }: Results['byTask'][number]): Document {
  return section(`Task ${task}`, [successTable(arms), paragraph(''), measureTable(arms)]);
}

function successTable(arms: readonly ArmResult[]): Block[] {
  return table(
    ['Arm', ...figureColumns('Succeeded', '95% interval', 'Cost per success', 'Regressions')],
    arms.map(({ arm, successes, trials, interval, usdPerSuccess, spend, regressions: { tests, runs, of } }) => [
      arm,
      `${successes} of ${trials}`,
      `${percent(interval.low, 1)} to ${percent(interval.high, 1)}`,
      usdPerSuccess === null ? 'no success' : usdText(usdPerSuccess, spend),
      of === 0 ? 'not known' : `${tests > 0 ? `${count(tests, 'test')}, in ` : ''}${runs} of ${count(of, 'run')}`,
    ]),
  );
}

function regressionItems({ task, arm, repeat, regressions }: Trial): Item[] {
  if (regressions === undefined) return [];
  const { broken, doubtful, unknown } = regressions;
  const guardText = ({ test, from }: Guard): string =>
    `${oneLine(test, 120)} (${from ? `from ${from}` : "the project's"})`;
  const named = (guards: Guard[]): string => listSome(guards.map(guardText), 3);
  const lines = [
    unknown !== null && `not known, since ${unknown}`,
    broken.length > 0 && `broke ${named(broken)}`,
    unknown === null && doubtful.length > 0 && `not counted, since the task may ask for it: ${named(doubtful)}`,
  ];
  return lines.flatMap((line) => (line ? { text: `${task}, ${arm}-${repeat}: ${line}` } : []));
}

function ratioTable(arms: readonly ArmResult[]): Block[] {
  const times = (ratio: number | null): string => (ratio === null ? '?' : `${ratio.toFixed(2)}×`);
  const rows = arms.flatMap(({ arm, ratios }) =>
    ratios === null || arm === 'plain' ? [] : [[arm, times(ratios.cost_usd), times(ratios.lines_added)]],
  );
  return table(['Arm', ...figureColumns('Cost', 'Lines added')], rows);
}

function measureTable(arms: readonly ArmResult[]): Block[] {
  const cell = ({ measures, spend }: ArmResult, name: Measure): Text => {
    const spread = measures[name];
    if (spread === null) return name === 'cost_usd' ? '$?' : '?';
    const { mean, sd } = spread;
    const shown = (value: number): string => FIGURES[name].text(value, spend);
    return sd === null ? shown(mean) : [shown(mean), toned('dim', `\n±${shown(sd)}`)];
  };
  return table(
    ['Arm', ...figureColumns(...MEASURES.map((name) => FIGURES[name].title))],
    arms.map((result) => [result.arm, ...MEASURES.map((name) => cell(result, name))]),
  );
}

function verdict({ byArm, differences }: Results): Block[] {
  if (byArm.length < 2) return [];
  const undecided =
    'No arm is shown to succeed more often than another. That does not show them equal: more tasks or repeats can find a smaller gap.';
  if (differences.length === 0) return [paragraph(undecided)];
  return differences.map(({ better, worse, p }) =>
    paragraph(
      toned('good', `On these tasks, ${better} succeeds more often than ${worse}`),
      toned('dim', p < 0.001 ? ' (p < 0.001)' : ` (p = ${p.toFixed(3)})`),
    ),
  );
}

function selfGraded({ tasks }: Comparison): Block[] {
  const names = tasks.filter(({ check }) => check === undefined).map(({ name }) => name);
  if (names.length === 0) return [];
  const text = `With no hidden check for ${listSome(names, 5)}, the arms grade themselves there: success is the run's own status, and an arm with no reviewer has the lower bar.`;
  return [remark('warn', text)];
}

export function comparisonJson(comparison: Comparison, outcome: ComparisonOutcome): Record<string, unknown> {
  const { byArm, byTask, differences, balanced, spend } = results(comparison, outcome);
  const armJson = ({ measures, spend: own, usdPerSuccess, ...success }: ArmResult): object => ({
    ...success,
    cost_per_success_usd: own.cost_incomplete ? null : usdPerSuccess,
    ...measures,
    ...spendJson(own),
  });
  return {
    id: outcome.id,
    folder: outcome.folder,
    ended_early: outcome.halt,
    ...proposalJson(comparison, outcome),
    ...spendJson(spend),
    balanced,
    differences,
    by_arm: byArm.map(armJson),
    by_task: byTask.map(({ task, arms }) => ({ task, arms: arms.map(armJson) })),
    trials: outcome.trials.map(trialJson),
  };
}
