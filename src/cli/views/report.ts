import { FEWEST_RUNS, percent, recommend } from '../../analytics/recommendations.ts';
import type { Costs, Rate, Report, Share } from '../../analytics/report.ts';
import type { Spend } from '../../analytics/spend.ts';
import { SCORES, type ScoreName } from '../../analytics/summary.ts';
import { totalTokens } from '../../protocol/usage.ts';
import { hint } from '../../support/hint.ts';
import { count } from '../../support/text.ts';
import { costText, joinWords, localTime, tokensText } from './figures.ts';
import { type Block, type Document, list, nextSection, paragraph, section, table, toned } from './layout/document.ts';
import { readingBlocks, readingJson } from './reading.ts';

const SCORE_NAMES: Record<ScoreName, string> = {
  quality: 'Quality',
  requirements_clarity: 'Requirements',
  dev_handoff_completeness: "Developer's handoff",
  test_coverage_adequacy: 'Tests',
};

export function reportDocument(report: Report, since: string | null): Document {
  const period = since === null ? '' : ` since ${localTime(since)}`;
  if (report.runs === 0 && report.legacy === null) {
    return [
      { blocks: [paragraph(`This project has no runs${period}.`)] },
      ...nextSection([{ command: hint('start "TASK"'), why: 'run a task' }]),
    ];
  }
  const measured = [
    ...section(`${count(report.runs, 'run')}${period}`, [
      paragraph(statusTally(report.byStatus)),
      ...rateBlocks(report),
    ]),
    ...(report.costs ? costSections(report.costs, report.runs) : []),
    ...section('Re-discovery', readingBlocks(report.reading)),
    ...section("Reviewers' scores", scoreTable(report.scores)),
    ...section('Recommendations', adviceBlocks(report)),
  ];
  return [...(report.runs > 0 ? measured : []), ...legacySection(report, period)];
}

function statusTally(byStatus: Report['byStatus']): string {
  return joinWords(Object.entries(byStatus).map(([status, runs]) => `${status.replace('_', ' ')}: ${runs}`));
}

function rateBlocks({ firstPass, rework }: Report): Block[] {
  const line = (label: string, { count: some, of }: Rate, population: string): Block[] =>
    of === 0 ? [] : [paragraph(`${label}: ${percent(some, of)}`, toned('dim', ` (${some} of ${of} ${population})`))];
  return [
    ...line('Approved at the first pass', firstPass, 'finished with a review'),
    ...line('Needed rework', rework, 'finished'),
  ];
}

function costSections({ runs, total, byStage, byModel, perApproved }: Costs, allRuns: number): Document {
  const shareTable = (title: string, shares: readonly Share[]): Block[] =>
    table(
      [{ title }, ...['Runs', 'Tokens', 'Cost', 'Share'].map((name) => ({ title: name, figures: true }))],
      shares.map(({ name, runs: times, spend }) => [
        name,
        String(times),
        tokensText(totalTokens(spend.usage)),
        costText(spend),
        total.unpriced ? '?' : percent(spend.usage.cost_usd, total.usage.cost_usd),
      ]),
    );
  const caveats = [
    total.estimated && '~ is partly estimated, from tokens that the client gave no cost for.',
    total.unpriced && '+ and ? mark tokens whose price is not known.',
    runs < allRuns && `Leaves out ${count(allRuns - runs, 'run')} with token_tracking off.`,
  ];
  return [
    ...section('Cost', [
      paragraph(`${costText(total)} in all, for ${tokensText(totalTokens(total.usage))} tokens`),
      ...(perApproved
        ? [
            paragraph(
              `${costText(perApproved.spend)} per approved task`,
              toned('dim', ` (${perApproved.approved} approved, carrying the cost of those that were not)`),
            ),
          ]
        : []),
      ...caveats.flatMap((caveat) => (caveat ? paragraph(toned('dim', caveat)) : [])),
    ]),
    ...section('By stage', shareTable('Stage', byStage)),
    ...section('By model', shareTable('Model', byModel)),
  ];
}

function scoreTable(scores: Report['scores']): Block[] {
  const rows = SCORES.flatMap((name) => {
    const { mean, of } = scores[name];
    return mean === null ? [] : [[SCORE_NAMES[name], mean.toFixed(1), String(of)]];
  });
  return table([{ title: 'Score' }, { title: 'Mean of 10', figures: true }, { title: 'Runs', figures: true }], rows);
}

function adviceBlocks(report: Report): Block[] {
  const items = recommend(report).map(({ finding, advice }) => ({ text: finding, notes: [advice] }));
  if (items.length > 0) return list(items);
  return [
    paragraph(
      report.rework.of < FEWEST_RUNS
        ? `None yet: they need ${FEWEST_RUNS} finished runs.`
        : 'None: no figure stands out.',
    ),
  ];
}

function legacySection({ legacy }: Report, period: string): Document {
  if (legacy === null) return [];
  const tokens = legacy.selfReportedTokens;
  return section(`${count(legacy.runs, 'chain')} of NeuralRelay 1.2${period}`, [
    paragraph(toned('warn', "On the agents' own word, so counted apart.")),
    paragraph(joinWords([statusTally(legacy.byStatus), `with rework: ${legacy.reworked}`])),
    ...(tokens === null ? [] : [paragraph(`${tokensText(tokens)} tokens, self-reported and not priced`)]),
    ...scoreTable(legacy.scores),
  ]);
}

export function reportJson(report: Report, since: string | null): Record<string, unknown> {
  const { costs, legacy } = report;
  const spendJson = ({ usage, estimated, unpriced }: Spend): object => ({
    usage,
    cost_estimated: estimated,
    cost_incomplete: unpriced,
  });
  const sharesJson = (shares: readonly Share[] = []): object[] =>
    shares.map(({ name, runs, spend }) => ({ name, runs, ...spendJson(spend) }));
  const rateJson = (rate: Rate): object => ({ ...rate, rate: rate.of === 0 ? null : rate.count / rate.of });
  const perApproved = costs?.perApproved?.spend;
  return {
    since,
    runs: report.runs,
    by_status: report.byStatus,
    first_pass_approval: rateJson(report.firstPass),
    rework: rateJson(report.rework),
    scores: report.scores,
    ...(costs ? spendJson(costs.total) : { usage: null }),
    cost_per_approved_usd: perApproved && !perApproved.unpriced ? perApproved.usage.cost_usd : null,
    by_stage: sharesJson(costs?.byStage),
    by_model: sharesJson(costs?.byModel),
    reading: report.reading.map(({ name, reading }) => ({ name, ...readingJson(reading) })),
    recommendations: recommend(report),
    legacy: legacy && {
      runs: legacy.runs,
      by_status: legacy.byStatus,
      reworked: legacy.reworked,
      scores: legacy.scores,
      self_reported_tokens: legacy.selfReportedTokens,
    },
  };
}
