// The project and the period, which hold from one page to the next.

import type { ComponentChildren, JSX } from 'preact';
import type { Report } from '../../../analytics/report.ts';
import type { ProjectsAnswer } from '../../api.ts';
import { type Polled, useAnswer } from '../state/answer.ts';
import { changed, parameter, withQuery } from '../state/location.ts';
import { useMode } from '../state/server.ts';
import { Commands } from './commands.tsx';
import { Filter, type FilterOption } from './filter.tsx';
import { Page } from './page.tsx';
import { Empty, Loaded } from './states.tsx';

export type PageScope = Record<'project' | 'since', string | null>;

const ALL_TIME = 'all';
/** A team may have years of runs, which are costly to sum. */
const USUAL_PERIOD = { local: ALL_TIME, team: '90d' };
const PERIODS: FilterOption[] = [
  ['7d', 'Last 7 days'],
  ['30d', 'Last 30 days'],
  ['90d', 'Last 90 days'],
  ['365d', 'Last year'],
  [ALL_TIME, 'All time'],
];

/** Every project, without its figures: the shortest period is the cheapest to ask for. */
const PROJECT_LIST = 'projects?since=1d';

/** As the page's URL has it, for links. */
export function pageScope(): PageScope {
  return { project: parameter('project'), since: parameter('since') };
}

/** A search is for a run, however old, so it goes by a period only where one was chosen. */
function useUsualPeriod(searching: boolean): string {
  const usual = USUAL_PERIOD[useMode()];
  return searching ? ALL_TIME : usual;
}

/** As a route takes it. */
export function useApiScope(searching = false): PageScope {
  const { project, since } = pageScope();
  const usual = useUsualPeriod(searching);
  const period = since || usual;
  return { project, since: period === ALL_TIME ? null : period };
}

export function useProjects(): ProjectsAnswer['projects'] {
  return useAnswer<ProjectsAnswer>(PROJECT_LIST).data?.projects ?? [];
}

export function ProjectFilter(): JSX.Element {
  const options = useProjects().map(({ id, name }): FilterOption => [id, name]);
  return <Filter name="project" label="Project" options={[['', 'All projects'], ...options]} />;
}

export function PeriodFilter({ searching = false }: { searching?: boolean }): JSX.Element {
  return <Filter name="since" label="Period" usual={useUsualPeriod(searching)} options={PERIODS} />;
}

export function useReport(): Polled<Report> {
  return useAnswer<Report>(withQuery('report', useApiScope()));
}

interface ReportPageProps {
  title: string;
  about: string;
  children: (report: Report) => ComponentChildren;
}

/** A page that draws the report of the chosen project and period. */
export function ReportPage({ children, ...page }: ReportPageProps): JSX.Element {
  const answer = useReport();
  return (
    <Page {...page} filters={[<ProjectFilter key="project" />, <PeriodFilter key="period" />]}>
      {answer.failure?.status === 404 ? <NoRuns /> : <Loaded answer={answer}>{children}</Loaded>}
    </Page>
  );
}

const FIRST_STEPS = {
  local: { command: 'neuralrelay start "TASK"', why: "in a project's folder, start a run" },
  team: {
    command: `NEURALRELAY_SERVER=${location.origin} NEURALRELAY_TOKEN=TOKEN neuralrelay push`,
    why: "in a project's folder, send its runs with a token that may write",
  },
};

const ALL_PROJECTS = { href: '/projects', label: 'See all projects' };

export function allTime(): { href: string; label: string } {
  return { href: changed({ since: ALL_TIME, page: null }), label: 'Show all time' };
}

/** Says why there is none. `children` are for a reason that the page itself knows, such as its filters. */
export function NoRuns({ children }: { children?: ComponentChildren }): JSX.Element {
  const { project } = pageScope();
  const firstStep = FIRST_STEPS[useMode()];
  const why = ({ projects }: ProjectsAnswer): ComponentChildren => {
    const chosen = projects.filter(({ id }) => !project || id === project);
    const text = 'It may have been moved, renamed or removed since this link was made.';
    if (project && chosen.length === 0)
      return <Empty icon="search" title="There is no such project" text={text} way={ALL_PROJECTS} />;
    if (children) return children;
    if (chosen.some(({ last_run_at }) => last_run_at !== null))
      return <Empty icon="search" title="No runs in this period" way={allTime()} />;
    return (
      <Empty
        icon="info"
        title="No runs yet"
        text="The first one will appear here by itself, with its cost and its quality."
      >
        <Commands items={[firstStep]} />
      </Empty>
    );
  };
  return <Loaded answer={useAnswer<ProjectsAnswer>(PROJECT_LIST)}>{why}</Loaded>;
}
