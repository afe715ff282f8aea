import type { JSX } from 'preact';
import type { Report } from '../../../../analytics/report.ts';
import { count } from '../../../../support/text.ts';
import { adviceSection, sectionsApart } from '../../../../views/report/document.ts';
import { Sections } from '../../parts/blocks.tsx';
import { type Figure, FigureRow } from '../../parts/figures.tsx';
import { NoRuns, pageScope, ReportPage, useProjects } from '../../parts/scope.tsx';
import { Notice } from '../../parts/states.tsx';
import * as words from '../../words.ts';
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
            <Notice tone="warn" title={`${count(skipped.length, 'chain')} could not be read`}>
              <p>
                The figures below are incomplete. <a href="/projects">Projects</a> says why.
              </p>
            </Notice>
          )}
          {report.runs > 0 && <FigureRow figures={headlines(report)} />}
          {report.runs > 0 || sectionsApart(report).length > 0 ? <LatestRuns /> : <NoRuns />}
          {report.runs > 0 && (
            <>
              <div class="columns">
                <CostTrend report={report} />
                <RateTrend report={report} />
              </div>
              <Sections document={adviceSection(report)} />
              <ScoreTrends report={report} />
              <Breakdowns report={report} />
            </>
          )}
          <div class="columns">
            <Sections document={sectionsApart(report)} />
          </div>
        </>
      )}
    </ReportPage>
  );
}

function headlines(report: Report): Figure[] {
  const { runs, costed_runs: costed, first_pass_approval: firstPass, rework, scores, trend } = report;
  const cost = words.totalCost(report);
  const costBasis = words.costBasis(cost) + (cost && costed < runs ? `, over ${count(costed, 'run')}` : '');
  const reviews = `${count(scores.quality.of, 'review')}, ${words.movementText(trend.directions.quality)}`;
  return [
    ['Runs', words.numberText(runs), `${words.numberText(report.approved)} approved`],
    ['Cost', words.costOrNone(cost), costBasis],
    ['Per approved task', words.derivedCostText(report.cost_per_approved_usd, report), perApprovedBasis(report)],
    ['First-pass approval', words.rateText(firstPass), `${words.sampleText(firstPass)} reviewed runs`],
    ['Rework', words.rateText(rework), `${words.sampleText(rework)} finished runs`],
    ['Quality', words.meanText(scores.quality), reviews, '/ 10'],
  ];
}

function perApprovedBasis({ approved, approved_and_priced: priced }: Report): string {
  if (approved === 0) return 'None is approved yet';
  if (priced === 0) return 'None has a known cost';
  return `Over ${words.numberText(priced)}${priced < approved ? ' with a known cost' : ''}, failures included`;
}
