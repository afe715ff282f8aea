import type { JSX } from 'preact';
import { SCORE_LABELS, tokensText } from '../../../../analytics/format.ts';
import { FEWEST_RUNS } from '../../../../analytics/recommendations.ts';
import type { Report } from '../../../../analytics/report.ts';
import { SCORES } from '../../../../analytics/summary.ts';
import { count } from '../../../../support/text.ts';
import { Tag } from '../../parts/badge.tsx';
import { Card } from '../../parts/card.tsx';
import { type Figure, FigureRow } from '../../parts/figures.tsx';
import { Icon } from '../../parts/icon.tsx';
import { Prose, Quoted, Verbatim } from '../../parts/quoted.tsx';
import { NoRuns, pageScope, ReportPage, useProjects } from '../../parts/scope.tsx';
import { Notice } from '../../parts/states.tsx';
import {
  costBasis,
  costOrNone,
  derivedCostText,
  meanText,
  movementText,
  NONE,
  numberText,
  rateText,
  sampleText,
  totalCost,
} from '../../words.ts';
import { LatestRuns } from '../runs.tsx';
import { Breakdowns } from './breakdowns.tsx';
import { CostTrend, RateTrend, ScoreTrends } from './trends.tsx';

export function Overview(): JSX.Element {
  const { project } = pageScope();
  const skipped = useProjects().flatMap((one) => (!project || one.id === project ? one.skipped : []));
  return (
    <ReportPage title="Overview" about="Where the money goes, and whether quality is moving">
      {(report) => (
        <>
          {skipped.length > 0 && (
            <Notice icon="warning" tone="warn" title={`${count(skipped.length, 'chain')} could not be read`}>
              <p>
                The figures below are incomplete. <a href="/projects">Projects</a> says why.
              </p>
            </Notice>
          )}
          {report.runs > 0 && <FigureRow figures={headlines(report)} />}
          {report.runs > 0 || report.legacy || report.verifies ? <LatestRuns /> : <NoRuns />}
          {report.runs > 0 && <Measured report={report} />}
          {report.verifies && <Verifies verifies={report.verifies} />}
          {report.legacy && <LegacyChains legacy={report.legacy} />}
        </>
      )}
    </ReportPage>
  );
}

function Measured({ report }: { report: Report }): JSX.Element {
  return (
    <>
      <div class="columns">
        <CostTrend report={report} />
        <RateTrend report={report} />
      </div>
      <Recommendations report={report} />
      <ScoreTrends report={report} />
      <Breakdowns report={report} />
    </>
  );
}

function headlines(report: Report): Figure[] {
  const { usage, costed_runs: costed, first_pass_approval: firstPass, rework, scores, trend } = report;
  return [
    { label: 'Runs', value: numberText(report.runs), basis: `${numberText(report.approved)} approved` },
    {
      label: 'Cost',
      value: costOrNone(totalCost(report)),
      basis: costBasis(totalCost(report)) + (usage && costed < report.runs ? `, over ${count(costed, 'run')}` : ''),
    },
    {
      label: 'Per approved task',
      value: derivedCostText(report.cost_per_approved_usd, report),
      basis: perApprovedBasis(report),
    },
    { label: 'First-pass approval', value: rateText(firstPass), basis: `${sampleText(firstPass)} reviewed runs` },
    { label: 'Rework', value: rateText(rework), basis: `${sampleText(rework)} finished runs` },
    {
      label: 'Quality',
      value: meanText(scores.quality),
      unit: meanText(scores.quality) === NONE ? undefined : '/ 10',
      basis: `${count(scores.quality.of, 'review')}, ${movementText(trend.directions.quality)}`,
    },
  ];
}

function perApprovedBasis({ approved, approved_and_priced: priced }: Report): string {
  if (approved === 0) return 'None is approved yet';
  if (priced === 0) return 'None has a known cost';
  return `Over ${numberText(priced)}${priced < approved ? ' with a known cost' : ''}, failures included`;
}

function Verifies({ verifies }: { verifies: NonNullable<Report['verifies']> }): JSX.Element {
  const {
    runs,
    by_status,
    findings: [commonest],
    cost,
  } = verifies;
  const passed = (by_status.passed ?? 0) + (by_status.approved ?? 0);
  const figures: Figure[] = [
    { label: 'Changes', value: numberText(runs), basis: `${numberText(passed)} passed` },
    {
      label: 'Need attention',
      value: numberText(by_status.needs_attention ?? 0),
      basis: commonest ? `Commonest finding: ${commonest.name.replaceAll('_', ' ')}` : 'No finding',
    },
    { label: 'Cost of agents', value: costOrNone(cost), basis: 'With --review or --fix' },
  ];
  return (
    <Card title="Verified changes" about="Runs of verify, which count in no other figure">
      <FigureRow figures={figures} />
    </Card>
  );
}

function LegacyChains({ legacy }: { legacy: NonNullable<Report['legacy']> }): JSX.Element {
  const { runs, by_status, reworked, scores, self_reported_tokens: tokens } = legacy;
  const figures: Figure[] = [
    { label: 'Chains', value: numberText(runs), basis: `${by_status.approved ?? 0} approved, ${reworked} reworked` },
    { label: 'Tokens', value: tokens === null ? NONE : tokensText(tokens), basis: 'Never priced' },
    ...SCORES.map((name) => ({
      label: SCORE_LABELS[name],
      value: meanText(scores[name]),
      basis: count(scores[name].of, 'review'),
    })),
  ];
  return (
    <Card
      title={
        <>
          Chains from NeuralRelay 1.2 <Tag>self-reported</Tag>
        </>
      }
      about="All of this is the agents' own word, so it counts in no other figure"
    >
      <FigureRow figures={figures} />
    </Card>
  );
}

function Recommendations({ report: { recommendations, runs } }: { report: Report }): JSX.Element {
  if (recommendations.length === 0) {
    const why =
      runs < FEWEST_RUNS
        ? `They need at least ${FEWEST_RUNS} runs to go on.`
        : 'Nothing in these figures calls for a change.';
    return <Card title="No recommendations" about={why} />;
  }
  return (
    <Card title="Recommendations">
      <ul class="advice">
        {recommendations.map(({ finding, advice, config }) => (
          <li key={finding}>
            <Icon name="bulb" />
            <div>
              <strong>
                <Quoted text={finding} />
              </strong>
              <p class="dim">
                <Prose text={advice} />
              </p>
            </div>
            {config && <Verbatim text={config} />}
          </li>
        ))}
      </ul>
    </Card>
  );
}
