import type { JSX } from 'preact';
import { count } from '../../../support/text.ts';
import { joinWords } from '../../../views/figures.ts';
import type { ProjectsAnswer } from '../../api.ts';
import { BarsCard, longestFirst, rateBar } from '../charts/bars.tsx';
import { CostKey, rateColumn } from '../parts/figures.tsx';
import { Page } from '../parts/page.tsx';
import { Notes, type NoteText, Quoted } from '../parts/quoted.tsx';
import { NoRuns, PeriodFilter, pageScope, useApiScope } from '../parts/scope.tsx';
import { Loaded, Notice } from '../parts/states.tsx';
import { DataTable, figureColumn, type TableColumn } from '../parts/table.tsx';
import { useAnswer } from '../state/answer.ts';
import { withQuery } from '../state/location.ts';
import { costOrNone, derivedCostText, meanText, momentText, NONE, numberText, totalCost } from '../words.ts';

type Project = ProjectsAnswer['projects'][number];

const COLUMNS: TableColumn<Project>[] = [
  {
    title: 'Project',
    kind: 'wide',
    cell: ({ id, name }) => <Quoted text={name} href={withQuery('/', { ...pageScope(), project: id })} />,
    notes: ({ path }) => [path],
  },
  { title: 'Last run', kind: 'tight', cell: ({ last_run_at: at }) => (at ? momentText(at) : NONE) },
  {
    title: 'Runs',
    kind: 'figure',
    cell: ({ report }) => numberText(report.runs),
    notes: ({ report: { legacy, verifies, plans }, copied_runs: copies = 0 }) => [
      copies > 0 && `and ${copies} counted in another folder`,
      verifies && `and ${verifies.runs} of verify`,
      plans && `and ${count(plans.runs, 'plan')}`,
      legacy && `and ${legacy.runs} from 1.2`,
    ],
  },
  rateColumn('First pass', ({ report }) => report.first_pass_approval),
  rateColumn('Rework', ({ report }) => report.rework),
  { title: 'Quality', kind: 'figure', cell: ({ report }) => meanText(report.scores.quality), notes: qualityNotes },
  figureColumn('Cost', ({ report }) => costOrNone(totalCost(report))),
  figureColumn('Per approved', ({ report }) => derivedCostText(report.cost_per_approved_usd, report)),
];

export function Projects(): JSX.Element {
  const answer = useAnswer<ProjectsAnswer>(withQuery('projects', { since: useApiScope().since }));
  return (
    <Page title="Projects" about="Side by side, the latest to run first" filters={<PeriodFilter />}>
      <Loaded answer={answer}>{({ projects }) => (projects.length > 0 ? drawProjects(projects) : <NoRuns />)}</Loaded>
    </Page>
  );
}

function drawProjects(projects: readonly Project[]): JSX.Element {
  return (
    <>
      <div class="card">
        <DataTable label="Projects" columns={COLUMNS} rows={projects} keyOf={({ id }) => id} />
      </div>
      <CostKey costs={projects.map(({ report }) => report)} />
      {projects.length > 1 && <Comparison projects={projects} />}
      {projects
        .filter(({ skipped }) => skipped.length > 0)
        .map(({ id, name, skipped }) => (
          <Notice key={id} tone="warn" title={`${count(skipped.length, 'chain')} of ${name} could not be read`}>
            <Notes notes={skipped.map((chain) => `${chain.id}: ${chain.problem}`)} />
          </Notice>
        ))}
    </>
  );
}

function qualityNotes({ report: { scores, trend } }: Project): NoteText[] {
  const { direction } = trend.directions.quality;
  const basis = joinWords([count(scores.quality.of, 'review'), direction !== 'unknown' && direction]);
  return [scores.quality.of > 0 && basis];
}

function Comparison({ projects }: { projects: readonly Project[] }): JSX.Element {
  const costs = projects.flatMap(({ name, report }) =>
    report.usage ? { name, amount: report.usage.cost_usd, text: costOrNone(totalCost(report)) } : [],
  );
  const perApproved = projects.flatMap(({ name, report }) => {
    const amount = report.cost_per_approved_usd;
    return amount === null ? [] : { name, amount, text: derivedCostText(amount, report) };
  });
  const firstPasses = projects.flatMap(({ name, report: { first_pass_approval: passes } }) =>
    passes.rate === null ? [] : rateBar(name, passes),
  );
  return (
    <div class="columns">
      <BarsCard title="Cost" bars={longestFirst(costs)} empty="No usage is known." />
      <BarsCard title="Cost per approved task" bars={longestFirst(perApproved)} empty="None is known." />
      <BarsCard title="First-pass approval" bars={longestFirst(firstPasses)} empty="No run has had a review." />
    </div>
  );
}
