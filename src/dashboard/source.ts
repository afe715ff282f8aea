import type { DayTally } from '../analytics/tally.ts';
import type { DiffAnswer, ListedProject, RunAnswer, RunsAnswer, SkippedChain } from './api.ts';

/** Where the dashboard's runs come from: chain folders, or a team's database. */
export interface Source {
  /** Every project that the filter allows, even one with no run in the period. */
  projects(filter: Period): Promise<ProjectDays[]>;
  runs(query: RunQuery): Promise<RunsAnswer>;
  /** Undefined where there is no such run. */
  run(project: string, key: string): Promise<RunAnswer | undefined>;
  diff(project: string, key: string): Promise<DiffAnswer | undefined>;
}

export interface Period {
  /** A project's id. */
  project?: string;
  /** The first day to count, as YYYY-MM-DD in UTC. */
  since?: string;
}

export interface RunQuery extends Period {
  status?: string;
  model?: string;
  /** Each must be in the run's id or in what the source has of its task, in any case. They are given in lower case. */
  words: string[];
  limit: number;
  offset: number;
}

export interface ProjectDays {
  project: ListedProject;
  lastRunAt: string | null;
  days: DayTally[];
  skipped: SkippedChain[];
  /** Its runs of the period that `days` leaves to another project. */
  copies?: number;
}
