// What a batch asks of whatever drives its runs. In the product that is a process for each.
import type { ResumeRequest } from '../engine/resume.ts';
import type { StartRequest } from '../engine/start.ts';

/** Plain data, so that it can be handed to another process. */
export interface Assignment {
  job: { start: StartRequest } | { resume: ResumeRequest };
  ceilingUsd: number | undefined;
}

export interface Worker {
  /** The process that the run's journal will name. */
  pid: number;
  /** Never rejects. Settles once the worker is gone, with the reason if it could not drive the run. */
  perform(assignment: Assignment, onBegun: (id: string) => void): Promise<string | null>;
  /** Asks it to stop the run cleanly. */
  stop(): void;
}
