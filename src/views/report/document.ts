import type { Rate } from '../../analytics/figures.ts';
import { costText, percent, tokensText } from '../../analytics/format.ts';
import { FEWEST_RUNS } from '../../analytics/recommendations.ts';
import type { CostRow, CountRow, Report } from '../../analytics/report.ts';
import { dollars } from '../../protocol/prices.ts';
import { totalTokens } from '../../protocol/usage.ts';
import { sum } from '../../support/collections.ts';
import { count, duration } from '../../support/text.ts';
import { joinWords, localTime } from '../figures.ts';
import {
  figureColumns,
  list,
  nextSection,
  paragraph,
  present,
  remark,
  section,
  suggest,
  table,
  toned,
} from '../layout/compose.ts';
import type { Block, Document } from '../layout/document.ts';
import { readingSection } from '../reading.ts';
import { agentSections } from './agents.ts';
import { scoreTable, trendSection } from './trends.ts';

export function reportDocument(report: Report, since: string | null): Document {
  const period = since === null ? '' : ` since ${localTime(since)}`;
  const apart = sectionsApart(report, period);
  if (report.runs > 0) return [...measuredSections(report, period), ...apart];
  if (apart.length > 0) return apart;
  const none = paragraph(`This project has no runs${period}.`);
  return [{ blocks: [none] }, ...nextSection([suggest('start "TASK"', 'run a task')])];
}

function measuredSections(report: Report, period: string): Document {
  return [
    ...section(`${count(report.runs, 'run')}${period}`, outcomeBlocks(report)),
    ...costSections(report),
    ...section("Reviewers' scores", scoreTable(report.scores)),
    ...trendSection(report.trend),
    ...agentSections(report),
    ...section('What was found', foundBlocks(report)),
    ...readingSection(report.reading.filter(({ bytes }) => bytes > 0)),
    ...adviceSection(report),
  ];
}

function statusTally(byStatus: Report['by_status']): string {
  return joinWords(Object.entries(byStatus).map(([status, runs]) => `${status.replace('_', ' ')}: ${runs}`));
}

function outcomeBlocks({ by_status, first_pass_approval, rework, duration_ms, claims }: Report): Block[] {
  const criteria = claims.filter(({ kind }) => kind === 'AC');
  const verified = criteria.find(({ status }) => status === 'pass')?.verified ?? 0;
  const proven = { count: verified, of: sum(criteria.map((row) => row.count)) };
  const line = (label: string, { count: some, of }: Pick<Rate, 'count' | 'of'>, population: string): Block | false =>
    of > 0 && paragraph(`${label}: ${percent(some, of)}`, toned('dim', ` (${some} of ${of} ${population})`));
  return present([
    paragraph(statusTally(by_status)),
    line('Approved at the first pass', first_pass_approval, 'finished with a review'),
    line('Verified by tests', proven, 'criteria'),
    line('Needed rework', rework, 'finished'),
    duration_ms.mean !== null && paragraph(`Mean time to finish: ${duration(duration_ms.mean)}`),
  ]);
}

function costSections(report: Report): Document {
  const { usage, cost_estimated, cost_incomplete, runs, costed_runs } = report;
  if (usage === null) return [];
  const shareTable = (title: string, rows: readonly CostRow[]): Block[] =>
    table(
      [title, ...figureColumns('Runs', 'Tokens', 'Cost', 'Share')],
      rows.map((row) => [
        row.name,
        String(row.runs),
        tokensText(totalTokens(row.usage)),
        costText(row),
        row.cost_incomplete ? '?' : percent(row.usage.cost_usd, usage.cost_usd),
      ]),
    );
  const caveats = [
    cost_estimated && '~ is partly estimated, from tokens that the client gave no cost for.',
    cost_incomplete && '+ and ? mark tokens whose price is not known. A share is of the known cost.',
    report.agents.some(({ model }) => model === 'external') && 'Leaves out the stages that were handed out.',
    costed_runs < runs && `Leaves out ${count(runs - costed_runs, 'run')} with token_tracking off.`,
  ];
  return [
    ...section('Cost', [
      paragraph(`${costText({ ...report, usage })} in all, for ${tokensText(totalTokens(usage))} tokens`),
      perApprovedBlocks(report),
      ...caveats.map((caveat) => caveat && remark('dim', caveat)),
    ]),
    ...section('By stage', shareTable('Stage', report.by_stage)),
    ...section('By model', shareTable('Model', report.by_model)),
  ];
}

function perApprovedBlocks(report: Report): Block[] {
  const { cost_per_approved_usd: usd, cost_estimated, approved, approved_and_priced: priced } = report;
  if (usd === null) return [];
  const sample = priced < approved ? `${priced} of ${approved} whose whole cost is known, ` : '';
  const note = toned('dim', ` (${sample}carrying the cost of those that were not approved)`);
  return [paragraph(`${cost_estimated ? '~' : ''}${dollars(usd)} per approved task`, note)];
}

function countsLine(label: string, rows: readonly CountRow[]): string {
  return rows.length > 0 ? `${label}: ${rows.map((row) => `${row.name} ${row.count}`).join(', ')}` : '';
}

function foundBlocks({ bug_severities, issue_categories, findings }: Report): Block[] {
  return list([
    countsLine("Testers' bugs, by severity", bug_severities),
    countsLine("Reviewers' issues, by category", issue_categories),
    countsLine("The engine's findings", findings),
  ]);
}

export function adviceSection({ recommendations, rework }: Report): Document {
  const items = recommendations.map(({ finding, advice, config }) => ({
    text: finding,
    notes: config === null ? [advice] : [advice, `In neuralrelay.yaml: ${config}`],
  }));
  const none =
    rework.of < FEWEST_RUNS ? `None yet: they need ${FEWEST_RUNS} finished runs.` : 'None: no figure stands out.';
  return section('Recommendations', items.length > 0 ? list(items) : [paragraph(none)]);
}

/** The runs that count in no other figure. */
export function sectionsApart({ verifies, plans, legacy }: Report, period = ''): Document {
  const tokens = legacy?.self_reported_tokens ?? null;
  return present([
    verifies &&
      section(`${count(verifies.runs, 'run')} of verify${period}`, [
        paragraph(statusTally(verifies.by_status)),
        verifies.findings.length > 0 && paragraph(countsLine('Findings', verifies.findings)),
        verifies.cost && paragraph(`${costText(verifies.cost)} for --review and --fix, which is in no other figure`),
      ]),
    plans &&
      section(count(plans.runs, 'plan') + period, [paragraph(`${costText(plans.cost)}, which is in no other figure`)]),
    legacy &&
      section(`${count(legacy.runs, 'chain')} of NeuralRelay 1.2${period}`, [
        remark('warn', "On the agents' own word, so counted apart."),
        paragraph(joinWords([statusTally(legacy.by_status), `with rework: ${legacy.reworked}`])),
        tokens !== null && paragraph(`${tokensText(tokens)} tokens, self-reported and not priced`),
        scoreTable(legacy.scores),
      ]),
  ]);
}
