// The project and the period, which hold from one page to the next.
import type { JSX } from 'preact';
import type { ProjectsAnswer } from '../../api.ts';
import { useAnswer } from '../state/answer.ts';
import { changed, go, useLocation } from '../state/location.ts';
import { Commands } from './commands.tsx';
import { Empty } from './states.tsx';

export type Scope = Record<'project' | 'since', string | null>;

const PERIODS: Option[] = [
  ['7d', 'Last 7 days'],
  ['30d', 'Last 30 days'],
  ['90d', 'Last 90 days'],
  ['365d', 'Last year'],
];

export function useScope(): Scope {
  const { searchParams } = useLocation();
  return { project: searchParams.get('project'), since: searchParams.get('since') };
}

/** Every project, without its figures: the shortest period is the cheapest to ask for. */
export function useProjects(): ProjectsAnswer['projects'] {
  return useAnswer<ProjectsAnswer>('projects?since=1d').data?.projects ?? [];
}

type Option = [value: string, label: string];

interface FilterProps {
  /** In the URL. */
  name: string;
  label: string;
  /** What no choice is called. */
  any: string;
  options: readonly Option[];
}

export function Filter({ name, label, any, options }: FilterProps): JSX.Element {
  const chosen = useLocation().searchParams.get(name) ?? '';
  const offered: Option[] = [['', any], ...options];
  // A link may name what the list does not offer, such as a date.
  if (!offered.some(([value]) => value === chosen)) offered.push([chosen, chosen]);
  return (
    <select
      aria-label={label}
      value={chosen}
      onChange={(event) => go(changed({ [name]: event.currentTarget.value, page: null }))}
    >
      {offered.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function ProjectFilter({ projects }: { projects: ProjectsAnswer['projects'] }): JSX.Element {
  return (
    <Filter name="project" label="Project" any="All projects" options={projects.map(({ id, name }) => [id, name])} />
  );
}

export function PeriodFilter(): JSX.Element {
  return <Filter name="since" label="Period" any="All time" options={PERIODS} />;
}

const FIRST_STEPS = {
  local: { command: 'neuralrelay start "TASK"', why: "in a project's folder, start a run" },
  team: {
    command: `NEURALRELAY_SERVER=${location.origin} NEURALRELAY_TOKEN=TOKEN neuralrelay push`,
    why: "in a project's folder, send its runs with a token that may write",
  },
};

export function NoRuns({ mode }: { mode: keyof typeof FIRST_STEPS }): JSX.Element {
  if (useScope().since) {
    return (
      <Empty icon="search" title="No runs in this period">
        <a class="button" href={changed({ since: null })}>
          Show all time
        </a>
      </Empty>
    );
  }
  return (
    <Empty icon="info" title="No runs yet">
      <p>The first one will appear here by itself, with its cost and its quality.</p>
      <Commands items={[FIRST_STEPS[mode]]} />
    </Empty>
  );
}
